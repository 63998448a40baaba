"""Looks for cliffs: random Life runs on which `auto` is much slower than it could be.

A case is listed if `auto` takes over twice as long as another backend or Golly, plus 5 ms, in each
of three tries. The exit status is 1 if any case is listed, or if two answers differ.
"""

import argparse
import json
import math
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FACTOR, ALLOWANCE, TRIES = 2.0, 0.005, 3
GOLLY = ["QuickLife", "HashLife"]
# Those that share no code with `auto` come first, to confirm its answer.
RIVALS = [*GOLLY, "dense", "changes", "sparse-count", "sparse-set", "hashlife", "tiles"]
NAMED_RULES = ["B36/S23", "B3678/S34678", "B2/S", "B3/S012345678", "B35678/S5678", "B3/S2-i34q"]
# The letters of isotropic rules, for 1 to 7 neighbours.
LETTERS = ["ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce"]


@dataclass
class Case:
    pattern: str
    rule: str
    generations: int

    def arguments(self) -> list[str]:
        return ["run", self.pattern, "--rule", self.rule, "--gens", str(self.generations)]


@dataclass
class Outcome:
    seconds: float
    population: int
    # Golly gives none.
    digest: str | None = None

    def keep_faster(self, again: "Outcome | None") -> None:
        self.seconds = min(self.seconds, again.seconds if again else math.inf)


def is_cliff(auto: Outcome, other: Outcome) -> bool:
    return auto.seconds > FACTOR * other.seconds + ALLOWANCE


def log_uniform(rng: random.Random, low: float, high: float) -> int:
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))


def draw_counts(rng: random.Random, counts: range, share: float) -> str:
    return "".join(str(count) for count in counts if rng.random() < share)


def draw_shapes(rng: random.Random, counts: range, share: float) -> str:
    chosen = ((n, "".join(it for it in LETTERS[n - 1] if rng.random() < share)) for n in counts)
    return "".join(f"{count}{letters}" for count, letters in chosen if letters)


def draw_flat_rule(rng: random.Random) -> str:
    kind, share = rng.random(), rng.uniform(0.1, 0.6)
    if kind < 0.35:
        return "B3/S23"
    if kind < 0.5:
        return rng.choice(NAMED_RULES)
    if kind < 0.7:
        return f"B{draw_shapes(rng, range(2, 8), share)}/S{draw_shapes(rng, range(1, 8), share)}"
    most, suffix = rng.choice([(8, ""), (8, ""), (6, "H"), (4, "V")])
    births = draw_counts(rng, range(rng.choice([0, 1, 2, 3, 3]), most + 1), share)
    return f"B{births}/S{draw_counts(rng, range(most + 1), share)}{suffix}"


def draw_density(rng: random.Random) -> float:
    return rng.choice([0.5, round(rng.uniform(0.01, 0.99), 2), round(rng.uniform(0.01, 0.1), 2)])


def draw_solid_case(rng: random.Random) -> Case:
    sides = [str(log_uniform(rng, 3, 200)) for _ in range(3)]
    rule = rng.choice(["3D4,5/5", "3D5..7/6", "3D4..7/6..8", "3D0..6/1,3F"])
    rule += rng.choice([f":T{','.join(sides)}", f":P{','.join(sides)}", ""])
    pattern = f"soup:{'x'.join(sides)},density={draw_density(rng)},seed={rng.randrange(1000)}"
    return Case(pattern, rule, log_uniform(rng, 10, 1000 if ":" in rule else 100))


