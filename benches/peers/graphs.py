"""Races the graph kernels against tcod, scipy and petgraph, and prints the ratios as Markdown.

docs/graphs.md gives the method. A wrong answer ends the run; a missed target is only reported.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import engines
import graph_engines
from engines import Run
from graph_engines import Driver, Entrant
from life import Row, machine, versus

SHARE_OF_SECONDS = 4
"""An entrant sits out the remaining rounds once it has taken so long."""


class Race:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def best(self, *entrants: Entrant) -> list[Run]:
        """Each entrant's best run. They take turns, so that noise falls on all alike."""
        table: list[list[Run]] = [[] for _ in entrants]
        for _ in range(self.options.rounds):
            for entrant, runs in zip(entrants, table, strict=True):
                if sum(run.seconds for run in runs) < SHARE_OF_SECONDS:
                    runs.append(entrant())
        every = [run for runs in table for run in runs]
        digests = {run.digest for run in every} - {None}
        if len({run.population for run in every}) > 1 or len(digests) > 1:
            sys.exit(f"the answers differ: {every}")
        return [min(runs, key=lambda run: run.seconds) for runs in table]

    def against_petgraph(self, driver: Driver, *ours: Entrant) -> tuple[list[Run], str, Run]:
        """Our best runs, and the name and the best run of petgraph's better routine."""
        routines = ["bellman_ford", "spfa"]
        runs = self.best(*ours, *(driver.entrant("petgraph", name) for name in routines))
        theirs = dict(zip(routines, runs[len(ours) :], strict=True))
        better = min(routines, key=lambda name: theirs[name].seconds)
        return runs[: len(ours)], f"petgraph's `{better}`", theirs[better]

    def grids(self) -> Iterator[Row]:
        for sources in (1, 64, 4096):
            with Driver("bfs", "grid:4096x4096,obstacles=0.2", sources) as driver:
                kernels = driver.entrant("parallel"), driver.entrant("queue")
                ours, queue, tcod = self.best(*kernels, graph_engines.tcod(driver, 4096))
            name = f"BFS, 4096² grid, 20% blocked, from {sources}"
            yield versus(name, ours, "`queue`", queue, 6)
            yield versus(name, ours, "tcod", tcod, 40)

    def maps(self) -> Iterator[Row]:
        paths = [*self.options.maps.glob("*.map"), *self.options.maps.glob("*.map.gz")]
        for path in sorted(paths, key=lambda path: path.name.lower()):
            with Driver("bfs", path) as driver:
                ours, queue = self.best(driver.entrant("parallel"), driver.entrant("queue"))
            yield versus(f"BFS, {path.name.split('.')[0]}", ours, "`queue`", queue, 1)

    def kronecker(self) -> Iterator[Row]:
        with Driver("bfs", "kron:20") as driver:
            ours, scipy = self.best(driver.entrant("parallel"), graph_engines.scipy_bfs(driver))
        yield versus("BFS, `kron:20`", ours, "scipy", scipy, 8)
        with Driver("each", "kron:18", 256) as driver:
            ours, singles = self.best(driver.entrant("parallel"), driver.entrant("singles"))
        yield versus("`--each`, `kron:18`, from 256", ours, "256 searches", singles, 4)

    def mesh(self) -> Iterator[Row]:
        with Driver("sssp", "mesh:1024x1024,potential=1000") as driver:
            [auto], routine, theirs = self.against_petgraph(driver, driver.entrant("auto"))
        yield versus("`auto`, 1024² mesh, negative arcs", auto, routine, theirs, 8)

    def random(self) -> Iterator[Row]:
        name = "random graph, 262k vertices, 2.1M arcs, negative arcs"
        with Driver("sssp", "random:2^18,2^21,potential=1000") as driver:
            kernels = [("auto", 2), ("parallel", 2), ("parallel", 1)]
            entrants = [driver.entrant(*kernel) for kernel in kernels]
            (auto, parallel, alone), routine, theirs = self.against_petgraph(driver, *entrants)
        yield versus(f"`auto`, {name}", auto, routine, theirs, 3)
        yield versus("`parallel`, the same", parallel, routine, theirs, 3)
        yield versus("`parallel`, the same", parallel, "one thread", alone, 1.4)

    def roads(self) -> Iterator[Row]:
        for name, has_cycle, target in (
            ("negative arcs", False, 8),
            ("a negative cycle", True, 100),
        ):
            path = graph_engines.with_negative_arcs(self.options.roads, has_cycle)
            with Driver("sssp", path) as driver:
                [auto], routine, theirs = self.against_petgraph(driver, driver.entrant("auto"))
            if (auto.digest == "cycle") != has_cycle:
                sys.exit(f"{path} was meant to have {name}")
            yield versus(f"`auto`, Delaware, {name}", auto, routine, theirs, target)

    def reading(self) -> Iterator[Row]:
        path = graph_engines.edge_list()
        readers = graph_engines.lifebench_reading, graph_engines.loadtxt
        ours, numpy = self.best(*(partial(reader, path) for reader in readers))
        rate, theirs = (path.stat().st_size / 1e6 / run.seconds for run in (ours, numpy))
        against = f"150 MB/s (`numpy.loadtxt`, {theirs:.0f} MB/s)"
        yield Row("loading a 100 MB edge list", f"{rate:.0f} MB/s", against, rate / 150, 1)


def main() -> None:
    groups = [
        Race.grids,
        Race.maps,
        Race.kronecker,
        Race.roads,
        Race.mesh,
        Race.random,
        Race.reading,
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[group.__name__ for group in groups])
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--maps", type=Path, help="a folder of Moving AI maps")
    parser.add_argument("--roads", type=Path, help="Delaware's roads in DIMACS format, gzipped")
    options = parser.parse_args()
    chosen = [group for group in groups if group.__name__ in (options.only or [group.__name__])]
    for group in (Race.maps, Race.roads):
        if group in chosen and getattr(options, group.__name__) is None:
            print(f"leaving out what needs --{group.__name__}", file=sys.stderr)
            chosen.remove(group)

    build = ["cargo", "build", "--release", "--quiet", "--bins", "--examples"]
    subprocess.run(build, cwd=engines.ROOT, check=True)
    engines.SCRATCH.mkdir(exist_ok=True)
    print("# The graph kernels against their peers\n")
    print(f"Two threads of {machine(None)}; best of up to {options.rounds} runs.")
    print("`benches/peers/graphs.py` wrote this, by [this method](../docs/graphs.md#speed).\n")
    print("| Work | Ours | Against | Ratio | Target |\n|---|--:|---|--:|---|")
    for group in chosen:
        for row in group(Race(options)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
