"""Labels that were marked on a camera's video, from the tables that ELAN and BORIS export."""

from __future__ import annotations

import csv
import io
import unicodedata
from pathlib import Path
from typing import Iterator

from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.recordings.boris import boris_marks, is_boris_header
from radard.recordings.elan import Columns, elan_marks, is_elan_header, is_time
from radard.recordings.label_file import MAX_LABEL_BYTES, MAX_ROWS_ABOVE_HEADER, in_order
from radard.recordings.labels import Segment, label_named
from radard.recordings.video_marks import Mark, Rows, listed, tidy


def read_video_labels(
    path: Path, tier: str | None = None, unit: str | None = None, columns: Columns | None = None
) -> tuple[Segment, ...]:
    """In the video's time. `tier` chooses among several tiers or subjects.

    `unit`, s or ms, and `columns` settle what a table with no header leaves open.
    """
    text = read_small_file(path, MAX_LABEL_BYTES).decode("utf-8-sig", errors="replace")
    try:
        if "\0" in text:
            raise ValueError("is not UTF-8 text: export it again as UTF-8")
        marks = _of_one_tier([mark for mark in _marks(text, unit, columns) if mark.text], tier)
        return in_order([(_segment(mark), mark.line) for mark in marks])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _marks(text: str, unit: str | None, columns: Columns | None) -> Iterator[Mark]:
    lines = io.StringIO(unicodedata.normalize("NFKC", text), newline="").readlines()
    delimiter = max("\t,;", key=lambda each: _likeness(_line_by_line(lines[:MAX_ROWS_ABOVE_HEADER], each)))
    rows = _line_by_line(lines, delimiter)
    if not any(is_boris_header(cells) for _, cells in rows):
        return elan_marks(rows, unit, columns)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    return boris_marks(tidy((reader.line_num, cells) for cells in reader))


def _line_by_line(lines: list[str], delimiter: str) -> Rows:
    """Between tabs ELAN escapes no quotation mark, and an open one must not swallow the next line."""
    split = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in lines)
    return tidy(enumerate(split, 1))


def _likeness(rows: Rows) -> tuple[bool, int]:
    """To a table of times. Counting delimiters won't do: BORIS joins videos with `;`, and 1,5 is a number."""
    has_header = any(is_boris_header(cells) or is_elan_header(cells) for _, cells in rows)
    return has_header, sum(is_time(cell) for _, cells in rows for cell in cells)


def _of_one_tier(marks: list[Mark], tier: str | None) -> list[Mark]:
    tiers = sorted({mark.tier for mark in marks})
    if not tiers:
        raise ValueError("holds no labels")
    if tier not in tiers and (tier is not None or len(tiers) > 1):
        raise ValueError(f"give --tier, as one of {listed(tiers)}")
    return [mark for mark in marks if tier in (None, mark.tier)]


def _segment(mark: Mark) -> Segment:
    try:
        if mark.end_s <= mark.start_s:
            raise ValueError("it must end after it starts")
        return Segment(mark.start_s, mark.end_s, label_named(mark.text))
    except ValueError as error:
        raise ValueError(f"line {mark.line}: {error}") from None
