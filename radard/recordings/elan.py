"""ELAN's delimited text: with a header and a column for each tier, or with no header and a row for each mark.

A row with no header has the tier and the participant, each if asked for. Then come the begin, the end and
perhaps the duration, each in every format that was asked for. Then come the text, and perhaps its description
and its file.
"""

from __future__ import annotations

import math
import re
from itertools import dropwhile
from pathlib import PureWindowsPath
from typing import Iterator, NamedTuple

from radard.recordings.label_file import ROUNDING_S
from radard.recordings.video_marks import CLOCK, NUMBER, Mark, Rows, listed, require_one, seconds

LONGEST_VIDEO_S = 24 * 3600
_UNITS = {"hh:mm:ss.ms": "s", "ss.msec": "s", "msec": "ms"}  # every language leaves these as they are
_TIME_HEADING = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|(?:smpte|pal|ntsc|hh:mm:ss:ff).*)")
_DURATION = re.compile(r"dur|duur|dauer")
_FRAMES = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_ASK_FOR_COLUMNS = "give --columns BEGIN END LABEL, counting from 1"


class Columns(NamedTuple):
    """Counted from 0."""

    begin: int
    end: int
    text: int


def is_elan_header(cells: list[str]) -> bool:
    return sum(bool(_TIME_HEADING.fullmatch(cell.lower())) for cell in cells) >= 2


def is_time(cell: str) -> bool:
    return any(each.fullmatch(cell) for each in (NUMBER, CLOCK, _FRAMES))


def elan_marks(rows: Rows, unit: str | None, columns: Columns | None) -> Iterator[Mark]:
    files = (PureWindowsPath(cell.lstrip("#")).name for _, cells in rows for cell in cells if _is_file(cell))
    require_one(files, "ELAN files")
    rows = [(line, cells) for line, cells in rows if not _is_remark(cells)]
    header = next((index for index, (_, cells) in enumerate(rows) if is_elan_header(cells)), None)
    if header is not None and columns is None:
        return _by_heading(rows[header][1], [row for row in rows[header:] if row[1] != rows[header][1]])
    return _by_position(rows, unit, columns)


def _is_file(cell: str) -> bool:
    return cell.lower().endswith(".eaf")


def _is_remark(cells: list[str]) -> bool:
    """A line that names the video or the file."""
    return len(cells) == 1 and (cells[0].startswith("#") or _is_file(cells[0]))


def _by_heading(header: list[str], rows: Rows) -> Iterator[Mark]:
    """The headings are in ELAN's language, but the begin always comes before the end."""
    headings = [_TIME_HEADING.fullmatch(cell.lower()) for cell in header]
    times = {(each[1], each[2]): column for column, each in enumerate(headings) if each}
    ends = [name for name in dict.fromkeys(name for name, _ in times) if not _DURATION.match(name)]
    ends = sorted(ends, key=lambda name: name != "begin time")[:2]
    form = next((form for form in _UNITS if sum((name, form) in times for name in ends) == 2), None)
    if form is None:
        raise ValueError(f"needs begin and end times as one of {', '.join(_UNITS)}")
    for line, cells in rows:
        start_s, end_s = (_seconds(_cell(cells, times[name, form]), _UNITS[form], line) for name in ends)
        for tier, is_timing, text in zip(header, headings, cells):
            if tier and not (is_timing or _is_file(text)):
                yield Mark(line, tier, start_s, end_s, text)


