"""What `radard train CLIPS` does: read the marks, fit a lesson, bound it, and offer it if no fall suffers."""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from radard.common.errors import InputError
from radard.common.progress import note, with_progress
from radard.model.bundle import Bundle, open_room_state, room_state_owner
from radard.model.lesson import Opinion, TaughtFor
from radard.recordings.recording import open_recording
from radard.service.clips.clip import read_clip
from radard.service.clips.replay import ClipReplay
from radard.service.clips.review import raised_s
from radard.sim.scenes.installations import SETS
from radard.training.room_state.export import import_from
from radard.training.teaching import elsewhere
from radard.training.teaching.bounds import SILENT, at_least_offset, at_most_offset, judged
from radard.training.teaching.export import LessonStep, export_lesson
from radard.training.teaching.fit import Examples, as_a_lesson, fit
from radard.training.teaching.here import fall_here
from radard.training.teaching.marks import Mark, read_mark
from radard.training.teaching.traces import trace_of

MOST_CLIPS = 500
LEARNT_FLOOR_S = 20.0


@dataclass(frozen=True)
class Effort:
    steps: int = 200
    falls_here: int = 60
    falls_at_each_place: int = 2  # which only judge
    rehearsed_visits: int = 280
    quiet_visits: int = 60
    benchmark_installations: int = SETS["development"].installations


EFFORT = Effort()


