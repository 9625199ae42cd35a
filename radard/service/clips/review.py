"""What a change of setting or model would have done to the alarms that a room's clips hold."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any, Iterable, Sequence

from radard.common.errors import InputError
from radard.config import Config
from radard.config.settings import by_dotted_key, settings_of
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.recordings.recording import Recording, open_recording
from radard.service.clips.clip import read_clip
from radard.service.clips.replay import ClipReplay

_SOMEBODY_IS_DOWN = ("LYD", "NO_MOVEMENT")  # either calls a carer, so one stands for the other
_REVIEWED = (*_SOMEBODY_IS_DOWN, "LONG_STAY")
_GROUPS = {"fall": "Real falls", "no_fall": "False alarms", "test": "Tests", "unanswered": "Not answered"}


def review_clips(folders: Iterable[Path], config: Config | None, bundles: Sequence[Bundle]) -> dict[str, Any]:
    """The first bundle is tried. The rest may hold the one that the room ran."""
    reviews, unreadable, other_types = [], [], 0
    for folder in folders:
        try:
            if read_clip(folder).type in _REVIEWED:
                reviews.append(_review(open_recording(folder), config, bundles))
            else:
                other_types += 1
        except InputError as error:  # a power cut can leave one without frames
            unreadable.append(str(error))
    return {**_summary(reviews), "unreadable": unreadable, "other_types": other_types}


def _review(recording: Recording, config: Config | None, bundles: Sequence[Bundle]) -> dict[str, Any]:
    """An alarm counts as gone only if the clip gives it again without the change."""
    changed = ClipReplay(recording, config)
    clip, bundle = changed.clip, bundles[0]
    changes = _changes(changed.own_config, changed.config)
    own_bundle = next((each for each in bundles if each.id == clip.model), bundle)
    raised_s = _raised_s(changed, bundle)
    is_changed = bool(changes) or own_bundle is not bundle
    if raised_s is not None:
        result = "raised"
    elif is_changed and _raised_s(ClipReplay(recording), own_bundle) is not None:
        result = "gone"
    else:
        result = "not_reproduced"
    return {
        "clip": str(recording.folder),
        "simulated": recording.simulated,
        "type": clip.type,
        "outcome": clip.outcome or "unanswered",
        "note": clip.note,
        "changes": changes + [f"model: {clip.model} -> {bundle.id}"] * (clip.model != bundle.id),
        "result": result,
        "later_s": None if raised_s is None else round(raised_s - clip.alarm_s, 1) + 0.0,
        "watched_after_s": round(changed.end_s - clip.alarm_s, 1),
    }


def _raised_s(replay: ClipReplay, bundle: Bundle) -> float | None:
    """Of two alarms in one clip, a replayed one belongs to the nearer."""
    clip = replay.clip
    kinds = _SOMEBODY_IS_DOWN if clip.type in _SOMEBODY_IS_DOWN else (clip.type,)
    from_s = max(
        ((at_s + clip.alarm_s) / 2 for at_s, kind in clip.earlier_alarms if kind in kinds), default=0
    )
    with closing(Classifier(bundle)) as classifier:
        alarms = (payload for topic, payload in replay.messages(classifier) if topic == "alarm")
        return next((each["t"] for each in alarms if each["type"] in kinds and each["t"] >= from_s), None)


def _changes(old: Config, new: Config) -> list[str]:
    before, after = settings_of(old), settings_of(new)
    if "mounting" not in after:  # the clip's stays in force
        before.pop("mounting", None)
    before, after = by_dotted_key(before), by_dotted_key(after)
    differing = (key for key in {**before, **after} if before.get(key) != after.get(key))
    return [f"{key}: {before.get(key, 'none')} -> {after.get(key, 'none')}" for key in differing]


def _summary(reviews: Sequence[dict[str, Any]]) -> dict[str, Any]:
    counts: dict[str, dict[str, int]] = {}
    for review in reviews:
        group = counts.setdefault(review["outcome"], {"raised": 0, "gone": 0, "not_reproduced": 0})
        group[review["result"]] += 1
    return {
        "simulated": any(review["simulated"] for review in reviews),
        "changes": list(dict.fromkeys(change for review in reviews for change in review["changes"])),
        "outcomes": counts,
        "clips": list(reviews),
    }


def describe_clips(summary: dict[str, Any]) -> str:
    lines = [f"Clips{' (simulated)' if summary['simulated'] else ''}, replayed with these changes:"]
    lines += [f"  {change}" for change in summary["changes"] or ["none"]]
    for outcome, title in _GROUPS.items():
        if counts := summary["outcomes"].get(outcome):
            gone = "LOST" if outcome == "fall" and counts["gone"] else "gone"
            doubtful = f", {counts['not_reproduced']} not reproduced" * bool(counts["not_reproduced"])
            lines += ["", f"{title}: {counts['raised']} still raised, {counts['gone']} {gone}{doubtful}"]
            lines += [_line(review, gone) for review in summary["clips"] if review["outcome"] == outcome]
    if summary["other_types"]:
        lines += ["", f"Left out, as they are not of {', '.join(_REVIEWED)}: {summary['other_types']}"]
    if summary["unreadable"]:
        lines += ["", "Left out, as they can't be read:", *(f"  {why}" for why in summary["unreadable"])]
    if not summary["outcomes"].keys() & {"fall", "test"}:
        lines += ["", "No clip here is a fall or a test, so nothing shows that falls would still be caught."]
    return "\n".join(lines)


def _line(review: dict[str, Any], gone: str) -> str:
    later_s = review["later_s"]
    if review["result"] == "gone":
        result = f"{gone}: none by the clip's end, {review['watched_after_s']:.0f} s after"
    elif later_s is None:
        result = "not raised even without a change, so it shows nothing"
    elif abs(later_s) < 1:
        result = "raised as before"
    else:
        result = f"raised {abs(later_s):.0f} s {'later' if later_s > 0 else 'sooner'}"
    note = f"  {review['note']!r}" if review["note"] else ""
    return f"  {Path(review['clip']).name}  {result}{note}"
