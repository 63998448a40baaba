"""Drawing a counterexample, as text and for a notebook."""

from html import escape

import numpy as np

from ._convert import Array

REACH = 7
"""How many cells are shown on each side of the first difference."""
CELL_PIXELS = 12
DEAD, ALIVE, WRONG = "#e8e8e8", "#0072b2", "#d55e00"
TITLES = ["start", "expected", "actual"]


class Comparison:
    """Three arrays, cut down to a window around the first difference between the last two.

    A window that passes an edge goes on at the opposite one.
    """

    def __init__(self, caption: str, start: Array, expected: Array, actual: Array) -> None:
        first = [int(at) for at in np.unravel_index((expected != actual).argmax(), start.shape)]
        self._caption = f"{caption}; the first wrong cell is at the index {first}"
        self._indices = [
            np.arange(side)
            if side <= 2 * reach + 1
            else np.arange(at - reach, at + reach + 1) % side
            for at, side, reach in zip(
                first, start.shape, [1, REACH, REACH][-start.ndim :], strict=True
            )
        ]
        self._arrays = [array[np.ix_(*self._indices)] for array in (start, expected, actual)]

    def text(self) -> str:
        """Each line starts with the index of its row."""
        width = max(2 * len(self._indices[-1]) + 3, 11)
        lines = [self._caption, " " * 12 + "".join(title.ljust(width) for title in TITLES)]
        for row in np.ndindex(self._arrays[0].shape[:-1]):
            label = ", ".join(str(axis[at]) for axis, at in zip(self._indices, row, strict=False))
            cells = (" ".join(np.where(array[row], "O", ".")) for array in self._arrays)
            lines.append(f"{label:>10}  " + "".join(part.ljust(width) for part in cells))
        columns = self._indices[-1]
        lines.append(f"{'columns':>10}  {columns[0]} to {columns[-1]}")
        return "\n".join(line.rstrip() for line in lines)

    def html(self) -> str:
        """Wrong cells are outlined, and a black line marks an edge."""
        wrong = self._arrays[1] != self._arrays[2]
        pictures = [
            _planes(array, wrong & is_marked, self._indices)
            for array, is_marked in zip(self._arrays, [False, True, True], strict=True)
        ]
        return (
            f"<p>{escape(self._caption)}</p><table><tr><th>{'</th><th>'.join(TITLES)}</th></tr>"
            f"<tr><td>{'</td><td>'.join(pictures)}</td></tr></table>"
        )


def _planes(cells: Array, wrong: Array, indices: list[Array]) -> str:
    planes = (array.reshape(-1, *cells.shape[-2:]) for array in (cells, wrong))
    return "<br>".join(
        _svg(plane, marks, *indices[-2:]) for plane, marks in zip(*planes, strict=True)
    )


def _svg(cells: Array, wrong: Array, rows: Array, columns: Array) -> str:
    height, width = cells.shape
    parts = [
        f'<rect x="{x}.1" y="{y}.1" width=".8" height=".8" fill="{ALIVE if alive else DEAD}"'
        + (f' stroke="{WRONG}" stroke-width=".2"/>' if wrong[y, x] else "/>")
        for (y, x), alive in np.ndenumerate(cells)
    ]
    edges = [f"M0 {y + 1}h{width}" for y in np.flatnonzero(rows[1:] == 0)]
    edges += [f"M{x + 1} 0v{height}" for x in np.flatnonzero(columns[1:] == 0)]
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width * CELL_PIXELS}" '
        f'height="{height * CELL_PIXELS}">{"".join(parts)}'
        f'<path d="{"".join(edges)}" stroke="#000" stroke-width=".15"/></svg>'
    )
