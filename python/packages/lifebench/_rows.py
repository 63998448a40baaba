"""Results as rows."""

from collections.abc import Iterable
from html import escape
from typing import Any

MOST_SHOWN = 60


class Rows(list[dict[str, Any]]):
    """A list of dicts with the same keys. `pandas.DataFrame(rows)` takes it, and a notebook shows
    it as a table."""

    def _repr_html_(self) -> str:
        lines = [_line("th", self[0] if self else [])]
        lines += [_line("td", row.values()) for row in self[:MOST_SHOWN]]
        more = f"<p>and {len(self) - MOST_SHOWN} more rows</p>" if len(self) > MOST_SHOWN else ""
        return f"<table>{''.join(lines)}</table>{more}"


def _line(tag: str, values: Iterable[object]) -> str:
    texts = (
        "" if it is None else f"{it:.4g}" if isinstance(it, float) else str(it) for it in values
    )
    return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"
