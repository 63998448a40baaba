"""Life as numpy users write it. It gives the tests their expected values."""

import itertools

import numpy as np


def reference_step(cells, grid="torus", born=(3,), survives=(2, 3)):
    padded = np.pad(cells.astype(np.uint8), 1, "wrap" if grid == "torus" else "constant")
    counts = -cells.astype(int)
    for offset in itertools.product(range(3), repeat=cells.ndim):
        counts += padded[
            tuple(slice(at, at + side) for at, side in zip(offset, cells.shape, strict=True))
        ]
    return np.where(cells, np.isin(counts, survives), np.isin(counts, born)).astype(cells.dtype)


def reference_run(cells, generations, **rule):
    for _ in range(generations):
        cells = reference_step(cells, **rule)
    return cells


def soup(shape, density=0.4, seed=0):
    return np.random.default_rng(seed).random(shape) < density
