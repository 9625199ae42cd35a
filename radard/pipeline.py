"""Frames in, messages out. It has no thread, socket, file or clock, so everything that runs it agrees."""

from __future__ import annotations

import logging
import math
from dataclasses import replace
from typing import Any, Callable, Iterator

import numpy as np

from radard.alerts.engine import AlertEngine
from radard.alerts.episodes import NO_ACTIVITY, Episodes
from radard.config import Config
from radard.decisions.agreement import agreeing
from radard.decisions.calibration import OUT_OF_DATE, Calibration
from radard.decisions.falls import Change
from radard.decisions.site_plan import open_watch, places_of, zone_areas
from radard.decisions.watch import SavedWatch
from radard.dsp import grid
from radard.dsp.front_end import FrontEnd, Observation
from radard.dsp.pooling import Pooled
from radard.dsp.profiles import range_profiles
from radard.dsp.reception import Reception
from radard.model.classifier import Classifier
from radard.model.idling import Idler
from radard.mqtt.messages import Command, State
from radard.mqtt.obeying import obey
from radard.mqtt.payloads import MessageWriter, read_closure
from radard.mqtt.provenance import raised_by
from radard.mqtt.topics import Message
from radard.recordings.labels import Prediction, Segment
from radard.sensor.frame_checks import FrameCheck, SensorWatch, mend_dropouts
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame

log = logging.getLogger(__name__)

TICK_S = 0.19  # frames bring a tick about this often
LONGEST_TICK_S = 1.0


