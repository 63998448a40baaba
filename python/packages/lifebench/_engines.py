"""A user's step function, in the form that the compiled module drives."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._convert import Array, Packed, as_dtype, cells, pack, unpack

StepFunction: TypeAlias = Callable[[Array], ArrayLike]


class ArrayStepper:
    """One run of a function. It holds the array between generations, so that timing a generation
    includes no packing."""

    def __init__(
        self, name: str, function: StepFunction, dtype: np.dtype[Any], start: Packed
    ) -> None:
        self._result = f"the result of {name}"
        self._function = function
        self._dtype = dtype
        self._shape = tuple(start[0])
        self._array = as_dtype(unpack(start), dtype)

    def step(self) -> None:
        try:
            returned = self._function(self._array)
        except Exception as error:
            error.add_note(f"lifebench called it on a {self._dtype} array of shape {self._shape}")
            raise
        if returned is None:
            raise TypeError(f"{self._result} is None; it must return the next generation")
        array = np.asarray(returned)
        if array.shape != self._shape:
            raise ValueError(f"{self._result} has the shape {array.shape}, not {self._shape}")
        if array.dtype != self._dtype:
            array = as_dtype(self._checked(array), self._dtype)
        self._array = array

    def packed(self) -> bytes:
        return pack(self._checked(self._array))[1]

    def _checked(self, array: Array) -> Array:
        if array.dtype.kind == "f":
            if not ((array == 0) | (array == 1)).all():
                raise ValueError(f"{self._result} must hold only 0 and 1")
            return array.astype(bool)
        return cells(array, self._result)


def engine(name: str, function: StepFunction, dtype: DTypeLike) -> tuple[str, object]:
    """Return the name, and what the compiled module calls to start a run."""
    if not callable(function):
        raise TypeError(f"{name} must be a function, not {type(function).__name__}")
    if np.dtype(dtype).kind not in "biuf":
        raise TypeError(f"dtype must be that of bools, integers or floats, not {np.dtype(dtype)}")
    return name, partial(ArrayStepper, name, function, np.dtype(dtype))
