"""Looks for graphs on which the default kernel of `sssp` is a bad choice.

    python3 benches/graph_cliffs.py [--seed S] [--vertices N] [--keep FOLDER] [FAMILY...]

It makes a graph of each family with each kind of weights, in two sizes that are ten times apart.
It lists each graph on which `auto` takes over three times as long as another kernel or as scipy,
plus 5 ms, and each on which ten times the size costs over 20 times the time, plus 5 ms. `bench`
proves every answer. It needs a release build, and scipy from `benches/peers/install`.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

LIFEBENCH = Path(__file__).parent.parent / "target/release/lifebench"
GRACE_SECONDS = 0.005

Arc = tuple[int, int, int]
Weight = Callable[[], int]
Arcs = Iterator[Arc]
Family = Callable[[int, Weight, Random], Arcs]


def both_ways(tail: int, head: int, weight: int) -> list[Arc]:
    return [(tail, head, weight), (head, tail, weight)]


def path(n: int, weight: Weight, _: Random) -> Arcs:
    return ((at, at + 1, weight()) for at in range(n - 1))


def ladder(n: int, weight: Weight, _: Random) -> Arcs:
    """Its source also has leaves, so that the graph looks shallow from there."""
    rungs = n - min(6000, n // 2)
    for at in range(rungs - 2):
        yield from both_ways(at, at + 2, weight())
        if at % 2 == 0:
            yield from both_ways(at, at + 1, weight())
    yield from ((0, leaf, weight()) for leaf in range(rungs, n))


def star(n: int, weight: Weight, _: Random) -> Arcs:
    for leaf in range(1, n):
        yield from both_ways(0, leaf, weight())


def layers(n: int, weight: Weight, random: Random) -> Arcs:
    """A layered graph without cycles, in which some arcs skip layers."""
    for tail in range(n - 32):
        for skip in (1, 1, 1, random.randint(1, 50)):
            yield tail, min(n - 1, (tail // 32 + skip) * 32 + random.randrange(32)), weight()


def mesh(n: int, weight: Weight, _: Random) -> Arcs:
    side = math.isqrt(n)
    for at in range(side * side):
        for step in [1] * (at % side < side - 1) + [side] * (at + side < side * side):
            yield from both_ways(at, at + step, weight())


def uniform(n: int, weight: Weight, random: Random) -> Arcs:
    return ((at // 6, random.randrange(n), weight()) for at in range(6 * n))


def power_law(n: int, weight: Weight, random: Random) -> Arcs:
    for at in range(3, 3 * n):
        yield from both_ways(at // 3, int(at // 3 * random.random() ** 3), weight())


def approach(length: int) -> Arcs:
    """A path, each of whose vertices brings vertex `length` nearer than the one before did."""
    for at in range(length):
        yield at, length, 2 * (length - at)
        if at + 1 < length:
            yield at, at + 1, 1


def hub(n: int, weight: Weight, _: Random) -> Arcs:
    """The worst case of a first-in first-out queue, with or without subtree disassembly."""
    yield from approach(n // 2)
    yield from ((n // 2, leaf, weight()) for leaf in range(n // 2 + 1, n))


def broom(n: int, weight: Weight, _: Random) -> Arcs:
    """The hub's leaves hang from a tree, so that no one vertex has many arcs."""
    yield from approach(n // 2)
    yield from ((n // 2 + at // 30, n // 2 + at + 1, weight()) for at in range(n - n // 2 - 1))


def detours(n: int, _: Weight, __: Random) -> Arcs:
    """Each arc has a detour that is lighter, but starts heavily and ends with a negative arc.

    It is the worst case of Dijkstra's algorithm, which finds each detour too late.
    """
    for at in range(0, n - 2, 2):
        yield from [(at, at + 2, 2), (at, at + 1, 4 * n - at), (at + 1, at + 2, at + 1 - 4 * n)]


def two_way_hub(n: int, weight: Weight, random: Random) -> Arcs:
    """Every arc of the hub's graph has a heavy opposite, so that it has no topological order."""
    for tail, head, length in hub(n, weight, random):
        yield from [(tail, head, length), (head, tail, 3 * n)]


def skips(n: int, _: Weight, random: Random) -> Arcs:
    """A light path with heavy arcs that skip ahead, so that the paths of fewest arcs are worst."""
    for at in range(n - 1):
        ahead = random.randint(at + 1, n - 1)
        yield from [(at, ahead, 2 * (ahead - at) + 1), (at, at + 1, 1), (at + 1, at, 1)]


FAMILIES: list[Family] = [path, ladder, star, layers, mesh, uniform, power_law]
FAMILIES += [hub, broom, detours, two_way_hub, skips]
VARIANTS = ["narrow", "wide", "potential", "few-negative", "cycle", "potential-cycle"]


def graph(family: Family, variant: str, n: int, seed: int) -> str:
    """The graph as DIMACS. Its source is vertex 1."""
    random = Random(seed)
    weights = {"wide": lambda: int(2 ** random.uniform(0, 36))}
    arcs = list(family(n, weights.get(variant, lambda: random.randint(1, 255)), random))
    heights = [0] * n
    if variant.startswith("potential"):
        heights = [random.randrange(4 * n) for _ in range(n)]
    elif variant == "few-negative":
        heights = [4 * n * (random.random() < 10 / n) for _ in range(n)]
    if variant.endswith("cycle"):
        tail, head, length = random.choice(arcs)
        arcs.append((head, tail, -length - 1))
    lines = (f"a {t + 1} {h + 1} {w + heights[t] - heights[h]}\n" for t, h, w in arcs)
    return f"p sp {n} {len(arcs)}\n" + "".join(lines)


def measure(file: Path, engines: list[str], limit: str) -> dict[str, float]:
    """The best time of each engine that finishes, on its best thread count."""
    command = [str(LIFEBENCH), "bench", "--graph", str(file), "--source", "1", "--search", "sssp"]
    command += ["--kernels", ",".join(engines), "--runs", "3", "--time-limit", limit, "--json"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode not in (0, 3):
        sys.exit(f"{file.name}: {ran.stderr}")
    times: dict[str, float] = {}
    for row in json.loads(ran.stdout)["results"]:
        if row["samples"]:
            times[row["engine"]] = min([*row["samples"], times.get(row["engine"], math.inf)])
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description="Looks for graphs on which auto is slow.")
    parser.add_argument("families", nargs="*", metavar="FAMILY")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--vertices", type=int, default=200_000, help="of the larger graphs")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the graphs")
    options = parser.parse_args()
    listed = json.loads(subprocess.check_output([LIFEBENCH, "list", "--json"]))["sssp_kernels"]
    others = [kernel["name"] for kernel in listed if kernel["name"] != "auto"]
    families = [it for it in FAMILIES if it.__name__ in (options.families or [it.__name__])]

    cliffs = 0
    with tempfile.TemporaryDirectory() as scratch:
        for family, variant in ((it, variant) for it in families for variant in VARIANTS):
            name, own = f"{family.__name__}-{variant}", []
            for n in (options.vertices // 10, options.vertices):
                file = (options.keep or Path(scratch)) / f"{name}-{n}.gr"
                text = graph(family, variant, n, options.seed)
                file.write_text(text)
                own.append(measure(file, ["auto"], "20s").get("auto", math.inf))
            # An engine that is no faster than `auto` need not finish. scipy must also be started.
            times = measure(file, others, f"{min(own[1], 20) + GRACE_SECONDS}")
            times |= measure(file, ["scipy"], "20s") if " -" not in text else {}
            best = min(times, key=times.__getitem__, default="auto")
            time = times.get(best, own[1])
            is_cliff = own[1] >= min(3 * time, 20 * own[0]) + GRACE_SECONDS
            cliffs += is_cliff
            figures = (
                f"auto {1e3 * own[0]:.2f} and {1e3 * own[1]:.2f} ms, {best} {1e3 * time:.2f} ms"
            )
            print(f"{'CLIFF' if is_cliff else '     '} {name:28} {figures}", flush=True)
    print(f"{cliffs} of {len(families) * len(VARIANTS)} graphs are cliffs")
    return 1 if cliffs else 0


if __name__ == "__main__":
    sys.exit(main())
