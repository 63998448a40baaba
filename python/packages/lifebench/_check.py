"""Checking a step function against the backends."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import DTypeLike

from _lifebench import native

from ._convert import Array, as_dtype, sides, unpack, whole_number
from ._engines import StepFunction, engine
from ._pictures import Comparison


@dataclass(frozen=True, repr=False, eq=False)
class Counterexample:
    """A start with few live cells, from which a function goes wrong. A notebook draws it.

    After `generations` steps from `start` the function gives `actual`, and `expected` is right.
    `rule` has the grid, as in "B3/S23:T8,5".
    """

    start: Array
    generations: int
    expected: Array
    actual: Array
    rule: str

    def _comparison(self) -> Comparison:
        steps = "1 generation" if self.generations == 1 else f"{self.generations} generations"
        caption = f"{steps} of {self.rule}, on an array of shape {self.start.shape}"
        return Comparison(caption, self.start, self.expected, self.actual)

    def __repr__(self) -> str:
        return self._comparison().text()

    def _repr_html_(self) -> str:
        return self._comparison().html()


@dataclass(frozen=True, repr=False, eq=False)
class CheckReport:
    """The result of `check`. It is true if it has `passed`, and prints what the cases covered.

    `cases` is the number that the function got right. `counterexample` is None unless it got one
    wrong.
    """

    passed: bool
    cases: int
    counterexample: Counterexample | None
    _text: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.counterexample is None:
            return self._text
        return f"wrong, after passing {self.cases} cases\n{self.counterexample}"

    def _repr_html_(self) -> str:
        if self.counterexample is None:
            return f"<pre>{escape(self._text)}</pre>"
        verdict = f"<p><b>Wrong</b>, after passing {self.cases} cases.</p>"
        return verdict + self.counterexample._repr_html_()


def check(
    function: StepFunction,
    *,
    grid: str | None = None,
    rule: str = "B3/S23",
    shape: Sequence[int] | None = None,
    sizes: range | None = None,
    dtype: DTypeLike = np.uint8,
    cases: int = 100,
    seed: int = 0,
) -> CheckReport:
    """Compare `function` with two of the backends on random cases, and shrink any that it fails.

    `function(array)` returns the next generation of an array of `dtype`, and may change the array.
    `grid` and `rule` are as in `step`. Any exception that it raises ends the check and comes out.

    The arrays are from 1 to 70,000 cells along an axis, with the sizes at which engines go wrong.
    If the function takes only some, give its one `shape`, or the `sizes` that its width and height
    may have, such as `range(3, 100)` or `range(64, 1025, 64)`. That also helps a function
    that loops in Python, which otherwise takes minutes.

    >>> check(lambda array: array, grid="torus").passed
    False
    """
    name = f"{getattr(function, '__name__', 'function')}()"
    found = native.check(
        engine(name, function, dtype),
        rule,
        grid,
        _allowed(shape, sizes),
        whole_number(cases, "cases", least=1),
        whole_number(seed, "seed"),
    )
    counterexample = None
    if case := found["counterexample"]:
        start, expected, actual = (
            as_dtype(unpack(case[part]), np.dtype(dtype))
            for part in ("start", "expected", "actual")
        )
        generations = int(case["generations"])
        counterexample = Counterexample(start, generations, expected, actual, case["rule"])
    return CheckReport(found["passed"], found["cases"], counterexample, found["text"])


def _allowed(shape: Sequence[int] | None, sizes: range | None) -> list[int] | range:
    if sizes is None:
        return range(1, 2**61) if shape is None else sides(shape, "shape")
    if shape is not None:
        raise ValueError("give either shape or sizes, not both")
    if not isinstance(sizes, range):
        raise TypeError(f"sizes must be a range, not {type(sizes).__name__}")
    if not 0 < sizes.start < sizes.stop <= 2**61 or sizes.step < 1 or sizes.start % sizes.step:
        raise ValueError("sizes must rise from at least 1, and start at a multiple of their step")
    return sizes
