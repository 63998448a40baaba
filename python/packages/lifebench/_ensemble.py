"""Sweeps and the census."""

from collections.abc import Iterable, Sequence
from numbers import Real
from os import PathLike
from typing import Any

from _lifebench import native

from ._convert import sides, whole_number
from ._rows import Rows


class Sweep(Rows):
    """The result of `sweep`: a row for each run. A notebook shows its plot and its means.

    A row has `rule`, `size`, `density`, `seed`, `settled`, `lifespan`, `period`, and the final
    `generation`, `population` and `digest`. A run that did not settle has no lifespan or period.

    `means` has a row for each rule and density, with `final_density` and `lifespan`. Their columns
    that end in `_margin` are half the width of the 95% confidence interval. `svg` is the plot.
    """

    def __init__(self, runs: list[dict[str, Any]], means: list[dict[str, Any]], svg: str) -> None:
        super().__init__(runs)
        for run in runs:
            run["population"] = int(run["population"])
        self.means = Rows(means)
        self.svg = svg

    def _repr_html_(self) -> str:
        return self.svg + self.means._repr_html_()


class Census(Rows):
    """The result of `census`: a row for each kind of object, the commonest first.

    A row has `apgcode`, any common `name`, `count`, `frequency` and the `seed` of the first soup
    that has the object. A notebook shows a picture of each.
    """

    def __init__(self, objects: list[dict[str, Any]], html: str) -> None:
        super().__init__(objects)
        self._html = html

    def _repr_html_(self) -> str:
        return self._html


def sweep(
    rule: str | Iterable[str],
    densities: float | Iterable[float] = 0.5,
    seeds: int | Iterable[int] = 100,
    *,
    generations: int | None = None,
    shape: Sequence[int] | None = None,
    out: str | PathLike[str] | None = None,
) -> Sweep:
    """Run a random soup for each combination of a rule, a density and a seed, until it repeats.

    A rule names its grid, as "B3/S23:T256,256" does. `seeds=n` means `range(n)`. `generations`
    ends every run at that generation, and an infinite grid needs it. The soups fill the grid,
    unless they are given a `shape`.

    `out` is a CSV file that gets the rows as they come. The same call resumes from it.

    >>> runs = sweep("B3/S23:T32,32", [0.25, 0.5], range(10))
    >>> len(runs), len(runs.means)
    (20, 2)
    """
    found = native.sweep(
        [rule] if isinstance(rule, str) else list(rule),
        [_density(it) for it in (densities if isinstance(densities, Iterable) else [densities])],
        _ranges(seeds, "seeds"),
        None if generations is None else whole_number(generations, "generations"),
        None if shape is None else "x".join(map(str, reversed(sides(shape, "shape")))),
        out,
    )
    return Sweep(*found)


def census(
    root: str,
    soups: int | Iterable[int],
    *,
    symmetry: str = "C1",
    out: str | PathLike[str] | None = None,
) -> Census:
    """Run apgsearch's soups of B3/S23, and count the objects that they leave.

    The seed of a soup is `root` followed by its number. `soups=n` means the numbers `range(n)`.
    `out` is a CSV file that the counts are saved in as they grow. The same call resumes from it.

    >>> census("demo", 100)[0]["name"]
    'block'
    """
    return Census(*native.census(root, _ranges(soups, "soups"), symmetry, out))


def _density(density: object) -> float:
    if not isinstance(density, Real):
        raise TypeError(f"a density must be a number, not {type(density).__name__}")
    # `np.arange(0.1, 0.4, 0.1)` ends in 0.30000000000000004, which is meant as 0.3.
    return float(f"{float(density):.15g}")


def _ranges(numbers: int | Iterable[int], name: str) -> list[tuple[int, int]]:
    """Return the first and the last number of each stretch."""
    if not isinstance(numbers, Iterable):
        numbers = range(whole_number(numbers, name))
    if isinstance(numbers, range) and numbers and numbers.step == 1:
        return [(whole_number(numbers[0], name), whole_number(numbers[-1], name))]
    return [(number, number) for number in sorted(whole_number(it, name) for it in numbers)]
