"""Races the tuned backends against Golly and lifelib, and prints the ratios as Markdown.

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
from statistics import geometric_mean

import engines
from engines import Run, Work

SLOW_ROUNDS = 3
"""For work that takes seconds."""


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


def megabytes(run: Run) -> str:
    return f"{run.peak_bytes / 1e6:,.0f} MB"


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
    if len({run.population % engines.PRIME for run in runs}) > 1 or len(digests) > 1:
        sys.exit(f"the answers for {work} differ: {runs}")


class Race:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def tiles(self, work: Work, threads: int = 2) -> Run:
        return self.ours(work, "tiles", threads)

    def ours(self, work: Work, backend: str, threads: int = 2, memory: str = "8G") -> Run:
        simd = ["--simd", self.options.simd] if self.options.simd else []
        options = ["--backend", backend, "--threads", str(threads), "--memory", memory, *simd]
        return engines.lifebench(work, *options)

    def best(self, work: Work, *entrants: Callable[[Work], Run], rounds: int = 1000) -> list[Run]:
        """Each entrant's best run. They take turns, so that noise falls on all alike."""
        count = min(rounds, self.options.rounds)
        table = [[entrant(work) for entrant in entrants] for _ in range(count)]
        require_agreement(work, [run for runs in table for run in runs])
        return [min(runs, key=lambda run: run.seconds) for runs in zip(*table, strict=True)]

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

    def small_works(self) -> dict[str, Work]:
        breeder = self.options.golly_patterns / "Life" / "Breeders" / "breeder.lif"
        return {
            "1024² soup": Work("soup:1024x1024", 10_000),
            "acorn": Work("acorn", 5206),
            "Lidka": Work("lidka", 30_000),
            "Gosper gun": Work("gosper-gun", 100_000),
            "breeder": Work(str(breeder), 10_000),
        }

    def regular_works(self) -> dict[str, Work]:
        powers = {
            "metapixel-p216-gun": 17,
            "metacatacryst": 32,
            "unlimited-novelty": 17,
            "demonoid-c512-hashlife-friendly": 19,
        }
        folder = self.options.golly_patterns / "HashLife"
        return {
            f"{name}, 2^{power}": Work(str(next(folder.rglob(f"{name}.mc*"))), 2**power)
            for name, power in powers.items()
        }

    def patterns(self) -> Iterator[Row]:
        ratios = []
        for name, work in self.small_works().items():
            ours, lifelib = self.best(work, self.tiles, engines.lifelib)
            row = versus(f"{name}, {work.generations:,}", ours, "lifelib", lifelib, 1)
            ratios.append(row.ratio)
            yield row
        yield Row("geometric mean of those five", "", "lifelib", geometric_mean(ratios), 1.8)

    def rules(self) -> Iterator[Row]:
        for rule, target in (("B2/S2H", 15), ("B3/S2-i34q", 2)):
            work = Work("soup:1024x1024", 1000, rule)
            ours, golly = self.best(work, self.tiles, engines.quicklife)
            yield versus(f"1024² soup, 1,000, {rule}", ours, "QuickLife", golly, target)

    def reading(self) -> Iterator[Row]:
        work = Work("soup:4096x4096", 0)
        ours, golly = self.best(work, engines.lifebench_reading, engines.quicklife_reading)
        yield versus("reading a 4096² soup from RLE", ours, "Golly", golly, 2)

    def hashlife(self) -> Iterator[Row]:
        ratios = []
        for name, work in self.regular_works().items():
            ours, golly, lifelib = self.best(
                work,
                partial(self.ours, backend="hashlife"),
                engines.golly_hashlife,
                engines.lifelib_hashlife,
                rounds=SLOW_ROUNDS,
            )
            yield versus(name, ours, "Golly", golly, 2)
            yield versus(name, ours, "lifelib", lifelib, 1)
            ratios.append(lifelib.seconds / ours.seconds)
            saving = golly.peak_bytes / ours.peak_bytes
            yield Row("its peak memory", megabytes(ours), f"Golly, {megabytes(golly)}", saving, 0.8)
            if name.startswith("metacatacryst"):
                tight = self.ours(work, "hashlife", memory="100M")
                require_agreement(work, [tight, ours, golly])
                taken = f"{megabytes(tight)}, {milliseconds(tight)}"
                yield Row("under `--memory 100M`", taken, "130 MB", 130e6 / tight.peak_bytes, 1)
        yield Row("geometric mean of those four", "", "lifelib", geometric_mean(ratios), 1.5)

    def auto(self) -> Iterator[Row]:
        both = ["tiles", "hashlife"]
        works = [
            (f"{name}, {work.generations:,}", work, both)
            for name, work in self.small_works().items()
        ]
        for rule in ("B36/S23", "B2/S2H"):
            works.append((f"1024² soup, 1,000, {rule}", Work("soup:1024x1024", 1000, rule), both))
        works += [
            ("4096² soup, 1,000", Work("soup:4096x4096", 1000), both),
            ("4096² torus soup, 1,000", torus(4096, 1000), ["tiles"]),
            ("1024² soup, 10^9", Work("soup:1024x1024", 10**9), ["hashlife"]),
        ]
        works += [(name, work, ["hashlife"]) for name, work in self.regular_works().items()]
        for name, work, backends in works:
            entrants = [partial(self.ours, backend=backend) for backend in ["auto", *backends]]
            auto, *runs = self.best(work, *entrants, rounds=SLOW_ROUNDS)
            best, backend = min(zip(runs, backends, strict=True), key=lambda pair: pair[0].seconds)
            ratio = (1.5 * best.seconds + 0.02) / auto.seconds
            yield Row(name, milliseconds(auto), f"`{backend}`, {milliseconds(best)}", ratio, 1)


