"""One colour and marker for each method and class, everywhere. All are mid-tones that suit both themes."""

import numpy as np

from rulefront.learners.registry import METHODS

NEUTRAL = "#8a90a0"
AGREEING, DISAGREEING = "#5b9be6", "#e06666"
PIN_LETTERS = "ABCD"
_LOW, _HIGH = "#4c7fe0", "#e8963a"

# Okabe and Ito's colours for colour-blind readers, then further ones; markers differ too.
_METHOD_COLOURS = (
    *("#1f83c4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#a39b2e", "#a9764f", "#8b6ff0"),
    *("#e0506e", "#2bb8b3", "#6fae3a", "#c25bd6", "#c9a227", "#e88a6a", "#6f86ad"),
)
_METHOD_MARKERS = (
    *("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "cross", "x", "hexagram"),
    *("triangle-left", "triangle-right", "bowtie", "diamond-tall", "diamond-wide", "star-square", "hexagon"),
)
_CLASS_COLOURS = (
    *("#e8963a", "#4c7fe0", "#35a893", "#cc6677", "#a070d0", "#88c4e8", "#999933", "#d8c26a", "#aa4499", "#8c7a6b"),
    *("#b5562a", "#6b63c7", "#3f8f4a", "#eba3b8", "#5f8f9f", "#8fd0a5", "#c9b2ec", "#a3a8b5", "#d94f4f", "#c2a47e"),
)


def method_colour(method: str) -> str:
    return _METHOD_COLOURS[METHODS.index(method) % len(_METHOD_COLOURS)] if method in METHODS else NEUTRAL


def method_marker(method: str) -> str:
    return _METHOD_MARKERS[METHODS.index(method) % len(_METHOD_MARKERS)] if method in METHODS else "hourglass"


def class_colour(position: int) -> str:
    return _CLASS_COLOURS[position % len(_CLASS_COLOURS)]


def amount_colour(amount: float, low: float, high: float) -> str:
    """From blue for the `low` amount, through grey, to orange for the `high` one."""
    share = (amount - low) / (high - low) if high > low else 0.5
    channels = zip(*(bytes.fromhex(colour[1:]) for colour in (_LOW, NEUTRAL, _HIGH)), strict=True)
    return "#" + bytes(round(np.interp(share, (0, 0.5, 1), channel)) for channel in channels).hex()


def term_colour(addition: float) -> str:
    return _LOW if addition < 0 else _HIGH


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
