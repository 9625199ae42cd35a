"""What an answered clip says: in which of its maps somebody was down, or nobody was."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from radard.alerts.incidents import RADAR_ALARMS, SOMEBODY_IS_DOWN
from radard.common.errors import InputError
from radard.decisions.backstop import FLOOR_M
from radard.decisions.view import View
from radard.dsp.grid import STEP_S
from radard.model import room_state as layout
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.recordings.recording import open_recording
from radard.sensor.profile import RadarProfile
from radard.service.clips.clip import Clip
from radard.service.clips.replay import ClipReplay
from radard.training.room_state.pool import compact
from radard.training.teaching.traces import DOWN, Trace

FALSE_BEFORE_S = 45.0  # the longest that the network's evidence builds
FALL_BEFORE_S, FALL_AFTER_S = 25.0, 5.0
# A missed fall is the stretch of this length that looks most like one, with some regard to the reported time.
MISSED_S, MISSED_NEAR_S, LEAST_LIKENESS = 40.0, 3000.0, 0.25
SOFT_LOGIT, PLAINLY_NOT, AROUND_S = 4.0, -5.0, 45.0


class NoLabel(InputError):
    """The clip teaches nothing, for the reason given."""


@dataclass(frozen=True)
class Mark:
    folder: Path
    clip: Clip
    is_simulated: bool
    was_raised: bool  # in the replay
    from_s: float  # of the labelled maps, in the clip
    trace: Trace
    state: np.ndarray  # of the network, as the trace begins
    view: View
    radar: RadarProfile

    @property
    def was_missed(self) -> bool:
        return self.clip.type == "MISSED_FALL" and not self.was_raised

    @property
    def place_m(self) -> tuple[float, float]:
        outputs = self.trace.outputs[self.trace.is_down == (self.clip.outcome != "no_fall")]
        likeliest = outputs[outputs[:, DOWN] >= np.median(outputs[:, DOWN])]
        x_m, y_m, _ = np.median(likeliest[:, layout.PLACE], axis=0).tolist()
        return x_m, y_m


def read_mark(folder: Path, bundle: Bundle) -> Mark:
    """`bundle` has no lesson."""
    recording = open_recording(folder)
    replay = ClipReplay(recording)
    clip = replay.clip
    _check_answer(clip)
    times_s: list[float] = []
    profiles, states, is_low, alarms_s = [], [], [], []
    with closing(Classifier(bundle)) as classifier:
        for now_s, pipeline, messages in replay.turns(classifier):
            watch = pipeline.watch
            alarms_s += [
                now_s for topic, said in messages if topic == "alarm" and said["type"] in SOMEBODY_IS_DOWN
            ]
            if watch.maps > len(times_s) and pipeline.range_profiles is not None:
                times_s.append(now_s)
                profiles.append(compact(pipeline.range_profiles))
                states.append(np.concatenate([watch.network.outputs, watch.network.state]))
                is_low.append(watch.backstop.height_m < FLOOR_M and not watch.backstop.silent_s)
    if not times_s or watch.view.fault:
        raise NoLabel("its sensor could not see the room")
    outputs, at_s = np.array(states), np.array(times_s)
    alarms_s = [t_s for t_s in alarms_s if t_s >= clip.own_from_s]
    down, low = outputs[:, DOWN], np.array(is_low)
    was_missed = clip.type == "MISSED_FALL" and not alarms_s
    span_s = _missed_span_s(clip, at_s, down, low) if was_missed else _alarm_span_s(clip, alarms_s)
    in_span = (span_s[0] <= at_s) & (at_s <= span_s[1])
    if clip.outcome == "no_fall":
        is_down, is_marked, kept = np.zeros(len(at_s), np.float32), in_span, in_span
    else:
        # What is plainly no fall around it is kept too, or the resident would pass for one.
        is_plain = (down < PLAINLY_NOT) & ~low
        is_marked = in_span & (~is_plain | was_missed)
        is_down = np.select([is_marked, is_plain], [1, 0], np.nan).astype(np.float32)
        kept = (span_s[0] - AROUND_S <= at_s) & (at_s <= span_s[1] + AROUND_S)
    if not is_marked.any():
        raise NoLabel("it shows nothing at the time of its alarm")
    setting = layout.setting_of(watch.view.placement, recording.profile.reach_m, pipeline.has_heights)
    trace = Trace(np.array(profiles)[kept], setting, is_down[kept], outputs[kept, : layout.OUTPUT_SIZE])
    state = outputs[kept.argmax(), layout.OUTPUT_SIZE :]
    return Mark(
        folder,
        clip,
        recording.simulated,
        bool(alarms_s),
        span_s[0],
        trace,
        state,
        watch.view,
        recording.profile,
    )


def _check_answer(clip: Clip) -> None:
    if clip.is_withdrawn:
        raise NoLabel("its report was taken back")
    if clip.type not in (*RADAR_ALARMS, "MISSED_FALL"):
        raise NoLabel(f"it is of a {clip.type}")
    if clip.outcome is None:
        raise NoLabel("it has no outcome")
    if clip.outcome != "no_fall" and clip.type not in ("LYD", "MISSED_FALL"):
        raise NoLabel(f"a {clip.type} does not say that anybody was on the floor")


def _alarm_span_s(clip: Clip, alarms_s: list[float]) -> tuple[float, float]:
    """An answer says nothing of what came before the last one, or after itself."""
    at_s = clip.alarm_s
    if clip.type == "MISSED_FALL":
        at_s = min(alarms_s, key=lambda t_s: abs(t_s - clip.alarm_s))
    before_s, after_s = (
        (FALSE_BEFORE_S, np.inf) if clip.outcome == "no_fall" else (FALL_BEFORE_S, FALL_AFTER_S)
    )
    resolves_s = [t_s for t_s, _ in clip.resolves]
    return (
        max([at_s - before_s, clip.own_from_s, *(t_s for t_s in resolves_s if t_s < at_s)]),
        min([at_s + after_s, *(t_s for t_s in resolves_s if t_s >= at_s)]),
    )


def _missed_span_s(clip: Clip, at_s: np.ndarray, down: np.ndarray, is_low: np.ndarray) -> tuple[float, float]:
    likeness = uniform_filter1d(
        expit(down / SOFT_LOGIT) + is_low / 2, round(MISSED_S / STEP_S), mode="constant"
    )
    best = (likeness - np.abs(at_s - clip.alarm_s) / MISSED_NEAR_S).argmax()
    if likeness[best] < LEAST_LIKENESS:
        raise NoLabel("no moment in it shows anything on the floor")
    return at_s[best] - MISSED_S / 2, at_s[best] + MISSED_S / 2
