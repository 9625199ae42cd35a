"""What a change of setting or model would have done to the alarms that a room's clips hold."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any, Iterable, Sequence

from radard.alerts.incidents import RADAR_ALARMS
from radard.common.errors import InputError
from radard.config import Config
from radard.config.settings import by_dotted_key, settings_of
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.recordings.recording import Recording, open_recording
from radard.service.clips.clip import read_clip
from radard.service.clips.replay import ClipReplay

_REVIEWED = (*RADAR_ALARMS, "MISSED_FALL")
_RESULTS = ("raised", "gone", "not_reproduced", "caught", "missed")  # the last two are of missed falls
_SELDOM = {"not_reproduced": "not reproduced", "caught": "newly caught", "missed": "still MISSED"}
_GROUPS = {"fall": "Real falls", "no_fall": "False alarms", "test": "Tests", "unanswered": "Not answered"}


def review_clips(folders: Iterable[Path], config: Config | None, bundles: Sequence[Bundle]) -> dict[str, Any]:
    """The first bundle is tried. The rest may hold the one that the room ran."""
    reviews, unreadable, other_types = [], [], 0
    for folder in folders:
        try:
            clip = read_clip(folder)
            if clip.type in _REVIEWED and not clip.is_withdrawn:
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
    at_s = raised_s(changed, bundle)
    is_changed = bool(changes) or own_bundle is not bundle
    was_missed, is_raised = clip.type == "MISSED_FALL", at_s is not None
    was_raised = is_raised
    if is_changed and (was_missed or not is_raised):
        was_raised = raised_s(ClipReplay(recording), own_bundle) is not None
    if is_raised:
        result = "raised" if was_raised else "caught"
    else:
        result = "gone" if was_raised else "missed" if was_missed else "not_reproduced"
    return {
        "clip": str(recording.folder),
        "simulated": recording.simulated,
        "type": clip.type,
        "outcome": clip.outcome or "unanswered",
        "note": clip.note,
        "changes": changes + [f"model: {clip.model} -> {bundle.id}"] * (clip.model != bundle.id),
        "result": result,
        "later_s": None if at_s is None else round(at_s - clip.alarm_s, 1) + 0.0,
        "watched_after_s": round(changed.end_s - clip.alarm_s, 1),
    }


def raised_s(replay: ClipReplay, bundle: Bundle) -> float | None:
    kinds, from_s = replay.clip.alike_alarms, replay.clip.own_from_s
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
        group = counts.setdefault(review["outcome"], dict.fromkeys(_RESULTS, 0))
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
            others = "".join(f", {counts[key]} {words}" for key, words in _SELDOM.items() if counts[key])
            lines += ["", f"{title}: {counts['raised']} still raised, {counts['gone']} {gone}{others}"]
            lines += [_line(review, gone) for review in summary["clips"] if review["outcome"] == outcome]
    if summary["other_types"]:
        why = f"they were taken back or are not of {', '.join(_REVIEWED)}"
        lines += ["", f"Left out, as {why}: {summary['other_types']}"]
    if summary["unreadable"]:
        lines += ["", "Left out, as they can't be read:", *(f"  {why}" for why in summary["unreadable"])]
    if not summary["outcomes"].keys() & {"fall", "test"}:
        lines += ["", "No clip here is a fall or a test, so nothing shows that falls would still be caught."]
    return "\n".join(lines)


def _line(review: dict[str, Any], gone: str) -> str:
    later_s = review["later_s"]
    if review["type"] == "MISSED_FALL" and later_s is None:
        result = f"{gone if review['result'] == 'gone' else 'still MISSED'}: no alarm in the whole clip"
    elif review["type"] == "MISSED_FALL":
        how = "newly caught" if review["result"] == "caught" else "raised even without a change"
        result = f"{how}, {abs(later_s):.0f} s {'after' if later_s > 0 else 'before'} the reported time"
    elif review["result"] == "gone":
        result = f"{gone}: none by the clip's end, {review['watched_after_s']:.0f} s after"
    elif later_s is None:
        result = "not raised even without a change, so it shows nothing"
    elif abs(later_s) < 1:
        result = "raised as before"
    else:
        result = f"raised {abs(later_s):.0f} s {'later' if later_s > 0 else 'sooner'}"
    note = f"  {review['note']!r}" if review["note"] else ""
    return f"  {Path(review['clip']).name}  {result}{note}"
