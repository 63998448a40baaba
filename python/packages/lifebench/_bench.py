"""Ranking step functions beside the backends."""

import json
from collections.abc import Mapping, Sequence
from datetime import timedelta
from html import escape
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from _lifebench import native

from ._convert import cells, generation_count, pack, sides, whole_number
from ._engines import StepFunction, engine
from ._rows import Rows


class Ranking(Rows):
    """The result of `bench`: a row for each engine and number of threads, the fastest first.

    A row has `engine`, `threads`, `status`, the median `seconds` with the ends `low` and `high` of
    its 95% confidence interval, `ratio` to the fastest, `rate` in cell updates a second, and
    `reason`. A time counts only if `status` is "ok". A "wrong" row has no time.

    `agree` is false if an engine gave a wrong answer. `warnings` are reasons to doubt the times.
    """

    def __init__(self, text: str, results: str) -> None:
        report = json.loads(results)
        self._text, self._results = text, results
        self.agree: bool = report["agree"]
        self.warnings: list[str] = report["warnings"]
        fastest = report["results"][0]["median"]
        super().__init__(
            {
                "engine": row["engine"],
                "threads": row["threads"],
                "status": row["status"],
                "seconds": row["median"],
                "low": row["interval"] and row["interval"][0],
                "high": row["interval"] and row["interval"][1],
                "ratio": row["median"] and row["median"] / fastest,
                "rate": row["rate"],
                "reason": row["reason"],
            }
            for row in report["results"]
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the results as the JSON that `lifebench report` and `lifebench compare` read."""
        Path(path).write_text(self._results, encoding="utf-8")

    def __repr__(self) -> str:
        return "\n".join([self._text, *(f"warning: {text}" for text in self.warnings)])

    def _repr_html_(self) -> str:
        return super()._repr_html_() + "".join(f"<p>{escape(text)}</p>" for text in self.warnings)


def bench(
    functions: Mapping[str, StepFunction],
    *,
    grid: str | None = None,
    rule: str = "B3/S23",
    shape: Sequence[int] | None = None,
    array: ArrayLike | None = None,
    generations: int = 100,
    density: float = 0.5,
    seed: int = 0,
    dtype: DTypeLike = np.uint8,
    backends: Sequence[str] | None = None,
    runs: int | None = None,
    time_limit: float = 10.0,
) -> Ranking:
    """Time `functions` beside the backends, and count only the times whose answer is confirmed.

    `functions` maps names to functions such as `check` takes. Each steps the same start for
    `generations`. That is `array`, or else a random soup of `shape`, `density` and `seed`. The
    default shape is (256, 256), or (32, 32, 32) under a 3D rule. Only the stepping is timed.

    `backends` are by default all that can do the work. Each engine is timed `runs` times, or by
    default from 3 to 15 times. One whose run takes over `time_limit` seconds is cut off.
    """
    if not isinstance(functions, Mapping):
        raise TypeError('functions must be a dict with a name for each, such as {"mine": my_step}')
    if not functions and backends is not None and not backends:
        raise ValueError("there is no function and no backend to time")
    if array is not None and shape is not None:
        raise ValueError("give either shape or array, not both")
    if not 0 < time_limit < 1e9:
        raise ValueError("time_limit must be above 0 and below 1e9 seconds")
    own_shape, packed = (None, None) if array is None else pack(cells(array, "the array"))
    work = {
        "shape": own_shape if shape is None else sides(shape, "shape"),
        "cells": packed,
        "density": density,
        "seed": whole_number(seed, "seed"),
        "rule": rule,
        "grid": grid,
        "generations": generation_count(generations),
    }
    text, results = native.bench(
        [engine(name, function, dtype) for name, function in functions.items()],
        None if backends is None else [backends] if isinstance(backends, str) else list(backends),
        work,
        None if runs is None else whole_number(runs, "runs", least=1, bits=32),
        timedelta(seconds=time_limit),
    )
    return Ranking(text, results)
