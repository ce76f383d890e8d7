"""Widgets that show what the view holds. A widget is never the only place where a choice is kept."""

import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


@dataclass
class _Field:
    key: str
    shown: Any
    options: Any
    keep: Callable[[Any], object]
    remakes: int


def watch(name: str, value: Any, keep: Callable[[Any], object], options: Any = None) -> dict[str, Any]:
    """Arguments for a widget that starts at `value`, and whose changes go to `keep`.

    If the value or the `options` have changed by other means, the widget is made anew. Writing to its state instead
    would wipe what is being typed, and a late message from the browser would undo the change.
    """
    known: dict[str, _Field] = st.session_state.setdefault("fields", {})
    before = known.get(name)
    remakes = 0 if before is None else before.remakes + ((before.shown, before.options) != (value, options))
    known[name] = _Field(f"{name}--{remakes}" if remakes else name, value, options, keep, remakes)
    return {"key": known[name].key, "on_change": take_changes}


def take_changes() -> None:
    """Every page starts with this too: a click straight after typing stops the script, even within a callback."""
    for field in list(st.session_state.get("fields", {}).values()):
        if (value := st.session_state.get(field.key, field.shown)) != field.shown:
            field.keep(value)
            field.shown = value


@dataclass(frozen=True)
class Form:
    """Choices by name, as the text that the address carries. One that is absent or unreadable is the usual one."""

    topic: str
    texts: dict[str, str]

    def chosen(self, name: str, options: Collection[T], usual: T) -> T:
        return next((option for option in options if _as_text(option) == self.texts.get(name)), usual)

    def listed(self, name: str, usual: Sequence[str] = ()) -> list[str]:
        try:
            return list(dict.fromkeys(map(str, json.loads(self.texts[name]))))
        except (KeyError, ValueError, TypeError):
            return list(usual)

    def typed(self, name: str, usual: float | None = None) -> float | None:
        try:
            number = float(self.texts[name]) if self.texts[name] else None
        except (KeyError, ValueError):
            return usual
        return number if number is None or math.isfinite(number) else usual

    def set(self, name: str, value: Any, usual: Any = None) -> None:
        if value == usual:
            self.texts.pop(name, None)
        else:
            self.texts[name] = _as_text(value)

    def one(
        self, widget: Callable[..., Any], name: str, label: str, titles: Mapping[T, str], usual: T, **more: Any
    ) -> T:
        """`widget` is `st.selectbox`, `st.radio`, `st.segmented_control` or `st.select_slider`."""
        value, texts = self.chosen(name, titles, usual), {_as_text(option): title for option, title in titles.items()}
        text, start = _as_text(value), dict[str, Any]()
        if widget == st.segmented_control:
            start = {"default": text, "required": True}
        else:
            start = {"value": text} if widget == st.select_slider else {"index": list(texts).index(text)}
        watched = self._watch(name, text, _as_text(usual), texts)
        widget(label, list(texts), format_func=texts.get, **start, **watched, **more)
        return value

    def several(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        titles: Mapping[str, str],
        usual: Sequence[str] = (),
        **more: Any,
    ) -> list[str]:
        """`widget` is `st.multiselect` or `st.pills`."""
        values = [value for value in self.listed(name, usual) if value in titles]
        more |= {"selection_mode": "multi"} if widget == st.pills else {}
        watched = self._watch(name, values, list(usual), titles)
        widget(label, list(titles), default=values, format_func=titles.get, **watched, **more)
        return values

    def switch(self, widget: Callable[..., Any], name: str, label: str, usual: bool, **more: Any) -> bool:
        value = self.chosen(name, (True, False), usual)
        widget(label, value, **self._watch(name, value, usual), **more)
        return value

    def text(self, widget: Callable[..., Any], name: str, label: str, **more: Any) -> str:
        value = self.texts.get(name, "")
        widget(label, value, **self._watch(name, value, ""), **more)
        return value

    def percentage(self, name: str, label: str, low: int, high: int, usual: int, step: int = 5) -> float:
        """A slider, whose value is returned as a share."""
        value = self.chosen(name, range(low, high + 1), usual)
        st.slider(label, low, high, value, step, "%d%%", **self._watch(name, value, usual))
        return value / 100

    def number(self, name: str, label: str, usual: float | None, whole: bool = False, **more: Any) -> Any:
        """It has no bounds, since a refused number would leave the old one in force. The caller says what is wrong."""
        kind: Any = int if whole else float
        typed = self.typed(name, usual)
        value = None if typed is None else kind(max(min(typed, 2**53 - 1), 1 - 2**53))
        watched = self._watch(name, value, usual)
        # Only a field that starts empty can be cleared.
        if usual is None and value is not None:
            st.session_state[watched["key"]] = value
        more = {"step": kind(1), "format": "%d" if whole else "%g"} | more
        st.number_input(label, value=None if usual is None else value, **watched, **more)
        return value

    @contextmanager
    def tabs(self, name: str, sections: Mapping[str, T]) -> Iterator[T]:
        """The section of the open tab, while that tab is being drawn. The others are not worked out."""
        titles = list(sections)
        value = self.chosen(name, titles, titles[0])
        with self.all_tabs(name, titles)[titles.index(value)]:
            yield sections[value]

    def all_tabs(self, name: str, titles: list[str]) -> Sequence[Any]:
        """For tabs that are all drawn, because an upload or a typed value would not outlast its being hidden."""
        value = self.chosen(name, titles, titles[0])
        watched = self._watch(name, value, titles[0], titles)
        # A default would be part of the tabs' identity, and each click would then rebuild them.
        st.session_state.setdefault(watched["key"], value)
        return st.tabs(titles, **watched)

    def _watch(self, name: str, value: Any, usual: Any, options: Any = None) -> dict[str, Any]:
        return watch(f"{self.topic}_{name}", value, lambda new: self.set(name, new, usual), options)


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
