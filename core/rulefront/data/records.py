"""Dataclasses to and from what JSON can hold, checked against their annotations."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_hints = cache(get_type_hints)
# Larger counts would overflow NumPy's integers once they are added up.
_LARGEST_COUNT = 10**12


def to_data(value: Any) -> Any:
    """Fields that have their default are left out."""
    if is_dataclass(value):
        defaults = {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(value)}
        return {name: to_data(getattr(value, name)) for name in defaults if getattr(value, name) != defaults[name]}
    if isinstance(value, Mapping):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    return [*map(to_data, value)] if isinstance(value, tuple) else value


def from_data(wanted: Any, data: Any) -> Any:
    """Raises ValueError or TypeError unless `data` has the type `wanted`. An `int` is a count."""
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        return None if data is None else from_data(parts[0], data)
    if is_dataclass(wanted) and isinstance(wanted, type) and isinstance(data, dict):
        return wanted(**{name: from_data(kind, data[name]) for name, kind in _hints(wanted).items() if name in data})
    if origin is Mapping and isinstance(data, dict):
        return {key: from_data(parts[1], item) for key, item in data.items()}
    if origin in (tuple, frozenset) and isinstance(data, list):
        return origin(from_data(parts[0], item) for item in data)
    if wanted is float and type(data) in (int, float) and abs(data) <= math.nextafter(math.inf, 0):
        return float(data)
    if wanted is int and type(data) is int and 0 <= data <= _LARGEST_COUNT:
        return data
    if (wanted in (str, bool) and type(data) is wanted) or (origin is Literal and data in parts):
        return data
    raise ValueError(f"{str(data)[:40]} is out of place")
