"""How a resident's latest days compare with their own usual, for each chart."""

from __future__ import annotations

import statistics
from datetime import date, timedelta
from typing import Any, Dict, Literal, Optional, Sequence

from pydantic import BaseModel

from radard.dashboard.cusum import FEWEST_DAYS, Cusum, Side
from radard.dashboard.daily import METRICS, Day, Metric
from radard.dashboard.recalls import doubt_about, recall_of

RECENT_DAYS, RECENT_NEEDS_DAYS = 7, 3
FRESH_DAYS = 2  # "as usual" needs a full day among so many
OPEN_DAYS = 3  # ending with today: a room's backlog may still add to them


class Learnt(BaseModel, frozen=True):
    """The sums up to a day. It outlives that day's history, or a lasting change would become all there is."""

    version: Literal[1] = 1
    through: Optional[date] = None
    sums: Dict[str, Cusum] = {}

    def open_days(self, today: date, kept_days: int) -> int:
        """How many days, ending with today, it has yet to take in."""
        behind = (today - self.through).days if self.through else kept_days + 1
        return max(min(behind, kept_days + 1), OPEN_DAYS)

    def settled(self, days: Sequence[Day], kept_days: int) -> Learnt:
        """`days` end with today. One that is about to be forgotten can't wait for a backlog."""
        # Without days that were watched it stands still, so a clock that leaps takes it nowhere.
        closed = [day for day in days[: -min(OPEN_DAYS, kept_days)] if day.watched_s]
        if not closed:
            return self
        sums = {metric.key: self.sums_after(metric, closed) for metric in METRICS}
        return Learnt(through=closed[-1].day, sums=sums)

    def accepting(self, metric: Metric, days: Sequence[Day], model_id: str | None) -> Learnt | None:
        """With the flagged change as the new usual. None where there is none."""
        change = _flagged(metric, self.sums_after(metric, days), model_id)
        if change is None:
            return None
        afresh = self.sums.get(metric.key, Cusum()).learnt_afresh(since=change[1])
        return self.model_copy(update={"sums": {**self.sums, metric.key: afresh}})

    def sums_after(self, metric: Metric, days: Sequence[Day]) -> Cusum:
        sums = self.sums.get(metric.key, Cusum())
        for day in days:
            value, is_full = day.figures[metric.key].value, _is_full(metric, day)
            is_new = self.through is None or day.day > self.through
            if is_new and value is not None and (is_full or metric.adds_up):
                sums = sums.after(day.day, value, metric.sensitivity, is_full)
        return sums


def compare(metric: Metric, days: Sequence[Day], learnt: Learnt, model_id: str | None) -> dict[str, Any]:
    """`days` end with today, and hold last week and all that `learnt` lacks."""
    sums, today = learnt.sums_after(metric, days), days[-1]
    verdict: str | None
    usual, (verdict, since) = sums.usual, _flagged(metric, sums, model_id) or (None, None)
    last_over = today.day - timedelta(days=not _is_over(metric, today))
    values = {day.day: value for day in days if (value := day.figures[metric.key].value) is not None}
    full = [day.day for day in days if day.day in values and _is_full(metric, day)]
    week = [day for day in full if (last_over - day).days < RECENT_DAYS]
    if since:
        # Part of a day may be what raised the flag.
        telling = [day for day in values if day in week or (usual and values[day] > usual.high)]
        week = [day for day in telling if day >= since][-RECENT_DAYS:]
    elif len(week) < RECENT_NEEDS_DAYS:
        week = []
    elif usual and (last_over - week[-1]).days < FRESH_DAYS:
        verdict = "usual"
    digits = 1 if metric.unit else 0
    return {
        **{name: getattr(metric, name) for name in ("key", "title", "unit", "at_night", "adds_up")},
        "summed_label": metric.label if metric.adds_up else None,
        "recent": round(statistics.median(values[day] for day in week), 1) if week else None,
        "usual": usual and (round(usual.low, digits), round(usual.high, digits)),
        "days_to_learn": max(FEWEST_DAYS - len(sums.baseline), 0),
        "verdict": doubt_about(metric.label, model_id) or verdict,
        "label": metric.label,
        "recall": recall_of(metric.label, model_id),
        "since": since and since.isoformat(),
        "run": (max([last_over, *week]) - since).days + 1 if since else 0,
        "today_is_over": _is_over(metric, today),
        "unwatched_s": [round(day.night_unwatched_s if metric.at_night else day.unwatched_s) for day in days],
    }


def _flagged(metric: Metric, sums: Cusum, model_id: str | None) -> tuple[Side, date] | None:
    return None if doubt_about(metric.label, model_id) else sums.change


def _is_over(metric: Metric, day: Day) -> bool:
    return day.night_is_over if metric.at_night else day.is_over


def _is_full(metric: Metric, day: Day) -> bool:
    return day.figures[metric.key].watched and _is_over(metric, day)
