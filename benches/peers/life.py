"""Races the tiles backend against Golly and lifelib, and prints the ratios as Markdown.

docs/speed.md gives the method. A wrong answer ends the run; a missed target is only reported.
"""

import argparse
import math
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import engines
from engines import Run, Work


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    against: str
    ratio: float
    target: float

    def __str__(self) -> str:
        verdict = "" if self.ratio >= self.target else ", missed"
        cells = [self.work, self.ours, self.against, f"{self.ratio:.2f}", f"{self.target}{verdict}"]
        return f"| {' | '.join(cells)} |"


def milliseconds(run: Run) -> str:
    return f"{run.seconds * 1000:,.{2 if run.seconds < 0.01 else 1}f} ms"


def giga(rate: float) -> str:
    return f"{rate / 1e9:,.0f} G/s"


def rate(work: Work, run: Run) -> float:
    cells = math.prod(map(int, re.findall(r"\d+", work.pattern)))
    return cells * work.generations / run.seconds


def torus(side: int, generations: int, rule: str = "B3/S23") -> Work:
    return Work(f"soup:{side}x{side}", generations, f"{rule}:T{side},{side}")


def versus(name: str, ours: Run, peer: str, theirs: Run, target: float) -> Row:
    ratio = theirs.seconds / ours.seconds
    return Row(name, milliseconds(ours), f"{peer}, {milliseconds(theirs)}", ratio, target)


def require_agreement(work: Work, runs: list[Run]) -> None:
    digests = {run.digest for run in runs} - {None}
    if len({run.population for run in runs}) > 1 or len(digests) > 1:
        sys.exit(f"the answers for {work} differ: {runs}")


class Race:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def tiles(self, work: Work, threads: int = 2) -> Run:
        simd = ["--simd", self.options.simd] if self.options.simd else []
        return engines.lifebench(work, "--backend", "tiles", "--threads", str(threads), *simd)

    def best(self, work: Work, *entrants: Callable[[Work], Run]) -> list[Run]:
        """Each entrant's best run. They take turns, so that noise falls on all alike."""
        rounds = [[entrant(work) for entrant in entrants] for _ in range(self.options.rounds)]
        require_agreement(work, [run for runs in rounds for run in runs])
        return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]

    def grids(self) -> Iterator[Row]:
        life, huge = torus(4096, 1000), torus(32768, 200)
        others = [torus(4096, 1000, rule) for rule in ("B36/S23", "B3678/S34678")]
        cube = Work("soup:256x256x256", 100, "3D4..7/6..8:T256,256,256")
        entries = [(work, 2) for work in (life, huge, cube, *others)] + [(life, 1)]
        expected = {work: engines.dense(work) for work, _ in entries}
        rates = dict.fromkeys(entries, 0.0)
        yardstick, peak_bytes = 0.0, 0
        for _ in range(self.options.rounds):
            yardstick = max(yardstick, engines.yardstick(self.options.yardstick))
            for work, threads in entries:
                run = self.tiles(work, threads)
                require_agreement(work, [run, expected[work]])
                rates[work, threads] = max(rates[work, threads], rate(work, run))
                peak_bytes = max(peak_bytes, run.peak_bytes)

        def row(name: str, work: Work, peer: str, theirs: float, target: float) -> Row:
            ours = rates[work, 2]
            return Row(name, giga(ours), f"{peer}, {giga(theirs)}", ours / theirs, target)

        name = "4096² torus soup, 1,000"
        yield row(name, life, "yardstick", yardstick, 1.2)
        yield row(name, life, "one thread", rates[life, 1], 1.6)
        yield row("32768² torus soup, 200", huge, "4096²", rates[life, 2], 0.8)
        bits = peak_bytes * 8 / 32768**2
        yield Row("its peak memory", f"{bits:.2f} bits a cell", "3 bits a cell", 3 / bits, 1)
        for work in others:
            yield row(f"{name}, {work.rule.split(':')[0]}", work, "B3/S23", rates[life, 2], 0.4)
        yield row("256³ torus soup, 100, 3D4..7/6..8", cube, "yardstick", yardstick, 0.12)

    def soup(self) -> Iterator[Row]:
        work, name = Work("soup:4096x4096", 1000), "4096² soup, 1,000"
        ours, lifelib, golly = self.best(work, self.tiles, engines.lifelib, engines.quicklife)
        yield versus(name, ours, "lifelib", lifelib, 5)
        yield versus(name, ours, "QuickLife", golly, 22)

    def patterns(self) -> Iterator[Row]:
        breeder = self.options.golly_patterns / "Life" / "Breeders" / "breeder.lif"
        works = {
            "1024² soup": Work("soup:1024x1024", 10_000),
            "acorn": Work("acorn", 5206),
            "Lidka": Work("lidka", 30_000),
            "Gosper gun": Work("gosper-gun", 100_000),
            "breeder": Work(str(breeder), 10_000),
        }
        ratios = []
        for name, work in works.items():
            ours, lifelib = self.best(work, self.tiles, engines.lifelib)
            row = versus(f"{name}, {work.generations:,}", ours, "lifelib", lifelib, 1)
            ratios.append(row.ratio)
            yield row
        mean = math.prod(ratios) ** (1 / len(ratios))
        yield Row("geometric mean of those five", "", "lifelib", mean, 1.8)

    def rules(self) -> Iterator[Row]:
        for rule, target in (("B2/S2H", 15), ("B3/S2-i34q", 2)):
            work = Work("soup:1024x1024", 1000, rule)
            ours, golly = self.best(work, self.tiles, engines.quicklife)
            yield versus(f"1024² soup, 1,000, {rule}", ours, "QuickLife", golly, target)

    def reading(self) -> Iterator[Row]:
        work = Work("soup:4096x4096", 0)
        ours, golly = self.best(work, engines.lifebench_reading, engines.quicklife_reading)
        yield versus("reading a 4096² soup from RLE", ours, "Golly", golly, 2)


def machine(simd: str | None) -> str:
    text = Path("/proc/cpuinfo").read_text()
    field = partial(re.search, string=text, flags=re.MULTILINE)
    model = field(r"^model name\s*: (.*)$")
    family = field(r"^cpu family\s*: (.*)$")
    widest = next((name for name in ("avx512", "avx2") if name in text), "its widest vectors")
    name = f"{model[1]} (family {family[1]})" if model and family else platform.machine()
    return f"{name} with {simd or widest}"


def main() -> None:
    groups = [Race.grids, Race.soup, Race.patterns, Race.rules, Race.reading]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[group.__name__ for group in groups])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--simd", help="the instruction set for lifebench; peers use the widest")
    parser.add_argument("--golly-patterns", type=Path, default="/usr/share/golly/Patterns")
    parser.add_argument("--yardstick", type=Path, help="its C source; the grids need it")
    options = parser.parse_args()
    chosen = [group for group in groups if group.__name__ in (options.only or [group.__name__])]
    if Race.grids in chosen and options.yardstick is None:
        print("leaving out the grids: there is no --yardstick", file=sys.stderr)
        chosen.remove(Race.grids)

    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=engines.ROOT, check=True)
    engines.SCRATCH.mkdir(exist_ok=True)
    print("# `tiles` against its peers\n")
    print(f"Two threads of {machine(options.simd)}, best of {options.rounds}.")
    print("Written by `benches/peers/life.py`; [the method](../docs/speed.md) explains it.\n")
    print("| Work, generations | `tiles` | Against | Ratio | Target |\n|---|--:|---|--:|---|")
    for group in chosen:
        for row in group(Race(options)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
