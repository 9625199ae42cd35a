"""What the radar sees now: a pipeline on the service's frames, kept in step with the service's own watch."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import asdict
from typing import Any

from radard.common.errors import InputError
from radard.config import Config
from radard.config.plan import Plan
from radard.decisions.backstop import WAIT_S as BACKSTOP_WAIT_S
from radard.decisions.calibration import Calibration
from radard.decisions.watch import RoomWatch, SavedWatch
from radard.dsp import grid, profiles
from radard.model.classifier import Classifier
from radard.model.opening import choose_bundle
from radard.pipeline import Pipeline
from radard.sensor.source import SourceUnavailable
from radard.service.calibrated import CalibrationKeeper
from radard.service.frame_tap.client import TapSource, reach_service
from radard.service.frame_tap.protocol import ASK_STATUS, RoomStatus
from radard.setup.coverage import strength_of

IN_STEP_EVERY_S = 1.0
RECONNECT_S = 1.0
STALE_S = 2.0
CELL_M = 0.2
FARTHEST_M = 6.0
AGREES_WITHIN_M = 0.6
BODY_M = 0.5  # in range, each way
ECHO_FADES_DB = 1.0  # a map, so that the meter holds from one breath to the next


class LiveView:
    """`run` has a thread to itself. Other threads read its attributes, which are only ever replaced."""

    def __init__(self, config: Config) -> None:
        self.wants_staging = False
        self.is_paused = False  # leaves the processor to a calibration
        self.is_staging = False
        self.status: RoomStatus | None = None
        self.problems: list[str] = []  # the service's own
        self.outage: str | None = "waiting for the sensor"
        self.seen: dict[str, Any] | None = None
        self.calibration: Calibration | None = None
        self.has_moved = False
        self._config = config
        self._classifier = Classifier(choose_bundle(config.model, config.state_dir).bundle)
        self._pipeline: Pipeline | None = None
        self._walked: set[tuple[int, int]] = set()
        self._echo_db, self._drawn_s = 0.0, -math.inf

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                self._follow(self.wants_staging, stopping)
            except InputError as error:
                self.outage, self.status, self.seen, self._pipeline = str(error), None, None, None
                stopping.wait(RECONNECT_S)

    def _follow(self, staging: bool, stopping: threading.Event) -> None:
        """Staging lasts as long as the connection."""
        asked_s = -math.inf
        try:
            with reach_service(self._config, staging=staging) as service:
                while staging == self.wants_staging and not stopping.is_set():
                    has_frames = self._take_frame(service)
                    if time.monotonic() - asked_s >= IN_STEP_EVERY_S:
                        asked_s, self.status = time.monotonic(), service.run_errand(ASK_STATUS)
                        self.is_staging = staging
                        self.problems = [
                            each["detail"] for each in (service.health() or {}).get("problems", ())
                        ]
                        if has_frames:
                            self._fall_in_step(self.status, service)
        finally:
            self.is_staging = False

    def _take_frame(self, service: TapSource) -> bool:
        try:
            frame = service.read()
        except SourceUnavailable as error:
            self.outage, self.seen = str(error), None
            return False
        pipeline = self._pipeline
        if pipeline and pipeline.profile == service.profile and not self.is_paused:
            earlier = pipeline.range_profiles
            pipeline.on_frame(frame, frame.t_s)
            if pipeline.range_profiles is not earlier:
                self.outage, self.seen, self._drawn_s = None, self._describe(pipeline), frame.t_s
        if abs(frame.t_s - self._drawn_s) > STALE_S:  # this process may be behind, so it blames no sensor
            self.outage, self.seen = "there is no live picture just now", None
        return True

    def _fall_in_step(self, status: RoomStatus, service: TapSource) -> None:
        """The service has learnt its mounting for longer, and hears the carers' commands."""
        saved, config = (
            SavedWatch.model_validate(status.watch),
            Plan.checked(status.plan).put_into(self._config),
        )
        pipeline = self._pipeline
        if not pipeline or (pipeline.profile, pipeline.watch.view.typed) != (
            service.profile,
            saved.mounting.given,
        ):
            pipeline = Pipeline(config, service.profile, self._classifier, saved.mounting.given)
            self._walked = set()
        pipeline.use_plan(config, saved.mounting.given)
        CalibrationKeeper(config, service).refresh(pipeline)
        pipeline.watch.restore(saved)
        self._pipeline = pipeline
        self.calibration, self.has_moved = pipeline.watch.view.calibration, pipeline.watch.view.has_moved

    def _describe(self, pipeline: Pipeline) -> dict[str, Any]:
        watch, where = pipeline.watch, pipeline.watch.whereabouts()
        is_placed = where["posture"] is not None and where["x_m"] is not None
        if is_placed and _is_walking_at(watch, where):
            self._walked.add((math.floor(where["x_m"] / CELL_M), math.floor(where["y_m"] / CELL_M)))
        self._echo_db = max(_echo_db(pipeline, where["range_m"]), self._echo_db - ECHO_FADES_DB)
        return {
            "is_present": watch.present,
            "person": where if is_placed else None,
            "echo_db": round(self._echo_db),
            "echo": strength_of(self._echo_db),
            "alarm_share": round(_alarm_share(watch), 2),
            "is_in_lying_zone": watch.falls.lain_s > 0,
            "placement": asdict(watch.view.placement),
            "placement_source": watch.view.source,
            "cell_m": CELL_M,
            "walked": sorted(self._walked),
        }


def _is_walking_at(watch: RoomWatch, where: dict[str, Any]) -> bool:
    """An echo that is far from where the network has the person is a ghost, and would widen the walls."""
    if not (watch.state and watch.moving and where["posture"] == "upright" and where["range_m"] < FARTHEST_M):
        return False
    return math.dist((where["x_m"], where["y_m"]), watch.state.place_m[:2]) < AGREES_WITHIN_M


def _echo_db(pipeline: Pipeline, range_m: float | None) -> float:
    if range_m is None or pipeline.range_profiles is None:
        return 0.0
    near = pipeline.range_profiles[profiles.CLEAR][:, abs(grid.RANGES_M - range_m) < BODY_M]
    return float(near.max(initial=0)) * profiles.FULL_SCALE_DB


def _alarm_share(watch: RoomWatch) -> float:
    """Of the evidence that LYD needs, by whichever way is furthest along."""
    falls = watch.falls
    if falls.is_anybody_down:
        return 1.0
    return min(max(falls.down.level, falls.low.level, watch.backstop.lain_s / BACKSTOP_WAIT_S), 0.99)
