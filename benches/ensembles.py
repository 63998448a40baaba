"""Measures sweeps and the census, and prints the tables of results/ensembles.md.

It needs `cargo build --release`, and the two programs that lifebench is compared with. Both must
have been compiled for the instruction set that is named.
"""

import argparse
import json
import re
import statistics
import subprocess
from pathlib import Path
from typing import Any

LIFEBENCH = str(Path(__file__).resolve().parents[1] / "target" / "release" / "lifebench")
ROUNDS = 5
SOUPS = 100_000


def lifebench(line: str, simd: str, threads: int) -> dict[str, Any]:
    command = [LIFEBENCH, *line.split(), "--simd", simd, "--threads", str(threads), "--json"]
    report: dict[str, Any] = json.loads(subprocess.run(command, capture_output=True).stdout)
    return report


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def sweeps(yardstick: str, simd: str) -> None:
    print("| Torus | Densities | Cell updates a second | Of the yardstick | Two threads over one |")
    print("|---|---|--:|--:|--:|")
    for side in 64, 75, 100, 128, 256, 512:
        for densities, count in ("0.5", 1), ("0.05..0.95:0.05", 19):
            # This makes each sweep last about half a second.
            seeds = max(int(4e9 / side**2.8 / count), 10)
            line = f"sweep --rule B3/S23:T{side},{side} --densities {densities} --seeds 1..{seeds}"
            rounds = []
            for _ in range(ROUNDS):
                best = float(subprocess.check_output(yardstick).split()[0])
                reports = [lifebench(line, simd, threads) for threads in (1, 2)]
                assert not any(report["checked"]["mismatch"] for report in reports)
                one, two = (report["cell_updates"] / report["seconds"] for report in reports)
                rounds.append([one, one / best, two / one])
            rate, share, gain = medians(rounds)
            print(f"| {side}² | {densities} | {rate:.2e} | {share:.2f} | {gain:.2f} |")


def census(peer: str, simd: str) -> None:
    print("| Root | Soups a second | lifelib | Times faster | Two threads over one |")
    print("|---|--:|--:|--:|--:|")
    for root in "k_lifebenchCup", "demo", "third":
        rounds = []
        for _ in range(ROUNDS):
            log = subprocess.run([peer, "totals", root, str(SOUPS)], capture_output=True, text=True)
            theirs = float(re.findall(r"cpu_seconds=(\S+)", log.stderr)[0])
            line = f"census --root {root} --soups {SOUPS}"
            reports = [lifebench(line, simd, threads) for threads in (1, 2)]
            assert not any(report["mismatch"] for report in reports)
            one, two = (report["seconds"] for report in reports)
            rounds.append([SOUPS / one, SOUPS / theirs, theirs / one, one / two])
        ours, theirs, lead, gain = medians(rounds)
        print(f"| `{root}` | {ours:,.0f} | {theirs:,.0f} | {lead:.2f} | {gain:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simd", help="the instruction set, such as avx2")
    parser.add_argument("--yardstick", help="a program that prints cell updates a second")
    parser.add_argument("--peer", help="a census that is run as PEER totals ROOT SOUPS")
    arguments = parser.parse_args()
    if arguments.yardstick:
        sweeps(arguments.yardstick, arguments.simd)
    if arguments.peer:
        census(arguments.peer, arguments.simd)


if __name__ == "__main__":
    main()
