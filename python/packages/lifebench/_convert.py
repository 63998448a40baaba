"""Checking arguments, and converting them for the compiled module."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _lifebench import native

Array: TypeAlias = NDArray[Any]
Packed: TypeAlias = tuple[list[int], bytes]
"""An array's shape, and a bit for each cell. Each row is padded to a whole byte."""


def whole_number(value: SupportsIndex, name: str, *, least: int = 0, bits: int = 64) -> int:
    """Return `value` as an `int` that is at least `least`, and below 2 to the power of `bits`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if number < least or number.bit_length() > bits:
        raise ValueError(f"{name} must be at least {least} and below 2**{bits}")
    return number


def generation_count(generations: SupportsIndex) -> str:
    """Return a number of generations, which can be far over 64 bits, as decimal text."""
    return str(whole_number(generations, "generations", bits=4096))


def sides(shape: Iterable[SupportsIndex], name: str) -> list[int]:
    """Return the sides of a 2D or 3D shape."""
    found = [whole_number(side, f"a side of {name}", least=1, bits=61) for side in shape]
    if len(found) not in (2, 3):
        raise ValueError(f"{name} must have 2 or 3 axes, not {len(found)}")
    return found


def cells(array: ArrayLike, name: str) -> Array:
    """Return `array` as a 2D or 3D array of bools, or of integers that are all 0 or 1."""
    if np.ma.is_masked(array):
        raise ValueError(f"{name} has masked values; choose their state with .filled()")
    found = np.asarray(array)
    if found.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold bools or integers, not {found.dtype}")
    sides(found.shape, name)
    # A broadcast or memory-mapped array can be far larger than the memory.
    native.check_room(found.size, name)
    if found.dtype.kind != "b":
        # As an unsigned integer, a negative one is large.
        unsigned = found.view(found.dtype.str.replace("i", "u"))
        if unsigned.max() > 1:
            raise ValueError(
                f"{name} must hold only 0 and 1, but has {found[unsigned > 1][0]}; "
                "to count every other value as 1, compare it with `!= 0`"
            )
    return found


def pack(array: Array) -> Packed:
    """Pack an array that `cells` has returned."""
    # numpy packs quickly only from single bytes that lie in order.
    flat = np.ascontiguousarray(array, dtype=None if array.itemsize == 1 else bool)
    return list(array.shape), np.packbits(flat, axis=-1, bitorder="little").tobytes()


def unpack(packed: Packed) -> NDArray[np.uint8]:
    """The inverse of `pack`."""
    shape, bits = packed
    rows = np.frombuffer(bits, np.uint8).reshape(*shape[:-1], -1)
    return np.unpackbits(rows, axis=-1, count=shape[-1], bitorder="little")


def as_dtype(array: Array, dtype: np.dtype[Any]) -> Array:
    """Convert an array of 0 and 1, without a copy if both types are single bytes."""
    return array.view(dtype) if array.itemsize == dtype.itemsize == 1 else array.astype(dtype)
