"""What the readers of ELAN's and BORIS's tables share. They raise ValueError with the cause."""

from __future__ import annotations

import re
from typing import Iterable, List, NamedTuple, Tuple

Rows = List[Tuple[int, List[str]]]  # each with its line
CLOCK = re.compile(r"(\d{1,3}):(\d\d):(\d\d(?:[.,]\d+)?)")
NUMBER = re.compile(r"[+-]?(?:\d{1,10}(?:[.,]\d+)?|[.,]\d+)")


class Mark(NamedTuple):
    line: int
    tier: str  # or BORIS's subject
    start_s: float
    end_s: float
    text: str


def tidy(numbered: Iterable[tuple[int, list[str]]]) -> Rows:
    """Without empty rows, and without spaces around a cell or empty cells after the last."""
    rows = []
    for line, raw in numbered:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        rows += [(line, cells)] if cells else []
    return rows


def seconds(time: str, line: int) -> float:
    if clock := CLOCK.fullmatch(time):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not NUMBER.fullmatch(time):
        raise ValueError(f"line {line}: {time[:20]!r} is not a time")
    return float(time.replace(",", "."))


def require_one(sources: Iterable[str], kind: str) -> None:
    """Each has a video and a clock of its own."""
    if len(names := sorted(set(sources))) > 1:
        raise ValueError(f"holds several {kind}, {listed(names)}: export only the one of this recording")


def listed(names: list[str]) -> str:
    return ", ".join(repr(each[:30]) for each in names[:10])
