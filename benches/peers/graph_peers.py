"""Times scipy or tcod on the arrays that `lifebench bench --peers` has put in a folder.

    graph_peers.py scipy bfs|sssp FOLDER
    graph_peers.py tcod WIDTH 4|8 FOLDER

It prints its seconds, and the totals of the distances. The command carries a copy of this file.
The peers are imported by name, so that type checking does not need them.
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

numpy = import_module("numpy")
Array = Any
"""One of numpy's or scipy's."""


def read(name: str) -> Array:
    kinds = {".u8": "i1", ".u32": "<u4", ".i64": "<i8"}
    path = Path(sys.argv[-1]) / name
    return numpy.fromfile(path, dtype=kinds[path.suffix])


def timed(search: Callable[[], Array]) -> Array:
    start = time.perf_counter()
    try:
        return search()
    finally:
        print(f"seconds={time.perf_counter() - start}")


def print_totals(reached: Array) -> None:
    distances = reached.astype(numpy.int64).tolist()
    print(f"reached={len(distances)} max={max(distances)} sum={sum(distances)}")


def matrix(is_weighted: bool) -> tuple[Array, int]:
    """The graph with one more vertex, the root, which has an arc of no weight to each source.

    Of repeated arcs only the lightest is kept, because scipy would add them up.
    """
    sources, degrees = read("sources.u32"), read("degrees.u32")
    root, side = degrees.size, degrees.size + 1
    tails = numpy.repeat(numpy.arange(side), numpy.append(degrees, sources.size))
    places = tails * side + numpy.append(read("heads.u32"), sources)
    if is_weighted:
        weights = numpy.append(read("weights.i64"), numpy.zeros(sources.size))
        order = numpy.lexsort((weights, places))
        places, weights = places[order], weights[order]
    else:
        places.sort()
        weights = numpy.ones(places.size)
    is_first = numpy.append(True, places[1:] != places[:-1])
    tails, heads = numpy.divmod(places[is_first], side)
    starts = numpy.searchsorted(tails, numpy.arange(side + 1))
    arrays = weights[is_first], heads.astype(numpy.int32), starts.astype(numpy.int32)
    return import_module("scipy.sparse").csr_array(arrays, shape=(side, side)), root


def scipy_bfs() -> None:
    """scipy gives only the tree. Working out its depths is not timed."""
    graph, root = matrix(is_weighted=False)
    search = import_module("scipy.sparse.csgraph").breadth_first_order
    order, parents = timed(lambda: search(graph, root))
    depths = (parents >= 0).astype(numpy.int64)
    ancestors = numpy.where(parents >= 0, parents, root)
    while (ancestors != root).any():
        depths, ancestors = depths + depths[ancestors], ancestors[ancestors]
    print_totals(depths[order[1:]] - 1)


def scipy_sssp() -> None:
    """Dijkstra's algorithm where it applies, since that is what a user of scipy would take."""
    graph, root = matrix(is_weighted=True)
    routines = import_module("scipy.sparse.csgraph")
    search = routines.dijkstra if graph.data.min() >= 0 else routines.bellman_ford
    try:
        distances = timed(lambda: search(graph, indices=root))[:root]
    except routines.NegativeCycleError:
        print("negative_cycle=true")
    else:
        print_totals(distances[numpy.isfinite(distances)])


def tcod(width: int, moves: int) -> None:
    search = import_module("tcod.path").dijkstra2d
    cost = read("free.u8").reshape(-1, width)
    # tcod silently does nothing to an unsigned field.
    unreached = numpy.iinfo(numpy.int32).max
    field = numpy.full(cost.shape, unreached, dtype=numpy.int32)
    field.flat[read("sources.u32")] = 0
    timed(lambda: search(field, cost, 1, int(moves == 8), out=field))
    print_totals(field[field != unreached])


if __name__ == "__main__":
    match sys.argv[1:-1]:
        case ["scipy", "bfs"]:
            scipy_bfs()
        case ["scipy", "sssp"]:
            scipy_sssp()
        case ["tcod", width, moves]:
            tcod(int(width), int(moves))
        case _:
            sys.exit(__doc__)
