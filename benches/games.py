"""Measures the speed of both games with a release build, and prints results/games.md's table."""

import argparse
import json
import statistics
import subprocess
from typing import Any

Report = dict[str, Any]


def report(binary: str, *arguments: str) -> Report:
    """Runs the command. A failed --verify is an error."""
    done = subprocess.run([binary, *arguments, "--json"], check=True, stdout=subprocess.PIPE)
    fields: Report = json.loads(done.stdout)
    return fields


def timings(binary: str, arguments: list[str], rounds: int) -> dict[int, list[Report]]:
    """Alternates runs on one and two threads, checks each digest, and groups them by threads."""
    digest = report(binary, *arguments, "--verify")["digest"]
    reports: dict[int, list[Report]] = {1: [], 2: []}
    for _ in range(rounds):
        for threads, runs in reports.items():
            runs.append(report(binary, *arguments, "--threads", str(threads)))
            if runs[-1]["digest"] != digest:
                raise SystemExit(f"{arguments[0]} has another outcome on {threads} threads")
    return reports


def print_row(work: str, other: str, pairs: list[tuple[float, float]]) -> None:
    """Prints the medians of two series of seconds, and the median and range of their ratios."""
    first, second = (statistics.median(series) * 1000 for series in zip(*pairs, strict=True))
    ratios = [a / b for a, b in pairs]
    ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    print(f"| {work} | {first:.2f} ms | {other}, {second:.2f} ms | {ratio} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("berlin", help="Moving AI's Berlin_0_1024.map")
    parser.add_argument("--binary", default="target/release/lifebench")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    print("| Work | Time | Against | Ratio |\n|---|--:|---|--:|")

    turns = 100
    agents = ["--humans", "100000", "--zombies", "10000", "--turns", str(turns)]
    pursuits = timings(args.binary, ["zombies", args.berlin, *agents], args.rounds)
    for threads, name in [(2, "two threads"), (1, "one thread")]:
        pairs = [
            (run["seconds"] / turns, run["field_seconds"] / turns) for run in pursuits[threads]
        ]
        print_row(f"a turn in Berlin, {name}", "its two fields", pairs)

    games = ["rail", "--players", "tickets,tickets", "--games", "20000"]
    alone, together = timings(args.binary, games, args.rounds).values()
    pairs = [(one["seconds"], two["seconds"]) for one, two in zip(alone, together, strict=True)]
    print_row("20,000 rail games, one thread", "two threads", pairs)


if __name__ == "__main__":
    main()
