"""CSV that a spreadsheet opens as it was meant."""

from __future__ import annotations

import csv
import io
from typing import Any, Iterable

FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    # All text is quoted: some spreadsheets would start a new cell at a semicolon or a tab.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