class Pipeline:
    """`now_s` is monotonic, and `unix_time` turns it into a date. Call `on_tick` while no frames come."""

    def __init__(
        self,
        config: Config,
        profile: RadarProfile,
        classifier: Classifier,
        placement: Placement | None = None,
        *,
        instance: str = "replay",
        unix_time: Callable[[float], float] = lambda now_s: now_s,
    ) -> None:
        manifest = classifier.bundle.manifest
        self.window_s = manifest.window_maps * manifest.map_period_s
        self.sensor_fault_s = config.alerts.sensor_fault_s
        self.classifier = classifier
        self.writer = MessageWriter(config.site, instance, unix_time)
        placement = placement or config.mounting.to_placement()
        self.watch = open_watch(config, classifier.bundle, placement, profile)
        self.alerts = AlertEngine(config.alerts, self.writer.new_id, unix_time, self.watch.release)
        self.range_profiles: np.ndarray | None = None  # of the latest map
        self.usable_frames = 0
        self.unusable_frames = 0
        self._idler = Idler(classifier)
        self._sensor = SensorWatch(self.sensor_fault_s, self.window_s)
        self._episodes = Episodes(self.window_s)
        self._tick_s = -math.inf
        self._maps_lost = False
        self._where = self.watch.whereabouts()  # as of the latest map
        self._told_present: bool | None = None
        self._told_revision: int | None = None
        self.config = config
        self.use_profile(profile)

    @property
    def present(self) -> bool:
        return self.watch.present

    @property
    def has_heights(self) -> bool:
        return self._has_angles and self.watch.view.fault is None

    @property
    def _has_angles(self) -> bool:
        return self.front_end.pooler.range_doppler.has_angles and not self.reception.lacks_antenna

    def site_problems(self) -> list[str]:
        """What works less well than it could. A fault is told as MOUNTING."""
        placed = zone_areas(self.config, self.watch.view.calibration)
        unplaced = [zone.name for zone in self.config.zones if zone.name not in placed]
        problems = [f"zone {name} has no place yet: run radard calibrate" for name in unplaced]
        if self.watch.view.has_moved and not self.watch.view.fault:
            since, cure = "the room was drawn", "check and redraw them in radard setup, or "
            if self.watch.view.calibration:
                since, cure = "the calibration", ""
            problems.append(
                f"the sensor or furniture has moved since {since}, so the walls and zones are off, "
                f"and a bather or a neighbour can raise a false alarm: {cure}run radard calibrate"
            )
        problems += [f"{OUT_OF_DATE}. {loss}: run radard calibrate" for loss in self._calibrations_losses()]
        if self.watch.is_often_unsure:
            problems.append(
                "the network is often unsure of what it sees here: run radard calibrate, and aim the sensor"
            )
        return problems

    def _calibrations_losses(self) -> Iterator[str]:
        calibration = self.watch.view.calibration
        if calibration and not self.watch.view.can_tell_a_move:
            yield "It has no static echo for these radar settings, so it can't tell if the sensor has moved"
        if calibration and calibration.checks and calibration.network_id != self.watch.network.id:
            yield "Its places were tried with another fall detector, so it doesn't prove that falls are seen"

    def use_profile(self, profile: RadarProfile) -> None:
        """Starts the front end afresh, for a sensor whose settings read back otherwise than asked."""
        self.profile = profile
        self.front_end = FrontEnd(profile, self.watch.view.placement, grid.STEP_S)
        map_period_s = self.classifier.bundle.manifest.map_period_s
        # The room-state network keeps its own pace, whatever a model's is.
        self._models_own = (
            None if map_period_s == grid.STEP_S else FrontEnd(profile, map_period_s=map_period_s)
        )
        self._check = FrameCheck(profile.frame_shape)
        self.reception = Reception(profile)
        self._maps_lost = True
        self.watch.use_profile(profile)

    def use_calibration(self, calibration: Calibration | None) -> None:
        self.watch.view.use_site(calibration, places_of(self.config, calibration))

    def use_plan(self, config: Config, placement: Placement) -> None:
        """Takes up the mounting, room and zones of that config, and nothing else."""
        self.config = config
        self.watch.view.use_plan(placement, places_of(config, self.watch.view.calibration))

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {**self.alerts.snapshot(now_s), "watch": self.watch.snapshot().model_dump(mode="json")}

    def restore(self, saved: dict[str, Any], now_s: float) -> None:
        self.watch.restore(SavedWatch.model_validate(saved["watch"]))
        self.alerts.restore(saved, now_s)

    def on_frame(self, frame: Frame, now_s: float) -> list[Message]:
        self.writer.first_frame_s = now_s - frame.t_s
        messages = self.on_tick(now_s) if now_s - self._tick_s >= TICK_S else []
        mended = mend_dropouts(frame.counts)
        counts = frame.counts if mended is None else mended
        flaw = self._check.flaw(counts)
        if flaw:  # the front end sees the gap in the frames' times
            self.unusable_frames += 1
            self._sensor.frame_flaw = flaw
            return messages
        counts = self.reception.on_frame(counts, frame.t_s, had_dropouts=mended is not None)
        if counts is not frame.counts:
            frame = replace(frame, counts=counts)
        self.usable_frames += 1
        self._sensor.on_usable_frame(now_s)
        for pooled in self.front_end.pooler.push(frame):
            messages += self._on_pooled(pooled, now_s)
        for observation in self._aimed(self._models_own).push(frame) if self._models_own else ():
            messages += self._label(observation, now_s)
        return messages

    def on_tick(self, now_s: float) -> list[Message]:
        step_s, self._tick_s = min(now_s - self._tick_s, LONGEST_TICK_S), now_s
        self._on_changes(self.watch.on_tick(step_s, now_s), now_s)
        reason = self._sensor_fault(now_s)
        if reason:
            self.alerts.on_fault("SENSOR_FAULT", reason, now_s)
        self.alerts.on_tick(now_s)
        return self._news(now_s) + self._episode(self._episodes.on_tick(now_s), now_s)

    def on_cord(self, is_new_pull: bool, now_s: float) -> list[Message]:
        self.alerts.on_cord(is_new_pull, now_s)
        return self._news(now_s)

    def on_command(self, command: Command, now_s: float, remark: str | None = None) -> list[Message]:
        """`remark` is for the reply, where that has nothing else to say."""
        answer = obey(command, self.alerts, self.writer, now_s)
        answer = answer._replace(detail=answer.detail or remark)
        return [*self._news(now_s), self.writer.reply(answer, now_s)]

    def on_earlier_state(self, state: State, now_s: float) -> list[Message]:
        """The broker's retained `state`, which may know more than the disk did."""
        ended_ids = [each.incident for each in state.incidents if not each.active]
        self.alerts.recall(map(read_closure, state.closures), ended_ids, now_s)
        return self._news(now_s)

    def on_source_unavailable(self, reason: str) -> None:
        """The reason that a SENSOR_FAULT will give, if it comes to one."""
        self._sensor.frame_flaw = reason

    def finish(self, now_s: float) -> list[Message]:
        """No more frames will come."""
        return self._episode(self._episodes.finish(), now_s)

    def _sensor_fault(self, now_s: float) -> str | None:
        return (
            self._sensor.fault(now_s)
            or self.watch.network_flaw
            or (self.reception.flaw if self.usable_frames else None)
        )

    def _on_pooled(self, pooled: Pooled, now_s: float) -> list[Message]:
        messages = []
        for observation in self._aimed(self.front_end).observe(pooled):
            self._watch_room(observation, pooled, now_s - (pooled.ends_s[-1] - observation.t_s))
            messages += self._news(now_s) if self._models_own else self._label(observation, now_s)
        return messages

    def _watch_room(self, observation: Observation, pooled: Pooled, now_s: float) -> None:
        watch = self.watch
        if self.reception.is_clean:  # or it would blame the mounting for noise
            watch.on_view(pooled.counts, observation.echoes.noise_counts, now_s)
        self.range_profiles = rows = range_profiles(observation.echoes, watch.view.placement)
        self._on_changes(watch.on_map(rows, now_s, self._has_angles), now_s)
        self.alerts.on_fault("MOUNTING", watch.view.fault, now_s)
        step_s = 0.0 if watch.is_in_bed or watch.network_flaw else grid.STEP_S
        self._where = watch.whereabouts()
        where = {name: value for name, value in self._where.items() if name != "posture"}
        self.alerts.on_room(watch.present, watch.moving, step_s, where, now_s)

    def _on_changes(self, changes: list[Change], now_s: float) -> None:
        for change in changes:
            self.alerts.on_change(change, now_s)

    def _label(self, observation: Observation, now_s: float) -> list[Message]:
        prediction = self._classify(observation)
        if prediction is None:
            return self._news(now_s)
        self._sensor.on_prediction(now_s)
        if self.reception.is_clean and not self._sensor_fault(now_s):
            self.alerts.on_fault("SENSOR_FAULT", None, now_s)
        if not self.watch.network_flaw:
            prediction = agreeing(prediction, self.present, self.watch.falls.is_anybody_down)
        activity = self.writer.activity(prediction, self._where, self.has_heights, now_s)
        label = activity.payload["label"] if self.present else NO_ACTIVITY
        return [*self._news(now_s), activity, *self._episode(self._episodes.on_label(label, now_s), now_s)]

    def _aimed(self, front_end: FrontEnd) -> FrontEnd:
        front_end.placement, front_end.trusts_angles = self.watch.view.placement, self.has_heights
        return front_end

    def _classify(self, observation: Observation) -> Prediction | None:
        """Whatever goes wrong in the model, the alarms go on."""
        after_gap, self._maps_lost = observation.after_gap or self._maps_lost, False
        # In an empty room, `agreeing` makes EMPTY of any label.
        is_wanted = self.present or self.watch.network_flaw is not None
        try:
            prediction = self._idler.push(observation, after_gap, is_wanted)
            if prediction and not math.isfinite(sum(prediction.probabilities.values())):
                raise ArithmeticError("the model's output is not a number")
        except Exception as error:
            if self._sensor.inference_flaw is None:
                log.exception("the classifier failed")
            self._sensor.inference_flaw = f"inference has stopped ({type(error).__name__})"
            self._maps_lost = True
            return None
        return prediction

    def _news(self, now_s: float) -> list[Message]:
        alerts, writer = self.alerts, self.writer
        messages = []
        if self.present != self._told_present:
            self._told_present = self.present
            fields: dict[str, Any] = {"present": self._told_present}
            messages.append(writer.message("presence", fields, now_s))
        if alerts.revision != self._told_revision:
            self._told_revision = alerts.revision
            for alarm in alerts.take_alarms():
                origin = raised_by(self.config, self.classifier.bundle.id, self.watch.view.calibration)
                messages.append(writer.alarm(alarm, origin, now_s))
            messages.append(writer.state(alerts, now_s))
        return messages

    def _episode(self, episode: Segment | None, now_s: float) -> list[Message]:
        return [self.writer.episode(episode, now_s)] if episode else []
