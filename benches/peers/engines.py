"""Runs one piece of work on lifebench or on a peer, and reports its time and its answer."""

import hashlib
import importlib.util
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = ROOT / "target" / "peers"
LIFEBENCH = ROOT / "target" / "release" / "lifebench"
PRIME = 1_000_000_007


@dataclass(frozen=True)
class Work:
    pattern: str
    generations: int
    rule: str = "B3/S23"

    def arguments(self) -> list[str]:
        return [self.pattern, "--rule", self.rule, "--gens", str(self.generations)]

    def scratch_file(self, suffix: str) -> Path:
        return SCRATCH / (hashlib.sha256(repr(self).encode()).hexdigest()[:16] + suffix)


@dataclass(frozen=True)
class Run:
    seconds: float
    population: int
    digest: str | None = None
    peak_bytes: int = 0


def output_of(*command: str | Path) -> tuple[str, float, int]:
    """A command's standard output, how long the process took, and its peak memory in bytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert process.stdout is not None
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return output, seconds, usage.ru_maxrss * 1024


@cache
def as_file(work: Work, suffix: str) -> Path:
    path = work.scratch_file(suffix)
    output_of(LIFEBENCH, "run", work.pattern, "--rule", work.rule, "--out", path)
    return path


def lifebench(work: Work, *options: str) -> Run:
    output, _, peak = output_of(LIFEBENCH, "run", *work.arguments(), "--json", *options)
    result = json.loads(output)
    return Run(result["seconds"], int(result["population"]), result["digest"], peak)


def dense(work: Work) -> Run:
    """The answer of the plainest backend. It takes minutes on large grids, so it is kept."""
    path = work.scratch_file(".json")
    if not path.exists():
        print(f"confirming {work} on dense", file=sys.stderr)
        path.write_text(json.dumps(vars(lifebench(work, "--backend", "dense"))))
    return Run(**json.loads(path.read_text()))


def lifebench_reading(work: Work) -> Run:
    """Timed as a whole process, as Golly is, so this includes the population and the digest."""
    output, seconds, _ = output_of(LIFEBENCH, "run", as_file(work, ".rle"), "--json")
    return Run(seconds, int(json.loads(output)["population"]))


def bgolly(path: Path, generations: int, *options: str) -> Run:
    steps = ["-m", str(generations), "-i", str(max(generations, 1))]
    output, seconds, peak = output_of("bgolly", *options, *steps, path)
    population = re.findall(r"^[\d,]+: ([\d,]+)$", output, re.MULTILINE)[-1]
    return Run(seconds, int(population.replace(",", "")), peak_bytes=peak)


def bgolly_stepping(path: Path, generations: int, *options: str) -> Run:
    whole = bgolly(path, generations, *options)
    return replace(whole, seconds=whole.seconds - bgolly(path, 0, *options).seconds)


def quicklife_reading(work: Work) -> Run:
    return bgolly(as_file(work, ".rle"), 0, "-a", "QuickLife")


def quicklife(work: Work) -> Run:
    return bgolly_stepping(as_file(work, ".rle"), work.generations, "-a", "QuickLife")


def golly_hashlife(work: Work) -> Run:
    return bgolly_stepping(Path(work.pattern), work.generations, "-a", "HashLife", "-M", "4000")


@cache
def lifelib_driver(name: str) -> Path:
    package = importlib.util.find_spec("lifelib")
    if package is None or package.origin is None:
        sys.exit("lifelib is missing: pip install python-lifelib==2.5.6")
    output_of(sys.executable, "-c", "import lifelib; lifelib.set_rules('b3s23')")
    source, driver = Path(__file__).with_name(f"{name}.cpp"), SCRATCH / name
    headers = Path(package.origin).parent
    output_of("g++", "-std=c++11", "-O3", "-march=native", "-I", headers, source, "-o", driver)
    return driver


def run_driver(name: str, path: Path, number: int) -> Run:
    output, _, peak = output_of(lifelib_driver(name), path, str(number))
    seconds, population = output.split()[-2:]
    return Run(float(seconds), int(population), peak_bytes=peak)


def lifelib(work: Work) -> Run:
    return run_driver("lifelib_tiles", as_file(work, ".rle"), work.generations)


def lifelib_hashlife(work: Work) -> Run:
    """The generations are a power of two, and the population comes back modulo `PRIME`."""
    return run_driver("lifelib_hash", as_file(work, ".mc"), work.generations.bit_length() - 1)


@cache
def compiled(source: Path) -> Path:
    program = SCRATCH / source.stem
    output_of("cc", "-O3", "-march=native", source, "-o", program)
    return program


def yardstick(source: Path) -> float:
    """Cell updates a second."""
    return float(output_of(compiled(source))[0])
