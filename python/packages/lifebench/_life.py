"""Stepping arrays and patterns."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _lifebench import native

from ._convert import Array, as_dtype, cells, generation_count, pack, unpack

Cell = TypeVar("Cell", bound=np.bool_ | np.integer[Any])


@overload
def step(
    array: NDArray[Cell],
    generations: int = 1,
    *,
    grid: str | None = None,
    rule: str = "B3/S23",
    backend: str = "auto",
) -> NDArray[Cell]: ...
@overload
def step(
    array: ArrayLike,
    generations: int = 1,
    *,
    grid: str | None = None,
    rule: str = "B3/S23",
    backend: str = "auto",
) -> Array: ...
def step(
    array: ArrayLike,
    generations: int = 1,
    *,
    grid: str | None = None,
    rule: str = "B3/S23",
    backend: str = "auto",
) -> Array:
    """Return a new array, of the same shape and dtype, that is `generations` later.

    `array` holds bools, or integers that are 0 or 1. It is indexed `[y, x]`, or `[z, y, x]` under
    a 3D rule such as "3D5,6,7/6". `grid` is "torus", the default, whose opposite edges are joined,
    or "box", which has dead cells outside it. `backend` chooses the algorithm, such as "dense".

    >>> step(np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]]), 1, grid="box")
    array([[0, 1, 0],
           [0, 1, 0],
           [0, 1, 0]])
    """
    start = cells(array, "the array")
    end = native.step(pack(start), generation_count(generations), rule, grid, backend)
    return as_dtype(unpack(end), start.dtype)


class Bounds(NamedTuple):
    """A box of cells. Each corner is `(x, y)` or `(x, y, z)`, and lies inside the box."""

    min: tuple[int, ...]
    max: tuple[int, ...]


class Simulation:
    """A running pattern, by default on the unbounded plane. A notebook shows it as a picture.

    `source` is an array, or anything that the command takes as a pattern: a file, a built-in name,
    an apgcode, a soup such as "soup:64x64,seed=7", or the folder of a soak. `rule` replaces the
    pattern's own, and can name a grid, as "B3/S23:T64,64" does.

    An array is placed with its first cell at (0, 0). With `grid`, it is a whole finite grid as in
    `step`, and that is centred on (0, 0).

    >>> gun = Simulation("gosper-gun").step(30)
    >>> gun.generation, gun.population
    (30, 41)
    """

    def __init__(
        self,
        source: str | PathLike[str] | ArrayLike,
        *,
        rule: str | None = None,
        grid: str | None = None,
        backend: str = "auto",
    ) -> None:
        if not isinstance(source, str | PathLike):
            array = pack(cells(source, "the array"))
            rule = "B3/S23" if rule is None else rule
            self._native = native.Simulation.of_array(array, rule, grid, backend)
        elif grid is None:
            self._native = native.Simulation.load(source, rule, backend)
        else:
            raise ValueError('grid is for arrays; give a pattern a rule such as "B3/S23:T64,64"')

    def step(self, generations: int = 1) -> Self:
        """Advance in place, and return this simulation. `generations` can be far over 64 bits.

        After Ctrl-C or a `MemoryError` it is left at a whole generation, which `generation` gives.
        """
        self._native.step(generation_count(generations))
        return self

    @property
    def rule(self) -> str:
        """The rule, with its grid."""
        return self._native.rule

    @property
    def generation(self) -> int:
        """The generation that the cells are at."""
        return int(self._native.generation())

    @property
    def population(self) -> int:
        """The number of live cells."""
        return int(self._native.population())

    @property
    def digest(self) -> str:
        """A hash of the positions of the live cells, in hexadecimal as the command prints it."""
        return self._native.digest_and_bounds()[0]

    @property
    def bounds(self) -> Bounds | None:
        """The box around the live cells, or None if there are none."""
        corners = self._native.digest_and_bounds()[1]
        axes = self._native.dimensions
        return Bounds(*(tuple(map(int, corner[:axes])) for corner in corners)) if corners else None

    def to_numpy(self, window: Sequence[Sequence[int]] | None = None) -> NDArray[np.uint8]:
        """Return the cells in `window` as an array of 0 and 1, indexed `[y, x]` or `[z, y, x]`.

        `window` is a least and a greatest corner, as `bounds` is, such as `((0, 0), (63, 31))`.
        By default it is the whole grid or, if that is infinite, `bounds`.
        """
        packed = self._native.cells(None if window is None else self._corners(window))
        return unpack(packed) if packed else np.zeros((0,) * self._native.dimensions, np.uint8)

    def _corners(self, window: Sequence[Sequence[int]]) -> list[list[int]]:
        corners, axes = np.asarray(window), self._native.dimensions
        if corners.shape != (2, axes) or corners.dtype.kind != "i":
            example = ((0,) * axes, (63,) * axes)
            raise ValueError(f"window must be two corners of 64-bit integers, such as {example}")
        if (corners[0] > corners[1]).any():
            raise ValueError("window must have its least corner first, and then its greatest")
        return [[*corner, 0][:3] for corner in corners.tolist()]

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write the pattern, in the format that the extension names, such as .rle, .mc or .png.

        The file is written whole or not at all.
        """
        self._native.save(path, format)

    def __repr__(self) -> str:
        return (
            f"<Simulation of {self.rule}: {self.population} cells at generation {self.generation}>"
        )

    def _repr_png_(self) -> bytes:
        return self._native.png()