def draw_case(rng: random.Random) -> Case:
    if rng.random() < 0.08:
        return draw_solid_case(rng)
    width, height = log_uniform(rng, 3, 4000), log_uniform(rng, 3, 4000)
    if rng.random() < 0.5:
        height = width
    shift = rng.randrange(1, width)
    grids = [f":T{width},{height}", f":P{width},{height}", ""] * 3
    grids += [f":K{width}*,{height}", f":K{width},{height}*", f":C{width},{height}"]
    grids += [f":T{width}+{shift},{height}", f":S{max(width, height)}"]
    grids += [f":T0,{height}", f":P{width},0"]
    rule = draw_flat_rule(rng) + rng.choice(grids)
    # Some soups fill the grid, and some are a patch in it.
    if rng.random() < 0.3:
        width, height = log_uniform(rng, 3, width), log_uniform(rng, 3, height)
    # This keeps a case to a second or so. An unknown rule may grow at the speed of light.
    is_finite = ":" in rule and not re.search(r"[TP,]0\b", rule)
    stays_small = is_finite or rule.startswith(("B3/S23:", "B3/S2-i34q")) or rule == "B3/S23"
    most = min(100_000, 2e10 / (width * height)) if stays_small else 1000
    pattern = f"soup:{width}x{height},density={draw_density(rng)},seed={rng.randrange(1000)}"
    return Case(pattern, rule, log_uniform(rng, 10, max(most, 100)))


def output_of(command: list[str], seconds: float | None) -> str | None:
    """What the command prints, or None if it declines the work or runs out of time."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return None
    return done.stdout if done.returncode == 0 else None


class Runner:
    def __init__(self, binary: str, threads: int, folder: Path) -> None:
        self.binary, self.threads, self.folder = binary, threads, folder

    def ours(self, case: Case, backend: str, seconds: float | None) -> Outcome | None:
        flags = ["--backend", backend, "--threads", str(self.threads), "--json"]
        output = output_of([self.binary, *case.arguments(), *flags], seconds)
        if output is None:
            return None
        report = json.loads(output)
        return Outcome(report["seconds"], int(report["population"]), report["digest"])

    def golly(self, case: Case, algorithm: str, seconds: float) -> Outcome | None:
        start, end = str(self.folder / "start.rle"), str(self.folder / "end.rle")
        unstepped = Case(case.pattern, case.rule, 0).arguments()
        output_of([self.binary, *unstepped, "--out", start], None)
        steps = ["-m", str(case.generations)]
        steps += ["-i", str(case.generations)] if algorithm == "QuickLife" else []
        output = output_of(
            ["bgolly", "-a", algorithm, "-q", "-b", *steps, "-o", end, start], seconds
        )
        # Golly prints the time and the generation, before its first step and after each.
        times = re.findall(r"^(\S+) [\d,]+$", output or "", re.MULTILINE)
        if len(times) < 2:
            return None
        # A grid's file has no position, so it is read as if it were on the plane.
        report = output_of([self.binary, "run", end, "--rule", "B3/S23", "--json"], None)
        population = int(json.loads(report)["population"]) if report else -1
        return Outcome(float(times[-1]) - float(times[0]), population)

    def run(self, case: Case, engine: str, seconds: float) -> Outcome | None:
        if engine not in GOLLY:
            return self.ours(case, engine, seconds)
        return None if case.rule.startswith("3D") else self.golly(case, engine, seconds)

    def find_fault(self, case: Case) -> str | None:
        """Why the case is listed, if it is."""
        auto = self.ours(case, "auto", None)
        if auto is None:
            return "auto failed"
        for rival in RIVALS:
            # The limit leaves a rival time to load, and often to confirm the answer.
            other = self.run(case, rival, auto.seconds / FACTOR + 0.25)
            if other is None:
                continue
            if other.digest not in (None, auto.digest) or other.population != auto.population:
                return f"{rival} has another answer"
            if auto.seconds <= ALLOWANCE:
                return None
            for _ in range(TRIES - 1):
                if is_cliff(auto, other):
                    auto.keep_faster(self.ours(case, "auto", None))
            if is_cliff(auto, other):
                return f"auto {auto.seconds * 1e3:.1f} ms, {rival} {other.seconds * 1e3:.1f} ms"
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/lifebench")
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first case")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if shutil.which("bgolly") is None:
        parser.error("Golly's bgolly is not on the PATH")

    listed = 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(args.binary, args.threads, Path(folder))
        for seed in range(args.seed, args.seed + args.cases):
            case = draw_case(random.Random(seed))
            if fault := runner.find_fault(case):
                listed += 1
                command = shlex.join(["lifebench", *case.arguments()])
                print(f"seed {seed}: {fault}: {command}", flush=True)
    print(f"{listed} of {args.cases} cases listed")
    sys.exit(1 if listed else 0)


if __name__ == "__main__":
    main()
