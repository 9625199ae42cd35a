"""BORIS's tabular and aggregated events."""

from __future__ import annotations

from typing import Dict, Iterator, List, Tuple

from radard.recordings.video_marks import Mark, Rows, require_one, seconds

_Events = List[Tuple[int, Dict[str, str]]]
_OFFSET = "time offset (s)"


def is_boris_header(cells: list[str]) -> bool:
    names = {cell.lower() for cell in cells}
    return "behavior" in names and ("time" in names or {"start (s)", "stop (s)"} <= names)


def boris_marks(rows: Rows) -> Iterator[Mark]:
    header = next(index for index, (_, cells) in enumerate(rows) if is_boris_header(cells))
    names = [cell.lower() for cell in rows[header][1]]
    # BORIS 7 gives the offset above the table, and later versions in a column.
    above = {cells[0].lower(): cells[1] for _, cells in rows[:header] if cells[1:]}
    events = [
        (line, {_OFFSET: above.get(_OFFSET, ""), **dict(zip(names, cells + [""] * len(names)))})
        for line, cells in rows[header + 1 :]
        if not is_boris_header(cells)
    ]
    require_one(filter(None, (event.get("observation id") for _, event in events)), "observations")
    return _spans(events) if "start (s)" in names else _paired(events)


def _video_s(event: dict[str, str], column: str, line: int) -> float:
    """BORIS adds the observation's offset to every time."""
    return round(seconds(event[column], line) - seconds(event[_OFFSET] or "0", line), 6)


def _spans(events: _Events) -> Iterator[Mark]:
    """Aggregated events. A point event lasts no time, so it labels nothing."""
    for line, event in events:
        if event.get("behavior type", "").upper() != "POINT":
            start_s, end_s = (_video_s(event, column, line) for column in ("start (s)", "stop (s)"))
            yield Mark(line, event.get("subject", ""), start_s, end_s, event["behavior"])


def _paired(events: _Events) -> Iterator[Mark]:
    """Tabular events, in which a START and a STOP make a pair."""
    started: dict[tuple[str, str], tuple[int, float]] = {}
    for line, event in events:
        key = event.get("subject", ""), event["behavior"]
        status = (event.get("status") or event.get("behavior type", "")).upper()
        if status == "START" and key not in started:
            started[key] = line, _video_s(event, "time", line)
        elif status == "STOP" and key in started:
            yield Mark(line, key[0], started.pop(key)[1], _video_s(event, "time", line), key[1])
        elif status != "POINT":
            raise ValueError(f"line {line}: {key[1][:20]!r} must START and STOP by turns")
    for (_, text), (line, _) in started.items():
        raise ValueError(f"line {line}: {text[:20]!r} has no STOP")