def machine(simd: str | None) -> str:
    text = Path("/proc/cpuinfo").read_text()
    field = partial(re.search, string=text, flags=re.MULTILINE)
    model = field(r"^model name\s*: (.*)$")
    family = field(r"^cpu family\s*: (.*)$")
    widest = next((name for name in ("avx512", "avx2") if name in text), "its widest vectors")
    name = f"{model[1]} (family {family[1]})" if model and family else platform.machine()
    return f"{name} with {simd or widest}"


def main() -> None:
    tiles = [Race.grids, Race.soup, Race.patterns, Race.rules, Race.reading]
    sections = {"tiles": tiles, "hashlife": [Race.hashlife], "auto": [Race.auto]}
    names = [group.__name__ for groups in sections.values() for group in groups]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--simd", help="the instruction set for lifebench; peers use the widest")
    parser.add_argument("--golly-patterns", type=Path, default="/usr/share/golly/Patterns")
    parser.add_argument("--yardstick", type=Path, help="its C source; the grids need it")
    options = parser.parse_args()
    chosen = set(options.only or names)
    if "grids" in chosen and options.yardstick is None:
        print("leaving out the grids: there is no --yardstick", file=sys.stderr)
        chosen.remove("grids")

    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=engines.ROOT, check=True)
    engines.SCRATCH.mkdir(exist_ok=True)
    print("# Life against its peers\n")
    print(f"Two threads of {machine(options.simd)}; best of {options.rounds} runs, or of")
    print(
        f"{min(SLOW_ROUNDS, options.rounds)} for `hashlife` and `auto`. A higher ratio is better."
    )
    print("`benches/peers/life.py` wrote this, by [this method](../docs/speed.md).")
    for backend, groups in sections.items():
        wanted = [group for group in groups if group.__name__ in chosen]
        if wanted:
            print(f"\n## `{backend}`\n\n| Work, generations | Ours | Against | Ratio | Target |")
            print("|---|--:|---|--:|---|")
        for row in (row for group in wanted for row in group(Race(options))):
            print(row, flush=True)


if __name__ == "__main__":
    main()
