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
BACKENDS = ["tiles", "hashlife", "dense", "changes", "sparse-count", "sparse-set"]
GOLLY = ["QuickLife", "HashLife"]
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


def draw_case(rng: random.Random) -> Case:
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
    density = rng.choice([0.5, round(rng.uniform(0.01, 0.99), 2), round(rng.uniform(0.01, 0.1), 2)])
    # This keeps a case to a second or so, even if it grows at the speed of light.
    is_finite = ":" in rule and not re.search(r"[TP,]0\b", rule)
    most = min(100_000, 4e9 / (width * height + 5000)) if is_finite else 1000
    pattern = f"soup:{width}x{height},density={density},seed={rng.randrange(1000)}"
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
        self.binary, self.threads, self.file = binary, threads, str(folder / "start.rle")

    def ours(self, case: Case, backend: str, seconds: float | None) -> Outcome | None:
        flags = ["--backend", backend, "--threads", str(self.threads), "--json"]
        output = output_of([self.binary, *case.arguments(), *flags], seconds)
        if output is None:
            return None
        report = json.loads(output)
        return Outcome(report["seconds"], int(report["population"]), report["digest"])

    def golly(self, case: Case, algorithm: str, seconds: float) -> Outcome | None:
        start = Case(case.pattern, case.rule, 0)
        command = [self.binary, *start.arguments(), "--out", self.file]
        subprocess.run(command, check=True, capture_output=True)
        steps = ["-m", str(case.generations), "-i", str(case.generations)]
        output = output_of(["bgolly", "-a", algorithm, "-b", *steps, self.file], seconds)
        # Golly prints lines such as "0.25 1,000: 7,677", with the time, generation and population.
        rows = re.findall(r"^(\S+) [\d,]+: ([\d,]+)$", output or "", re.MULTILINE)
        if len(rows) < 2:
            return None
        return Outcome(float(rows[-1][0]) - float(rows[0][0]), int(rows[-1][1].replace(",", "")))

    def find_fault(self, case: Case) -> str | None:
        """Why the case is listed, if it is."""
        auto = self.ours(case, "auto", None)
        if auto is None:
            return "auto failed"
        # The limit is generous, so that a rival has time to load and most answers are compared.
        limit = auto.seconds + 0.25
        for rival in BACKENDS + GOLLY:
            for _ in range(TRIES):
                run = self.golly if rival in GOLLY else self.ours
                other = run(case, rival, limit)
                if other is None:
                    break
                if other.digest not in (None, auto.digest) or other.population != auto.population:
                    return f"{rival} has another answer"
                if auto.seconds <= FACTOR * other.seconds + ALLOWANCE:
                    break
                again = self.ours(case, "auto", None)
                auto.seconds = min(auto.seconds, again.seconds if again else math.inf)
            else:
                assert other is not None
                if auto.seconds > FACTOR * other.seconds + ALLOWANCE:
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
