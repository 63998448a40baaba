"""Distances in a boolean array."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _lifebench import native

from ._convert import Array, cells

BYTES_PER_CELL = 32


def distance_field(
    free: ArrayLike, sources: ArrayLike, *, diagonal: bool = False
) -> NDArray[np.float64]:
    """Return the number of steps from each cell to the nearest source, by breadth-first search.

    `free` is a 2D or 3D array that is true where a cell can be entered. `sources` is the index of
    a cell, such as `(row, column)`, a list of those, or a boolean array of the shape of `free`.

    A step leads to the 4 cells that share a side, or 6 in 3D. With `diagonal`, it leads to all 8
    or 26 neighbours. An obstacle has the distance `inf`, as does a cell that no path leads to.

    >>> distance_field([[1, 0, 1], [1, 1, 1]], [(0, 0)])
    array([[ 0., inf,  4.],
           [ 1.,  2.,  3.]])
    """
    free = cells(free, "free")
    indices = _indices(sources, free)
    if not (are_free := free[tuple(indices.T)]).all():
        raise ValueError(f"the source {tuple(indices[are_free.argmin()].tolist())} is an obstacle")
    native.check_room(BYTES_PER_CELL * free.size, "the search")
    starts = np.ravel_multi_index(tuple(indices.T), free.shape, mode="wrap").astype(np.uint32)
    flat = np.ascontiguousarray(free, dtype=bool).view(np.uint8)
    distances = np.empty(free.shape)
    native.distance_field(list(free.shape), flat, starts, bool(diagonal), distances)
    return distances


def _indices(sources: ArrayLike, free: Array) -> Array:
    """Return a row for each source, with its index."""
    if isinstance(sources, tuple) and any(
        np.ndim(it) and isinstance(it, np.ndarray) for it in sources
    ):
        # With two sources in 2D, nothing tells the result of `np.nonzero` from two indices.
        raise TypeError("sources is a tuple of arrays; use np.argwhere, not np.nonzero or np.where")
    found = np.asarray(sources)
    if found.dtype == bool:
        if found.shape != free.shape:
            raise ValueError(f"sources has the shape {found.shape}, and free has {free.shape}")
        return np.argwhere(found)
    if found.size == 0:
        return np.empty((0, free.ndim), np.intp)
    if found.dtype.kind not in "iu":
        raise TypeError(f"sources must hold integers or bools, not {found.dtype}")
    if found.ndim not in (1, 2) or found.shape[-1] != free.ndim:
        raise ValueError(
            f"each source must be an index of {free.ndim} numbers; a mask must be of bools"
        )
    found, shape = found.reshape(-1, free.ndim), np.array(free.shape)
    if (is_outside := ((found < -shape) | (found >= shape)).any(axis=1)).any():
        source = tuple(found[is_outside.argmax()].tolist())
        raise ValueError(f"the source {source} is outside an array of shape {free.shape}")
    return found.astype(np.intp)