def _by_position(rows: Rows, unit: str | None, given: Columns | None) -> Iterator[Mark]:
    def is_title(row: tuple[int, list[str]]) -> bool:
        """A header of the user's own is passed over only once they have said where things are."""
        return not any(map(is_time, row[1])) if given else len(row[1]) == 1

    labelled = [
        (line, cells, *layout)
        for line, cells in list(dropwhile(is_title, rows)) or rows
        if (layout := (given, None) if given else _find_columns(cells, line))
    ]
    if rows and not labelled:
        raise ValueError(f"has no labels after its times: {_ASK_FOR_COLUMNS}")
    bare = [_cell(cells, at) for _, cells, columns, shown in labelled for at in columns[:2] if not shown]
    unit = unit or _find_unit(bare)
    for line, cells, columns, shown_unit in labelled:
        start_s, end_s = (_seconds(_cell(cells, at), shown_unit or unit, line) for at in columns[:2])
        has_tier = min(columns) > 0 and not CLOCK.fullmatch(cells[0])
        yield Mark(line, cells[0] if has_tier else "", start_s, end_s, _cell(cells, columns.text))


def _find_columns(cells: list[str], line: int) -> tuple[Columns, str | None] | None:
    """With their unit, where the layout shows it. None for a row whose text is empty, or a number."""
    timed = [*map(is_time, cells), False]
    first = next((column for column in range(len(cells)) if timed[column] and timed[column + 1]), None)
    if first is None:
        raise ValueError(f"line {line} is not from ELAN or BORIS: export begin and end times as hh:mm:ss.ms")
    text = timed.index(False, first)
    if all(not cell or _is_file(cell) for cell in cells[text:]):
        return None
    clocks, numbers = (
        [column for column in range(first, text) if form.fullmatch(cells[column])] for form in (CLOCK, NUMBER)
    )
    fitting: list[tuple[Columns, str | None]]
    if len(clocks) >= 2:
        fitting = [(Columns(clocks[0], clocks[1], text), "s")]
    else:
        fitting = [
            (Columns(times[0], times[formats], text), "s" if formats == 2 else None)
            for times in (numbers[names:] for names in range(3 - first))  # the names may be numbers too
            for formats in (1, 2)
            if _could_be_times([seconds(cells[column], line) for column in times], formats)
        ]
    if len(fitting) != 1 or not cells[text]:
        raise ValueError(
            f"line {line} has no clear begin, later end and label in {listed(cells)}: "
            f"correct it, or {_ASK_FOR_COLUMNS}"
        )
    return fitting[0]


def _could_be_times(values: list[float], formats: int) -> bool:
    """Begin, end and perhaps duration. With two formats, each is in seconds and then in milliseconds."""
    if len(values) not in (2 * formats, 3 * formats):
        return False
    begin, end, *duration = values[::formats]
    pairs = [(end - begin, each) for each in duration]
    pairs += [(in_s, in_ms / 1000) for in_s, in_ms in zip(values[::2], values[1::2]) if formats == 2]
    return end > begin and all(math.isclose(one, other, abs_tol=ROUNDING_S) for one, other in pairs)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _find_unit(times: list[str]) -> str:
    """Milliseconds are whole. So may seconds be, and a spreadsheet adds or drops a `.0` as it likes."""
    values = {time: float(time.replace(",", ".")) for time in times if NUMBER.fullmatch(time)}
    fractions = [time for time, value in values.items() if value % 1]
    # 1,250 is the same as seconds or as milliseconds, but a 500 beside it is not.
    is_plain = not all(map(_MAYBE_THOUSANDS.fullmatch, fractions))
    has_short = any(time.isdigit() and value for time, value in values.items())
    if not values or is_plain or (fractions and not has_short):
        return "s"
    if not fractions and max(values.values()) > LONGEST_VIDEO_S:
        return "ms"
    raise ValueError(
        f"has no header, and times such as {max(values, key=values.__getitem__)} "
        "could be seconds or milliseconds: give --unit s or --unit ms"
    )


def _seconds(time: str, unit: str, line: int) -> float:
    value = seconds(time, line)
    if unit == "s" or CLOCK.fullmatch(time):
        return value
    if value % 1 or _MAYBE_THOUSANDS.fullmatch(time):
        raise ValueError(f"line {line}: {time} is not whole milliseconds: write them with no separator")
    return value / 1000
