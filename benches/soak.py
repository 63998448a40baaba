"""Measures a soak's speed, memory and recovery, and prints the tables of results/soak.md.

It needs Linux, Open MPI, Golly's patterns, `cargo build --release --features mpi`, 3 GB of memory
and 7 GB of disk.
"""

import argparse
import csv
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIFEBENCH = str(Path(__file__).resolve().parents[1] / "target" / "release" / "lifebench")
GOLLY = "/usr/share/golly/Patterns/HashLife"
MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl tcp,self"
    " --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo"
).split()


@dataclass(frozen=True)
class Run:
    report: dict[str, Any]
    wall: float
    peak_bytes: int  # of its largest process


def torus(*sides: int, rule: str = "B3/S23") -> str:
    return f"soup:{'x'.join(map(str, sides))} --rule {rule}:T{','.join(map(str, sides))}"


def start(line: str, ranks: int = 0) -> "subprocess.Popen[bytes]":
    launcher = [*MPIRUN, "-n", str(ranks)] if ranks else []
    command = [*launcher, LIFEBENCH, *line.split(), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def finish(process: "subprocess.Popen[bytes]", began: float, status: int = 0) -> Run:
    assert process.stdout is not None
    output = process.stdout.read()
    _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        sys.exit(f"{process.args!r} did not exit with {status}")
    return Run(json.loads(output), time.perf_counter() - began, usage.ru_maxrss * 1024)


def run(line: str, ranks: int = 0) -> Run:
    began = time.perf_counter()
    return finish(start(line, ranks), began)


def fresh_soak(line: str, ranks: int = 0) -> Run:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        return run(f"soak {line} --dir {folder}", ranks)


def require_same(*runs: Run) -> None:
    if len({(it.report["generation"], it.report["digest"]) for it in runs}) != 1:
        sys.exit(f"the results differ: {runs}")


def compare(name: str, ours: Callable[[], Run], against: Callable[[], Run]) -> None:
    rounds = [(ours(), against()) for _ in range(3)]
    require_same(*(it for pair in rounds for it in pair))
    wall = [min(pair[side].wall for pair in rounds) for side in (0, 1)]
    alone = [min(pair[side].report["seconds"] for pair in rounds) for side in (0, 1)]
    ratio = wall[1] / wall[0]
    times = f"{wall[0]:.3f} s | {wall[1]:.3f} s"
    print(f"| {name} | {times} | {ratio:.2f} | {alone[1] / alone[0]:.2f} |", flush=True)


def against_run(name: str, work: str) -> None:
    compare(name, lambda: fresh_soak(work), lambda: run(f"run {work}"))


def rate() -> None:
    print("| Work, generations | `soak` | `run` | Ratio | Stepping alone |")
    print("|---|--:|--:|--:|--:|")
    against_run("16384² torus, 5,000", f"{torus(16384, 16384)} --gens 5000")
    against_run("4096² torus, 25,000", f"{torus(4096, 4096)} --gens 25000")
    against_run("256³ torus, 2,000", f"{torus(256, 256, 256, rule='3D4..7/6..8')} --gens 2000")
    against_run("8192² soup on the plane, 4,000", "soup:8192x8192 --gens 4000")
    against_run("1024² soup on the plane, 10^9", "soup:1024x1024 --gens 1e9")
    against_run("4096² soup on the plane, 10^9", "soup:4096x4096 --gens 1e9")
    against_run("metacatacryst, 2^34", f"{GOLLY}/metacatacryst.mc --gens 2^34")
    against_run("metapixel-p216-gun, 2^20", f"{GOLLY}/metapixel-p216-gun.mc.gz --gens 2^20")


def stable() -> None:
    print("| Work, generations | `--until-stable` | `--gens` | Ratio | Stepping alone |")
    print("|---|--:|--:|--:|--:|")
    for side in (512, 2048):
        against_stepping(f"{side}² torus", f"run {torus(side, side)} --threads 1")


def against_stepping(name: str, line: str) -> None:
    generations = int(run(f"{line} --until-stable").report["generation"])
    compare(
        f"{name}, {generations:,}",
        lambda: run(f"{line} --until-stable"),
        lambda: run(f"{line} --gens {generations}"),
    )


def ranks() -> None:
    print("| Work, generations | 2 ranks | 2 threads | Ratio | Stepping alone |")
    print("|---|--:|--:|--:|--:|")
    work = f"{torus(16384, 16384)} --gens 4000"
    compare(
        "16384² torus, 4,000",
        lambda: fresh_soak(f"{work} --threads 1", 2),
        lambda: fresh_soak(f"{work} --threads 2"),
    )


def memory() -> None:
    side = 131072
    print("| Step | Peak memory | Bits a cell | Time |\n|---|--:|--:|--:|")

    def row(name: str, it: Run) -> Run:
        bits = 8 * it.peak_bytes / side**2
        print(
            f"| {name} | {it.peak_bytes / 1e9:.2f} GB | {bits:.2f} | {it.wall:.1f} s |", flush=True
        )
        return it

    with tempfile.TemporaryDirectory(dir=".") as folder:
        soak = f"soak --dir {folder}"
        row("start, 50 generations, two checkpoints", run(f"{soak} {torus(side, side)} --gens 50"))
        row("resume on 4 ranks, to 100; the largest rank", run(f"{soak} --gens 100 --threads 1", 4))
        process = start(f"{soak} --gens 1e9 --every 128")
        while "\n128," not in Path(folder, "history.csv").read_text():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        last = row("resume; from SIGINT to exit 130", finish(process, time.perf_counter(), 130))
        size = max(path.stat().st_size for path in Path(folder).iterdir())
    require_same(last, run(f"run {torus(side, side)} --gens {last.report['generation']}"))
    print(f"\nA checkpoint is {size / 1e9:.2f} GB, or {8 * size / side**2:.3f} bits a cell.")


def kills() -> None:
    work, rng, in_mid_checkpoint = f"{torus(8192, 8192)} --every 100", random.Random(0), 0
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for _ in range(50):
            process = start(f"soak {work} --dir {folder} --checkpoint-every 50ms")
            time.sleep(rng.uniform(0, 0.8))
            process.kill()
            process.wait()
            parts = Path(folder).glob("*.0.cells")
            heads = (Path(str(part).replace(".0.cells", ".head")) for part in parts)
            in_mid_checkpoint += not all(head.exists() for head in heads)
        goal = int(run(f"run {folder}").report["generation"]) + 1000
        finished = run(f"soak --dir {folder} --gens {goal}")
        require_same(finished, run(f"run {work} --gens {goal} --history {folder}/plain.csv"))
        ours, plain = (
            [row[:9] for row in csv.reader(Path(folder, name).read_text().splitlines())]
            for name in ("history.csv", "plain.csv")
        )
    if ours != plain:
        sys.exit("the histories differ")
    print(f"Of 50 kills, {in_mid_checkpoint} left a checkpoint unfinished. At generation {goal:,}")
    print(f"the digest and all {len(ours) - 1} rows of the history were those of an unbroken run.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, stable, ranks, memory, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
