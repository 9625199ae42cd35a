"""Visits laid out along one clock."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from radard.recordings.labels import Segment
from radard.sim.motion.visit import Descent, Visit

_NAMED_SPANS = ("captured_s", "hard_cases", "running_s", "resting_s")


def delayed(visit: Visit, by_s: float) -> Visit:
    """A negative delay makes it begin in the middle."""

    def later(descent: Descent) -> Descent:
        times = {name: getattr(descent, name) for name in ("start_s", "floor_s", "rising_s", "standing_s")}
        return replace(descent, **{name: t_s + by_s for name, t_s in times.items() if t_s is not None})

    return replace(
        visit,
        duration_s=visit.duration_s + by_s,
        actors=tuple(replace(actor, start_s=actor.start_s + by_s) for actor in visit.actors),
        segments=tuple(Segment(s.start_s + by_s, s.end_s + by_s, s.label) for s in visit.segments),
        descents=tuple(map(later, visit.descents)),
        occupied_s=tuple((start_s + by_s, end_s + by_s) for start_s, end_s in visit.occupied_s),
        towel_drops=tuple((t_s + by_s, from_m) for t_s, from_m in visit.towel_drops),
        **{  # type: ignore[arg-type]
            field: tuple(
                (name, start_s + by_s, end_s + by_s) for name, start_s, end_s in getattr(visit, field)
            )
            for field in _NAMED_SPANS
        },
    )


def spliced(visits: Sequence[Visit], duration_s: float, seed: int) -> Visit:
    """They are in order, and each is over before the next one's people come in."""
    actors: list = []
    descents, segments = [], [Segment(0.0, 0.0, "EMPTY")]
    for visit in visits:
        descents += [replace(descent, actor=descent.actor + len(actors)) for descent in visit.descents]
        actors += visit.actors
        for each in (each for each in visit.segments if each.label != "EMPTY" and each.end_s > 0):
            start_s = max(each.start_s, segments[-1].end_s)
            segments += [Segment(segments[-1].end_s, start_s, "EMPTY"), replace(each, start_s=start_s)]
    segments.append(Segment(segments[-1].end_s, duration_s, "EMPTY"))
    fields = ("occupied_s", "towel_drops", *_NAMED_SPANS)
    return Visit(
        duration_s,
        tuple(actors),
        tuple(each for each in segments if each.end_s > each.start_s),
        tuple(descents),
        seed=seed,
        **{field: tuple(each for visit in visits for each in getattr(visit, field)) for field in fields},  # type: ignore[arg-type]
    )
