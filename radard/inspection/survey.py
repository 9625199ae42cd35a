"""One pass over a recording, which keeps what the report and the picture need."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from radard.config import Config
from radard.decisions.site_plan import open_watch
from radard.dsp import grid
from radard.dsp.front_end import FrontEnd, Observation
from radard.inspection.quality import QualityMeter
from radard.inspection.reasons import Reasons
from radard.model.opening import choose_bundle
from radard.recordings.recording import Recording
from radard.setup.detections import leading_detection, locate
from radard.setup.movers import MOVING, profiles_of

MAP_PERIOD_S = 0.2
MOVING_DB = 17.0
MAX_COLUMNS = 1500  # a longer recording keeps the strongest of each column's maps


class Survey:
    """Powers are over the noise floor, and NaN where the recording has no map."""

    def __init__(self, recording: Recording, config: Config) -> None:
        placement = config.mounting.for_recording(recording.placement, recording.simulated)
        self.recording, self.placement = recording, placement
        self.segments = recording.segments
        maps = math.ceil(recording.duration_s / MAP_PERIOD_S - 1e-6)
        self.column_s = MAP_PERIOD_S * math.ceil(maps / MAX_COLUMNS)
        columns = math.ceil(recording.duration_s / self.column_s - 1e-6)
        self.by_range = np.full((grid.RANGE_BINS, columns), np.nan)
        self.by_speed = np.full((grid.SPEED_BINS, columns), np.nan)
        self.track: list[tuple[float, float, float]] = []  # t_s, range_m and height_m, which may be NaN
        self.busiest: Observation | None = None
        self.maps = self.moving_maps = 0
        self._most_movement = -1.0

        front_end, meter = (
            FrontEnd(recording.profile, placement, MAP_PERIOD_S),
            QualityMeter(recording.profile),
        )
        self.has_heights = front_end.has_angles
        bundle = choose_bundle(config.model, config.state_dir).bundle
        self.reasons = Reasons(open_watch(config, bundle, placement, recording.profile), self.has_heights)
        for frame in recording.frames():
            meter.push(frame.counts)
            for observation in front_end.push(frame):
                self._note(observation)
        self.quality = meter.result()

    def _note(self, observation: Observation) -> None:
        power, profiles = observation.echoes.snr.mean(axis=0), profiles_of(observation.echoes)
        column = min(int((observation.t_s - MAP_PERIOD_S / 2) / self.column_s), self.by_range.shape[1] - 1)
        self.by_range[:, column] = np.fmax(self.by_range[:, column], power.max(axis=1))
        self.by_speed[:, column] = np.fmax(self.by_speed[:, column], power.max(axis=0))
        self.maps += 1
        self.reasons.note(observation)
        self.moving_maps += bool(profiles.power[MOVING].sum() >= 10 ** (MOVING_DB / 10))
        if body := leading_detection(profiles, profiles.power):
            locate([body], self.placement, self.recording.profile.reach_m)
            self.track.append((observation.t_s, body.range_m, body.at_m[2] if self.has_heights else math.nan))
        movement = float((np.log1p(power) * np.abs(grid.SPEEDS_M_S)).sum())
        if movement > self._most_movement:
            self.busiest, self._most_movement = observation, movement

    def report(self) -> dict[str, Any]:
        recording, profile = self.recording, self.recording.profile
        derived = ("range_bin_m", "reach_m", "speed_bin_m_s", "max_speed_m_s")
        labelled_s: dict[str, float] = defaultdict(float)
        for segment in self.segments:
            labelled_s[segment.label] += segment.end_s - segment.start_s
        return {
            "folder": str(recording.folder),
            "person": recording.person,
            "simulated": recording.simulated,
            "frames": len(recording),
            "duration_s": round(recording.duration_s, 3),
            "frame_rate_hz": round(1 / profile.frame_period_s, 2),
            "gaps": int(np.count_nonzero(recording.lost_before)),
            "lost_frames": int(recording.lost_before.sum()),
            "settings": {**asdict(profile), **{name: round(getattr(profile, name), 4) for name in derived}},
            "mounting": asdict(self.placement),
            "has_heights": self.has_heights,
            "signal": asdict(self.quality),
            "strongest_echo_db": round(10 * math.log10(max(np.nanmax(self.by_range), 1)), 1)
            if self.maps
            else None,
            "moving_share": round(self.moving_maps / self.maps, 3) if self.maps else None,
            "labelled_s": {label: round(seconds, 1) for label, seconds in labelled_s.items()},
            "problems": self._problems(),
        }

    def _problems(self) -> list[str]:
        problems = [
            ": ".join(found)
            for found in (self.quality.noise_problem(), self.quality.clipping_problem())
            if found
        ]
        problems += [
            f"{count} frames are unusable: {why}" for why, count in self.quality.unusable_frames.items()
        ]
        is_ideal = not (self.placement.mirrored or self.placement.up_phase_rad)
        if is_ideal and self.has_heights and not self.recording.simulated:
            problems.append(
                "the mounting is unmirrored and free of phase offsets, as no real board is, so heights "
                "are wrong: delete mirrored and both offsets from it, in radard.json or the config"
            )
        if not self.recording.finished:
            problems.append("the recording was cut off, or is still being written")
        return problems
