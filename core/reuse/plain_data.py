"""Trees of dataclasses to plain JSON values and back, guided by their type hints."""

from __future__ import annotations

import dataclasses
import math
import sys
import typing
from typing import Any

import numpy as np

ARRAY_TYPES = ("bool", "int16", "int32", "int64", "float32", "float64")


def to_plain(value: Any) -> Any:
    """Dataclasses become objects, tuples lists, and arrays their type, shape and values."""
    if dataclasses.is_dataclass(value):
        return {f.name: to_plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, np.ndarray):
        return {"type": value.dtype.name, "shape": value.shape, "values": value.ravel().tolist()}
    if isinstance(value, tuple):
        return [to_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_plain(kind: Any, plain: Any, where: str) -> Any:
    """The inverse of `to_plain`. Raises ValueError, naming `where`, if `plain` is no `kind`."""
    if typing.get_origin(kind) is tuple:
        item_kind = typing.get_args(kind)[0]
        return tuple(from_plain(item_kind, item, where) for item in _a(list, plain, where))
    if choices := typing.get_args(kind):
        return _one_of(choices, plain, where)
    if dataclasses.is_dataclass(kind):
        return _dataclass(kind, _a(dict, plain, where), where)
    if kind is np.ndarray:
        return _array(_a(dict, plain, where), where)
    if kind is float and type(plain) is int:
        return float(plain)
    return _a(kind, plain, where)


def _a(kind: type, plain: Any, where: str) -> Any:
    if type(plain) is not kind or (isinstance(plain, float) and not math.isfinite(plain)):
        raise ValueError(f"'{where}' is missing or is not a valid {kind.__name__}")
    if isinstance(plain, str):
        plain.encode()  # JSON can hold lone surrogates, which GDAL and Qt cannot
    return plain


def _one_of(choices: tuple[Any, ...], plain: Any, where: str) -> Any:
    """A union is None or one type, or else dataclasses that differ in their fields."""
    if plain is None and type(None) in choices:
        return None
    fitting = (
        kind for kind in choices
        if dataclasses.is_dataclass(kind) and set(_hints(kind)) == set(_a(dict, plain, where))
    )  # fmt: skip
    return from_plain(next(fitting, choices[0]), plain, where)


def _dataclass(kind: Any, plain: dict[str, Any], where: str) -> Any:
    hints = _hints(kind)
    if missing := [name for name in hints if name not in plain]:
        raise ValueError(f"'{where}' lacks '{missing[0]}'")
    return kind(**{n: from_plain(hint, plain[n], f"{where}.{n}") for n, hint in hints.items()})


def _array(plain: dict[str, Any], where: str) -> np.ndarray:
    if plain.get("type") not in ARRAY_TYPES:
        raise ValueError(f"'{where}' is not an array of a known type")
    shape = from_plain(tuple[int, ...], plain.get("shape"), where)
    with np.errstate(over="ignore"):
        values = np.array(_a(list, plain.get("values"), where), plain["type"])
    if values.shape != (math.prod(shape),) or not np.isfinite(values).all():
        raise ValueError(f"'{where}' does not hold the finite numbers that its shape asks for")
    return values.reshape(shape)


def _hints(kind: Any) -> dict[str, Any]:
    """The fields' types. Python 3.9 cannot evaluate `X | None`, so that is respelled first."""
    spelled = {field.name: _respelled(field.type) for field in dataclasses.fields(kind)}
    holder = type(kind.__name__, (), {"__annotations__": spelled})
    return typing.get_type_hints(
        holder, vars(sys.modules[kind.__module__]), {"Union": typing.Union}
    )


def _respelled(hint: Any) -> Any:
    if isinstance(hint, str) and "|" in hint:
        return f"Union[{hint.replace('|', ',')}]"
    return hint
