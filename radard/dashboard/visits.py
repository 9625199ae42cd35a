"""Which of a room's visits were seen, and which of those were the resident's."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import Iterable, NamedTuple, Optional, Sequence, Tuple

PAUSE_LABEL = "pause"  # of the episodes that record pauses; a room's own labels are capitals
VISIT_BRIDGES_GAP_S = 600
RESUMED_VISIT_S = 60  # a room that regains its sight takes a moment to find that nobody is there

Span = Tuple[float, float]
Visit = Tuple[float, Optional[float]]  # with no end while it goes on
Episode = Tuple[float, float, str]


class Records(NamedTuple):
    """Each list is in order of its first column."""

    watched: Sequence[Span]
    visits: Sequence[Visit]
    episodes: Sequence[Episode]
    paused: Sequence[Span] = ()
    staff_visits: Sequence[Visit] = ()


def of_the_resident(stored: Records, now_s: float) -> Records:
    """A visit is the staff's if it began in a pause, or spent most of its time in one."""
    paused = merged(stored.paused)
    visits: list[Visit] = []
    staff_visits: list[Visit] = []
    for start_s, end_s in seen_visits(stored.visits, stored.watched, now_s):
        last_s = end_s or now_s
        is_staff = _holds(paused, start_s) or 2 * overlap_s(paused, start_s, last_s) > last_s - start_s > 0
        (staff_visits if is_staff else visits).append((start_s, end_s))
    of_staff = merged([*paused, *((start_s, end_s or now_s) for start_s, end_s in staff_visits)])
    edges_s = [at_s for span in of_staff for at_s in span]  # an even number lie before the resident's time
    episodes = [each for each in stored.episodes if bisect_right(edges_s, (each[0] + each[1]) / 2) % 2 == 0]
    return Records(stored.watched, visits, episodes, paused, staff_visits)


def seen_visits(visits: Sequence[Visit], watched: Sequence[Span], now_s: float) -> list[Visit]:
    """Cuts the long gaps out of each visit: a room that is blind or offline cannot say that one ended."""
    seen: list[Visit] = []
    for start_s, end_s in visits:
        last_s = now_s if end_s is None else end_s
        pieces = [[start_s, start_s]]
        for from_s, until_s in [*_clipped(watched, start_s, last_s), (last_s, last_s)]:
            if from_s - pieces[-1][1] > VISIT_BRIDGES_GAP_S:
                pieces.append([from_s, until_s])
            pieces[-1][1] = until_s
        seen += [
            (from_s, end_s if until_s == last_s else until_s)
            for from_s, until_s in pieces
            if from_s == start_s or until_s - from_s >= RESUMED_VISIT_S
        ]
    return seen


def merged(spans: Iterable[Span]) -> list[Span]:
    union: list[Span] = []
    for start_s, end_s in sorted(spans):
        if union and start_s <= union[-1][1]:
            union[-1] = union[-1][0], max(union[-1][1], end_s)
        else:
            union.append((start_s, end_s))
    return union


def without(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    left, gaps = [], merged(holes)
    for start_s, end_s in merged(spans):
        edges_s = [start_s, *(at_s for gap in _clipped(gaps, start_s, end_s) for at_s in gap), end_s]
        left += [
            (from_s, until_s) for from_s, until_s in zip(edges_s[::2], edges_s[1::2]) if until_s > from_s
        ]
    return left


def overlap_s(spans: Sequence[Span], start_s: float, end_s: float) -> float:
    return sum(until_s - from_s for from_s, until_s in _clipped(spans, start_s, end_s))


def _holds(spans: Sequence[Span], at_s: float) -> bool:
    index = bisect_right(spans, (at_s, float("inf")))
    return index > 0 and at_s < spans[index - 1][1]


def _clipped(spans: Sequence[Span], start_s: float, end_s: float) -> list[Span]:
    first = max(0, bisect_left(spans, (start_s,)) - 1)
    near = spans[first : bisect_left(spans, (end_s,))]
    return [(max(from_s, start_s), min(until_s, end_s)) for from_s, until_s in near if until_s >= start_s]