def teach(clips: Sequence[Path], base: Bundle, out: Path, cache: Path, seed: int = 0) -> dict[str, Any]:
    """Any lesson of `base` is replaced. Raises InputError, and writes nothing, if the new one does harm."""
    base, rng, effort = replace(base, lesson=None), np.random.default_rng(seed), EFFORT
    network, lesson = open_room_state(base), as_a_lesson(import_from(room_state_owner(base)).people)
    marks, taught_for = _marks_of_one_view(clips, base, network.id)
    false_alarms = [mark.trace for mark in marks if mark.clip.outcome == "no_fall"]
    missed_falls = [mark.trace for mark in marks if mark.was_missed]
    if not (false_alarms or missed_falls):
        raise InputError("nothing to learn: no clip is of a false alarm, or of a fall that is still missed")

    rehearsed = elsewhere.rehearsed(effort.rehearsed_visits, network, cache)
    falls_here = [
        trace_of(fall_here(marks[index // 2 % len(marks)], rng, index % 2 == 0), network, LEARNT_FLOOR_S)
        for index in with_progress(range(effort.falls_here), "Simulating falls in this room")
    ]
    fit(lesson, Examples(marks, falls_here, rehearsed), effort.steps, rng)

    at_the_places = [
        trace_of(fall_here(mark, rng, True), network)
        for mark in with_progress(marks * effort.falls_at_each_place, "Simulating falls at the marked places")
    ]
    benchmark = elsewhere.benchmark_falls(effort.benchmark_installations, network, cache)
    quiet = elsewhere.quiet_visits(effort.quiet_visits if missed_falls else 0, network, cache)
    falls = [*at_the_places, *benchmark, *(mark.trace for mark in marks if mark.clip.outcome != "no_fall")]
    offsets = Opinion(
        at_most_offset(judged(lesson, falls)) if false_alarms else SILENT.at_most,
        at_least_offset(judged(lesson, [*quiet, *(mark.trace for mark in marks)]))
        if missed_falls
        else SILENT.at_least,
    )

    by = {
        "data": "simulated" if all(mark.is_simulated for mark in marks) else "simulated+recorded",
        "outcomes": dict(Counter(mark.clip.outcome for mark in marks)),
        "offsets": offsets,
    }
    step = LessonStep(lesson, offsets)
    with tempfile.TemporaryDirectory(dir=cache) as trial:
        counts = _replayed(
            clips, marks, base, export_lesson(Path(trial), base, step, rehearsed[0], taught_for, by)
        )
    bundle = export_lesson(out, base, step, rehearsed[0], taught_for, by)
    simulated_falls = {"at_the_marked_places": len(at_the_places), "of_the_benchmark": len(benchmark)}
    return {
        "bundle": str(out),
        "id": bundle.id,
        "simulated": by["data"] == "simulated",
        "clips": counts,
        "simulated_falls": simulated_falls,
    }


def describe_teaching(report: dict[str, Any]) -> str:
    clips, falls = report["clips"], report["simulated_falls"]
    return "\n".join(
        [
            f"The clips{' (simulated)' if report['simulated'] else ''}, replayed with the lesson:",
            f"  False alarms that are gone: {clips['gone']} of {clips['false_alarms']}",
            f"  Missed falls that now alarm: {clips['caught']} of {clips['missed_falls']}",
            f"  Falls and tests that still alarm: {clips['falls']} of {clips['falls']}",
            f"No alarm was lost among {falls['at_the_marked_places']} simulated falls at the marked places, "
            f"or among {falls['of_the_benchmark']} of the benchmark's.",
            "The lesson has seen these clips, so expect it to do less well on later alarms.",
        ]
    )


def _marks_of_one_view(clips: Sequence[Path], base: Bundle, network_id: str) -> tuple[list[Mark], TaughtFor]:
    """Of the newest clip's."""
    if len(clips) > MOST_CLIPS:
        raise InputError(f"{len(clips)} clips are too many: a lesson takes at most {MOST_CLIPS}")
    marks, sites = [], set()
    for folder in with_progress(clips, "Replaying clips"):
        try:
            sites.add(read_clip(folder).site)
            marks += [read_mark(folder, base)] if len(sites) == 1 else []
        except InputError as error:
            note(f"{folder.name} is left out: {error}")
    if len(sites) > 1:
        raise InputError(f"a lesson is for one room, and these clips are of {', '.join(sorted(sites))}")
    if not marks:
        raise InputError("no clip gives a label: answer 'What happened?' for the room's alarms first")
    view = max(marks, key=lambda mark: mark.clip.ts).view
    taught_for = view.picture and TaughtFor(
        network_id=network_id, given=view.mounting.given, scenery=view.picture
    )
    if not (taught_for and view.is_as(taught_for)):
        raise InputError(
            "the newest clip shows no steady fixed echoes, so nothing would tell when the sensor is moved"
        )
    for mark in marks:
        if not mark.view.is_as(taught_for):
            note(f"{mark.folder.name} is left out: the sensor's view or mounting has changed since")
        elif mark.was_missed:
            note(f"{mark.folder.name}: the fall is taken to show from {mark.from_s:.0f} s into the clip")
    return [mark for mark in marks if mark.view.is_as(taught_for)], taught_for


def _replayed(clips: Sequence[Path], marks: Sequence[Mark], base: Bundle, new: Bundle) -> dict[str, int]:
    """Through the whole pipeline. Every clip of a fall counts, whether or not it gave a label."""
    marked = {mark.folder: mark for mark in marks}
    counts = dict.fromkeys(("false_alarms", "gone", "missed_falls", "caught", "falls"), 0)
    for folder in with_progress(clips, "Replaying clips with the lesson"):
        try:
            replay, mark = ClipReplay(open_recording(folder)), marked.get(folder)
        except InputError:  # it was named as left out
            continue
        if mark and mark.was_missed:
            counts["missed_falls"] += 1
            counts["caught"] += raised_s(replay, new) is not None
        elif mark and mark.clip.outcome == "no_fall" and mark.was_raised:
            counts["false_alarms"] += 1
            counts["gone"] += raised_s(replay, new) is None
        elif replay.clip.outcome in ("fall", "test"):
            if raised_s(replay, new) is not None:
                counts["falls"] += 1
            elif raised_s(replay, base) is not None:
                raise InputError(f"no bundle was written: with the lesson, {folder.name} no longer alarms")
    if not (counts["gone"] or counts["caught"]):
        raise InputError(
            "no bundle was written: no lesson that keeps every fall's alarm mends any of these clips. "
            "Try a zone, or move the sensor or the cause"
        )
    return counts
