"""Labels that were marked on a camera's video, from the tables that ELAN and BORIS export."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import Iterator, List, NamedTuple, Tuple

from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.recordings.label_file import MAX_LABEL_BYTES, in_order
from radard.recordings.labels import Segment, label_named

Rows = List[Tuple[int, List[str]]]  # each with its line
_CLOCK = re.compile(r"(\d{1,3}):(\d\d):(\d\d(?:[.,]\d+)?)")
_NUMBER = re.compile(r"\d{1,10}(?:[.,]\d+)?")
_ELAN_TIME = re.compile(r"(begin time|end time|duration) - (.*)")


class _Mark(NamedTuple):
    line: int
    tier: str  # or BORIS's subject
    start_s: float
    end_s: float
    text: str


def read_video_labels(path: Path, tier: str | None = None) -> tuple[Segment, ...]:
    """In the video's time. `tier` chooses among several tiers or subjects."""
    text = read_small_file(path, MAX_LABEL_BYTES).decode("utf-8-sig", errors="replace")
    try:
        if "\0" in text:
            raise ValueError("is not UTF-8 text: export it again as UTF-8")
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=_delimiter(text))
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
        marks = _of_one_tier([mark for mark in _marks(rows) if mark.text], tier)
        return in_order([(_segment(mark), mark.line) for mark in marks])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _delimiter(text: str) -> str:
    last = text.strip("\r\n").splitlines()[-1:] or [""]
    return next((each for each in "\t;" if last[0].count(each) >= 2), ",")


def _marks(rows: Rows) -> Iterator[_Mark]:
    for index, (_, cells) in enumerate(rows):
        names = [cell.lower() for cell in cells]
        if not _is_header(names):
            continue
        named = [(line, dict(zip(names, row + [""] * len(names)))) for line, row in rows[index + 1 :]]
        if "behavior" not in names:
            return _elan_columns(named, dict(zip(names, cells)))
        return _boris_spans(named) if "start (s)" in names else _boris_events(named)
    return _elan_rows(rows)


def _is_header(names: list[str]) -> bool:
    is_boris = "behavior" in names and ("time" in names or {"start (s)", "stop (s)"} <= set(names))
    return is_boris or any(name.startswith("begin time - ") for name in names)


def _boris_spans(rows: list[tuple[int, dict[str, str]]]) -> Iterator[_Mark]:
    """Aggregated events. A point event lasts no time, so it labels nothing."""
    for line, row in rows:
        if row.get("behavior type", "").upper() != "POINT":
            start_s, end_s = (_seconds(row[name], line) for name in ("start (s)", "stop (s)"))
            yield _Mark(line, row.get("subject", ""), start_s, end_s, row["behavior"])


def _boris_events(rows: list[tuple[int, dict[str, str]]]) -> Iterator[_Mark]:
    """Tabular events, in which a START and a STOP make a pair."""
    started: dict[tuple[str, str], tuple[int, float]] = {}
    for line, row in rows:
        key, status = (row.get("subject", ""), row["behavior"]), row.get("status") or row.get("behavior type")
        if status == "START" and key not in started:
            started[key] = line, _seconds(row["time"], line)
        elif status == "STOP" and key in started:
            yield _Mark(line, key[0], started.pop(key)[1], _seconds(row["time"], line), key[1])
        elif status != "POINT":
            raise ValueError(f"line {line}: {key[1][:20]!r} must START and STOP by turns")
    for (_, text), (line, _) in started.items():
        raise ValueError(f"line {line}: {text[:20]!r} has no STOP")


def _elan_columns(rows: list[tuple[int, dict[str, str]]], header: dict[str, str]) -> Iterator[_Mark]:
    """With a column for each tier."""
    unit = next(
        (
            each
            for each in ("hh:mm:ss.ms", "ss.msec", "msec")
            if {f"begin time - {each}", f"end time - {each}"} <= header.keys()
        ),
        None,
    )
    if unit is None:
        raise ValueError("needs begin and end times as hh:mm:ss.ms, ss.msec or msec")
    tiers = [
        name for name in header if name not in ("", "file", "file path") and not _ELAN_TIME.fullmatch(name)
    ]
    for line, row in rows:
        start_s, end_s = (
            _seconds(row[f"{end} time - {unit}"], line) / (1000 if unit == "msec" else 1)
            for end in ("begin", "end")
        )
        yield from (_Mark(line, header[tier], start_s, end_s, row[tier]) for tier in tiers)


def _elan_rows(rows: Rows) -> Iterator[_Mark]:
    """With no header: the tier, a participant, begin, end and duration in each format, and the text."""
    rows = [(line, cells) for line, cells in rows if not cells[0].startswith("#")]
    has_decimals = any(
        _NUMBER.fullmatch(cell) and not cell.isdigit() for _, cells in rows for cell in cells[1:-1]
    )
    for line, cells in rows:
        numbers = list(filter(_NUMBER.fullmatch, cells[1:-1]))
        times = list(filter(_CLOCK.fullmatch, cells[1:-1])) or numbers
        if not 2 <= len(times) <= 3:
            raise ValueError(
                f"line {line} is not from ELAN or BORIS: export begin and end times as hh:mm:ss.ms"
            )
        per_s = 1000 if times is numbers and not has_decimals else 1
        yield _Mark(
            line, cells[0], _seconds(times[0], line) / per_s, _seconds(times[1], line) / per_s, cells[-1]
        )


def _seconds(time: str, line: int) -> float:
    if clock := _CLOCK.fullmatch(time):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not _NUMBER.fullmatch(time):
        raise ValueError(f"line {line}: {time[:20]!r} is not a time")
    return float(time.replace(",", "."))


def _of_one_tier(marks: list[_Mark], tier: str | None) -> list[_Mark]:
    tiers = sorted({mark.tier for mark in marks})
    if not tiers:
        raise ValueError("holds no labels")
    if tier not in tiers and (tier is not None or len(tiers) > 1):
        raise ValueError(f"give --tier, as one of {', '.join(repr(each[:30]) for each in tiers[:10])}")
    return [mark for mark in marks if tier in (None, mark.tier)]


def _segment(mark: _Mark) -> Segment:
    try:
        if mark.end_s <= mark.start_s:
            raise ValueError("it must end after it starts")
        return Segment(mark.start_s, mark.end_s, label_named(mark.text))
    except ValueError as error:
        raise ValueError(f"line {mark.line}: {error}") from None
