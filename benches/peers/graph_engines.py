"""Searches one graph with lifebench's kernels or with a peer, and reports the time and the answer.

A `Run`'s population is the number of vertices reached, and its digest is the largest distance and
the sum, or `cycle`. The peers are imported by name, so that type checking does not need them.
"""

import gzip
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from engines import LIFEBENCH, SCRATCH, Run, output_of

DRIVER = LIFEBENCH.parent / "examples" / "graph_driver"

Entrant = Callable[[], Run]


class Driver:
    """A graph in the memory of `graph_driver.rs`, with its sources."""

    def __init__(self, search: str, graph: str | Path, sources: int = 1) -> None:
        command = [str(DRIVER), search, str(graph), str(sources)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, line: str) -> list[str]:
        assert self.process.stdin is not None and self.process.stdout is not None
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().split() or sys.exit(f"the driver failed at {line}")

    def entrant(self, name: str, detail: int | str = 2) -> Entrant:
        def run() -> Run:
            seconds, *answer = self.ask(f"{name} {detail}")
            if answer == ["cycle"]:
                return Run(float(seconds), 0, "cycle")
            return Run(float(seconds), int(answer[0]), " ".join(answer[1:]))

        return run

    def arrays(self, *names: str) -> list[Any]:
        self.ask(f"export {SCRATCH}")
        return [import_module("numpy").fromfile(SCRATCH / name, dtype="<i4") for name in names]


def tcod(driver: Driver, side: int) -> Entrant:
    numpy, path = import_module("numpy"), import_module("tcod.path")
    free, sources = driver.arrays("free", "sources")
    cost = free.astype(numpy.int8).reshape(side, side)
    unreached = numpy.iinfo(numpy.int32).max

    def run() -> Run:
        field = numpy.full((side, side), unreached, dtype=numpy.int32)
        field.flat[sources] = 0
        start = time.perf_counter()
        path.dijkstra2d(field, cost, 1, 0, out=field)
        seconds = time.perf_counter() - start
        reached = field[field != unreached]
        return Run(seconds, reached.size, f"{reached.max()} {reached.sum(dtype=numpy.int64)}")

    return run


def scipy_bfs(driver: Driver) -> Entrant:
    """scipy gets the graph without repeated arcs, and only lists the vertices that it reaches."""
    numpy, sparse = import_module("numpy"), import_module("scipy.sparse")
    search = import_module("scipy.sparse.csgraph").breadth_first_order
    degrees, heads, sources = driver.arrays("degrees", "heads", "sources")
    starts = numpy.concatenate(([0], degrees.cumsum())).astype(numpy.int32)
    shape = (degrees.size, degrees.size)
    matrix = sparse.csr_array((numpy.ones(heads.size), heads, starts), shape=shape)
    matrix.sum_duplicates()

    def run() -> Run:
        start = time.perf_counter()
        order = search(matrix, sources[0], return_predecessors=False)
        return Run(time.perf_counter() - start, order.size)

    return run


def with_negative_arcs(roads: Path, has_cycle: bool) -> Path:
    """Adds the fall in a random height to each arc, and perhaps a cycle of weight -1."""
    lines = [line.split() for line in gzip.decompress(roads.read_bytes()).decode().splitlines()]
    vertices = next(int(line[2]) for line in lines if line[:1] == ["p"])
    arcs = [tuple(map(int, line[1:])) for line in lines if line[:1] == ["a"]]
    draw = random.Random(0)
    height = [draw.randrange(5000) for _ in range(vertices + 1)]
    if has_cycle:
        tail, head, weight = draw.choice(arcs)
        arcs.append((head, tail, -weight - 1))
    text = [f"a {u} {v} {weight + height[u] - height[v]}\n" for u, v, weight in arcs]
    path = SCRATCH / f"roads-{'cycle' if has_cycle else 'negative'}.gr"
    path.write_text(f"p sp {vertices} {len(arcs)}\n{''.join(text)}")
    return path


def edge_list() -> Path:
    """100 MB of random edges among a million vertices."""
    path = SCRATCH / "edges.txt"
    if not path.exists():
        draw = random.Random(0).randrange
        path.write_text("".join(f"{draw(10**6)}\t{draw(10**6)}\n" for _ in range(7_260_000)))
    return path


def lifebench_reading(path: Path) -> Run:
    """This includes numbering the vertices, and sorting the arcs by tail and by head."""
    options = ["--random-sources", "1", "--threads", "2", "--json"]
    result = json.loads(output_of(LIFEBENCH, "bfs", path, *options)[0])
    return Run(result["load_seconds"], result["edges"])


def loadtxt(path: Path) -> Run:
    numpy = import_module("numpy")
    start = time.perf_counter()
    edges = numpy.loadtxt(path, dtype=numpy.int64)
    return Run(time.perf_counter() - start, len(edges))
