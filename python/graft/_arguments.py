"""Turns Python's arguments into those of a runs file, and a run's results back."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray

from ._errors import Error

Array = NDArray[Any]


def _offset_within(part: Array, whole: Array) -> int | None:
    """In elements, if a pointer into `whole` can stand for `part`."""
    distance: int = part.ctypes.data - whole.ctypes.data
    plain = part.dtype == whole.dtype and part.flags.c_contiguous and whole.flags.c_contiguous
    inside = 0 <= distance <= whole.nbytes - part.nbytes and distance % whole.itemsize == 0
    return distance // whole.itemsize if plain and inside else None


def _plain(value: object, index: int) -> object:
    if isinstance(value, numpy.ndarray | numpy.generic):
        if value.dtype.kind not in "biuf" or value.dtype.itemsize > 8:
            raise Error(f"argument {index} has dtype {value.dtype}, which no kernel takes")
        return (value.astype(numpy.uint8) if value.dtype.kind == "b" else value).tolist()
    if isinstance(value, list | tuple):
        if any(isinstance(item, numpy.ndarray) for item in value):
            raise Error(f"argument {index} is a list of arrays; give one array, or lists")
        return [_plain(item, index) for item in value]
    if value is None or isinstance(value, int | float):
        return int(value) if isinstance(value, bool) else value
    raise Error(f"argument {index} has a {type(value).__name__}, which is no number, list or array")


def encode(args: Sequence[object]) -> list[object]:
    """Arguments that share memory also do so in the run."""
    encoded: list[object] = []
    for index, arg in enumerate(args):
        pointer = None
        for other, earlier in enumerate(args[:index]):
            if isinstance(encoded[other], dict):
                continue
            if isinstance(arg, list) and arg is earlier:
                pointer = {"into": other, "at": 0}
            if (isinstance(arg, numpy.ndarray) and isinstance(earlier, numpy.ndarray)
                    and numpy.shares_memory(arg, earlier)):
                offset = _offset_within(arg, earlier)
                if offset is None:
                    raise Error(f"arguments {other} and {index} overlap, so the later must be a "
                                "contiguous part of the earlier, with the same dtype")
                pointer = {"into": other, "at": offset}
        encoded.append(pointer or _plain(arg, index))
    return encoded


def _changes(array: Array, values: object, width: int, index: int) -> tuple[Array, Array]:
    """Which elements the run changed, and their new values. `width` is that of the kernel's."""
    new = numpy.array(values, dtype=object).reshape(array.shape)
    old = numpy.array(_plain(array, index), dtype=object)
    if any(isinstance(value, float) for value in new.flat):
        # An element that was only rounded on its way in is as it was.
        kind = numpy.dtype(f"f{width // 8}" if width in (16, 32) else "f8")
        with numpy.errstate(over="ignore"):
            before, after = old.astype(kind), new.astype(kind)
        changed = (before != after) | (numpy.signbit(before) != numpy.signbit(after))
        changed &= ~(numpy.isnan(before) & numpy.isnan(after))
    else:
        # A graph does not say whether its integers have a sign. The dtype may.
        span = 1 << (width or 64)
        changed = numpy.asarray((new - old) % span != 0)
        if array.dtype.kind == "u":
            new %= span
        elif array.dtype.kind == "i" and array.itemsize * 8 == width:
            new = (new + span // 2) % span - span // 2
    new = new[changed]
    if array.dtype.kind != "f":
        limits = numpy.iinfo(array.dtype) if array.dtype.kind != "b" else None
        least, most = (limits.min, limits.max) if limits else (0, 1)
        for value in new:
            if not (least <= value <= most and value == int(value)):
                raise Error(f"the run leaves {value} in argument {index}, "
                            f"which its dtype {array.dtype} cannot hold")
    if new.size and not array.flags.writeable:
        raise Error(f"the run changes argument {index}, which is read-only")
    return changed, new.astype(array.dtype)


def _refill(target: list[Any], values: list[Any]) -> None:
    for place, value in enumerate(values):
        if isinstance(target[place], list):
            _refill(target[place], value)
        else:
            target[place] = value


def update(args: Sequence[object], results: list[Any], widths: list[int]) -> None:
    """Writes the results into the arguments. If one does not fit, none is written."""
    outputs = [(index, arg) for index, arg in enumerate(args) if isinstance(results[index], list)]
    changes = [(arg, *_changes(arg, results[index], widths[index], index))
               for index, arg in outputs if isinstance(arg, numpy.ndarray)]
    for array, changed, values in changes:
        if values.size:
            array[changed] = values
    for index, arg in outputs:
        if isinstance(arg, list):
            _refill(arg, results[index])
