"""labels.csv, as radard writes it and as spreadsheets save it again."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.recordings.labels import Segment, label_named

LABEL_FILE = "labels.csv"
COLUMNS = ("start_s", "end_s", "label")
MAX_LABEL_BYTES = 8 * 1024 * 1024
MAX_ROWS_ABOVE_HEADER = 50
ROUNDING_S = 0.011
_SECONDS = re.compile(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"\d{1,3}([.,'\s])\d{3}(?!\1)[.,]\d+")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


class _Row(NamedTuple):
    line: int
    start: str
    end: str
    label: str


def labels_as_csv(segments: Iterable[Segment]) -> str:
    """Two decimals, because a spreadsheet may take three for thousands."""
    rows = [
        f"{s.start_s:.2f},{s.end_s:.2f},{s.label}"
        for s in segments
        if round(s.end_s, 2) > round(s.start_s, 2)
    ]
    return "\n".join([",".join(COLUMNS), *rows, ""])


def counted_from(segments: Iterable[Segment], zero_s: float) -> list[Segment]:
    return [
        Segment(max(s.start_s - zero_s, 0), s.end_s - zero_s, s.label) for s in segments if s.end_s > zero_s
    ]


def cut_at(segments: Iterable[Segment], end_s: float) -> tuple[Segment, ...]:
    return tuple(Segment(s.start_s, min(s.end_s, end_s), s.label) for s in segments if s.start_s < end_s)


def read_labels(path: Path) -> tuple[Segment, ...]:
    """In order of time. Time that no row covers is unlabelled."""
    text = read_small_file(path, MAX_LABEL_BYTES).decode("utf-8-sig", errors="replace")
    try:
        if "\0" in text:
            raise ValueError("is not UTF-8 text: save it as CSV UTF-8")
        delimiter = _delimiter(text)
        rows = list(_rows(text, delimiter))
        decimal_marks = _decimal_marks(rows, delimiter)
        return in_order([(_segment(row, decimal_marks), row.line) for row in rows])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _names(cells: Iterable[str]) -> list[str]:
    """`Start (s)` is start_s."""
    return ["_".join(re.findall(r"[a-z0-9]+", cell.lower())) for cell in cells]


def _delimiter(text: str) -> str:
    for line in text.splitlines()[:MAX_ROWS_ABOVE_HEADER]:
        for delimiter in ",;\t":
            if set(COLUMNS) <= set(_names(line.split(delimiter))):
                return delimiter
    raise ValueError(f"needs a header row with the columns {', '.join(COLUMNS)}")


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    header = next((names for names in map(_names, reader) if set(COLUMNS) <= set(names)), [])
    for name in COLUMNS:
        if header.count(name) != 1:
            raise ValueError(f"the header must have the column {name} once")
    for cells in reader:
        cells = [cell.strip() for cell in cells] + [""] * (len(header) - len(cells))
        wanted = [cells[header.index(name)] for name in COLUMNS]
        if any(wanted) and tuple(_names(wanted)) != COLUMNS and not cells[0].startswith("# "):
            yield _Row(reader.line_num, _ungrouped(wanted[0]), _ungrouped(wanted[1]), wanted[2])


def _ungrouped(time: str) -> str:
    """Beside a decimal mark, the other one can only separate thousands."""
    grouped = _GROUPED.fullmatch(time)
    return time.replace(grouped[1], "") if grouped else time


def _decimal_marks(rows: list[_Row], delimiter: str) -> set[str]:
    """What the file shows that its decimal mark is, which settles whether 1,250 is a thousand."""
    plain = [time for row in rows for time in (row.start, row.end) if not _MAYBE_THOUSANDS.fullmatch(time)]
    shown = {mark for time in plain for mark in ".," if mark in time}
    return shown or {",": {"."}, ";": {","}, "\t": set()}[delimiter]


def _segment(row: _Row, decimal_marks: set[str]) -> Segment:
    start_s, end_s = (_seconds(time, row.line, decimal_marks) for time in (row.start, row.end))
    if end_s <= start_s:
        raise ValueError(f"line {row.line}: end_s {end_s:g} must be after start_s {start_s:g}")
    try:
        return Segment(start_s, end_s, label_named(row.label))
    except ValueError as error:
        raise ValueError(f"line {row.line}: {error}") from None


def _seconds(time: str, line: int, decimal_marks: set[str]) -> float:
    if not _SECONDS.fullmatch(time):
        raise ValueError(f"line {line}: {time[:20]!r} is not a time: write plain seconds, such as 75.5")
    doubtful = _MAYBE_THOUSANDS.fullmatch(time)
    if doubtful and decimal_marks != {doubtful[1]}:
        raise ValueError(
            f"line {line}: {time} could be thousands or decimals: use two decimals and no separator"
        )
    return float(time.replace(",", "."))


def in_order(numbered: list[tuple[Segment, int]]) -> tuple[Segment, ...]:
    ordered = sorted(dict(numbered).items(), key=lambda pair: pair[0].start_s)  # a repeated row counts once
    for (earlier, earlier_line), (later, line) in zip(ordered, ordered[1:]):
        if later.start_s < earlier.end_s - ROUNDING_S:
            raise ValueError(
                f"line {line} starts at {later.start_s:g} s, "
                f"before line {earlier_line} ends at {earlier.end_s:g} s"
            )
    return tuple(segment for segment, _ in ordered)
