"""Times the installed package against numpy and scipy, and prints the table of results/python.md.

Each time includes every conversion, and counts only if the two answers are equal.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import lifebench

SIDE = 1024
Array = NDArray[Any]


def eight_rolls(cells: Array, generations: int) -> Array:
    """The step that most tutorials show."""
    offsets = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
    for _ in range(generations):
        counts = sum(np.roll(cells, offset, (0, 1)) for offset in offsets)
        cells = ((counts == 3) | (cells & (counts == 2))).astype(cells.dtype)
    return cells


def four_rolls(cells: Array, generations: int) -> Array:
    """A tuned step, which adds up rows and then columns."""
    for _ in range(generations):
        rows = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
        total = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
        cells = ((total == 3) | (total - cells == 3)).view(np.uint8)
    return cells


def mesh(weights: Callable[[int], Array]) -> sparse.csr_array:
    """Arcs both ways between the neighbouring vertices of a square."""
    index = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    near = np.append(index[:, :-1], index[:-1])
    far = np.append(index[:, 1:], index[1:])
    ends = (np.append(near, far).astype(np.int32), np.append(far, near).astype(np.int32))
    return sparse.csr_array((weights(2 * len(near)).astype(float), ends))


def compare(work: str, ours: Callable[[], Array], theirs: Callable[[], Array], rounds: int) -> None:
    def median_seconds(*calls: Callable[[], Array]) -> list[float]:
        times: list[list[float]] = [[] for _ in calls]
        for _ in range(rounds):
            for call, own in zip(calls, times, strict=True):
                began = time.perf_counter()
                call()
                own.append(time.perf_counter() - began)
        return [statistics.median(own) for own in times]

    np.testing.assert_array_equal(ours(), theirs())
    columns = []
    for threads in None, 1:
        lifebench.set_limits(threads=threads)
        own, other = median_seconds(ours, theirs)
        columns += [f"{own * 1e3:.3g} ms", f"{other * 1e3:.4g} ms"] if threads is None else []
        columns.append(f"{other / own:.1f}")
    print(f"| {work} | {' | '.join(columns)} |")


def main() -> None:
    print("| Work | lifebench | Other | Times faster | On one thread |\n|---|--:|--:|--:|--:|")
    rng = np.random.default_rng(0)
    soup = rng.integers(0, 2, (SIDE, SIDE), np.uint8)
    for generations, rounds in (1000, 3), (1, 101):
        for step, cells in (eight_rolls, soup), (four_rolls, soup), (eight_rolls, soup.astype(int)):
            work = f"`step` {generations}, {cells.dtype}, against {step.__name__.replace('_', ' ')}"
            compare(
                work,
                partial(lifebench.step, cells, generations),
                partial(step, cells, generations),
                rounds,
            )
    for name, matrix in [
        ("whole", mesh(lambda arcs: rng.integers(1, 101, arcs))),
        ("random", mesh(rng.random)),
    ]:
        for form, graph in ("`Graph`", lifebench.Graph(matrix)), ("matrix", matrix):
            ours = partial(lifebench.shortest_paths, graph, [0])
            compare(
                f"`shortest_paths`, {name} weights, {form}",
                ours,
                partial(dijkstra, matrix, indices=[0]),
                9,
            )


if __name__ == "__main__":
    main()
