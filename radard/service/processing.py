"""The thread that runs the pipeline: frames and commands in, messages saved and then posted."""

from __future__ import annotations

import logging
import threading
import time
from typing import Callable

from radard.mqtt.link import BrokerLink
from radard.mqtt.outbox import KEPT_TOPICS, MAX_KEPT, MAX_PASSING
from radard.mqtt.topics import Message
from radard.pipeline import TICK_S, Pipeline
from radard.service.acquisition import Acquisition, Arrival
from radard.service.alert_clock import AlertClock
from radard.service.calibrated import CalibrationKeeper
from radard.service.clips.keeper import ClipKeeper
from radard.service.frame_tap.server import FrameTap
from radard.service.health import HealthMeter
from radard.service.outputs import Outputs
from radard.service.pull_cord import PullCord
from radard.service.shadow import ShadowKeeper
from radard.service.store import StateStore

log = logging.getLogger(__name__)

SAVE_OUTBOX_S = 2.0  # between looks at the outbox, so most episodes never touch the disk
SAVE_TIMERS_S = 30.0  # while somebody is in the room: what a kill can cost the clocks of the alarms
CLOCK_STEP_S = 2.0
BROKER_MAY_TAKE_S = 10.0


class Processing:
    """Alerts run on the frames' time, and on the monotonic clock while a live sensor gives none."""

    def __init__(
        self,
        pipeline: Pipeline,
        acquisition: Acquisition,
        link: BrokerLink,
        store: StateStore,
        tap: FrameTap,
        calibration: CalibrationKeeper,
        outputs: Outputs,
        clips: ClipKeeper,
        cord: PullCord,
        shadow: ShadowKeeper,
    ) -> None:
        self.problems: list[tuple[str, str]] = []
        self.is_finished = False
        self._pipeline = pipeline
        self._acquisition = acquisition
        self._link = link
        self._store = store
        self._tap = tap
        self._calibration = calibration
        self._outputs = outputs
        self._clips = clips
        self._cord = cord
        self._shadow = shadow
        self._was_staging = False
        self._stopping = threading.Event()
        self._now_s = 0.0
        self._started_s = time.monotonic()
        self._clock = AlertClock(self._started_s, hold_s=pipeline.sensor_fault_s)
        self._is_routine_stop = False
        self._date_offset_s = time.time() - self._started_s
        self._health = HealthMeter(pipeline, self._now_s)
        self._saved_s = self._now_s
        self._saved_alerts: object = None
        self._saved_ids: set[str] = set()
        self._compared_s = self._started_s

    def stop(self, is_routine: bool) -> None:
        self._is_routine_stop = is_routine
        self._stopping.set()

    def run(self, beat: Callable[..., None]) -> None:
        if not self._acquisition.is_live:
            beat(within_s=2 * BROKER_MAY_TAKE_S)
            self._link.has_tried.wait(BROKER_MAY_TAKE_S)  # or a fast replay could end before it connects
        self._publish(self._pipeline.on_tick(self._now_s))
        self._report_health(always=True)
        while not (self._stopping.is_set() or self._acquisition.has_ended):
            self._turn()
            beat()
        self._publish(self._pipeline.finish(self._now_s))
        if self._link.outbox.depth and not (self._link.is_connected or self._stopping.is_set()):
            log.warning("the source has ended: waiting for the broker to take what is left")
        while self._link.outbox.depth and not self._stopping.is_set():
            self._turn()
            beat()
        if self._is_routine_stop:
            self._report_health(always=True)
        self.save()
        self.is_finished = True

    def save(self, unposted: list[Message] | None = None) -> None:
        messages = self._link.outbox.kept() + (unposted or [])
        self._store.save(self._pipeline.snapshot(self._now_s), messages)
        self._saved_s, self._saved_alerts, self._saved_ids = self._now_s, self._essentials(), _ids(messages)

    def _turn(self) -> None:
        if not self._acquisition.is_live and self._link.outbox.passing > MAX_PASSING // 2:
            self._stopping.wait(0.01)  # a fast replay waits for the broker
            return
        arrival = self._acquisition.take(TICK_S)
        self._notice_surroundings()
        messages = self._on_arrival(arrival) if arrival else self._on_silence()
        messages += self._on_broker() + self._on_cord()
        messages += self._tap.errands.attend(self._pipeline, self._calibration, self._now_s)
        self._publish(messages, arrival)
        if arrival and messages:
            self._health.time_window(messages, time.monotonic() - arrival.monotonic_s)
        if messages or not arrival or self._health.is_due(self._now_s):
            self._report_health()

    def _on_broker(self) -> list[Message]:
        pipeline, commands = self._pipeline, self._link.commands
        state = self._link.take_earlier_state()
        messages = pipeline.on_earlier_state(state, self._now_s) if state else []
        for command in commands.take():
            log.info("command: %s", command.command)
            remark = self._clips.on_command(command, self._now_s)
            messages += pipeline.on_command(command, self._now_s, remark)
        return messages + [pipeline.writer.reply(answer, self._now_s) for answer in commands.take_refused()]

    def _on_cord(self) -> list[Message]:
        is_new_pull = self._cord.take_pull()
        return self._pipeline.on_cord(is_new_pull, self._now_s) if is_new_pull or self._cord.is_held else []

    def _on_arrival(self, arrival: Arrival) -> list[Message]:
        if arrival.profile != self._pipeline.profile:
            self._pipeline.use_profile(arrival.profile)
        t_s = arrival.frame.t_s
        now_s = self._clock.on_frame(t_s, arrival.monotonic_s) if self._acquisition.is_live else t_s
        self._now_s = max(self._now_s, now_s)
        return self._pipeline.on_frame(arrival.frame, self._now_s)

    def _on_silence(self) -> list[Message]:
        if self._acquisition.is_live:
            self._now_s = self._clock.on_silence(time.monotonic())
        if self._acquisition.unavailable:
            self._pipeline.on_source_unavailable(self._acquisition.unavailable)
        return self._pipeline.on_tick(self._now_s)

    def _notice_surroundings(self) -> None:
        self._calibration.refresh_if_due(self._pipeline)
        self._shadow.refresh(self._pipeline.alerts, self._now_s)
        if self._tap.staging != self._was_staging:
            self._was_staging = not self._was_staging
            self._pipeline.alerts.on_staging(self._was_staging, self._now_s)
        before_s, unix_s, after_s = time.monotonic(), time.time(), time.monotonic()
        step_s = unix_s - after_s - self._date_offset_s
        if abs(step_s) > CLOCK_STEP_S + after_s - before_s:
            self._date_offset_s += step_s
            log.warning("the date jumped by %+.0f s", step_s)
            self._pipeline.alerts.on_clock_step(step_s)
            self._clips.on_clock_step(step_s)

    def _publish(self, messages: list[Message], arrival: Arrival | None = None) -> None:
        """An alarm and its incident reach the disk together, and before the broker."""
        self._outputs.on_messages(messages)  # the room's own call waits for no disk
        if self._is_time_to_save():
            self.save([message for message in messages if message.topic in KEPT_TOPICS])
        if messages:
            self._link.post(messages)
        self._clips.on_turn(arrival.frame if arrival else None, messages, self._now_s)
        for topic, payload in messages:
            if topic == "alarm":
                log.info("alarm %s: %s in incident %s", payload["id"], payload["type"], payload["incident"])

    def _essentials(self) -> object:
        """A change in any of these is saved at once."""
        falls = self._pipeline.watch.falls
        return (
            self._pipeline.alerts.revision,
            self._pipeline.present,
            tuple(falls.bodies),
            falls.down.level > 0,
        )

    def _is_time_to_save(self) -> bool:
        if self._essentials() != self._saved_alerts:
            return True
        if self._pipeline.present and self._now_s - self._saved_s >= SAVE_TIMERS_S:
            return True
        if time.monotonic() - self._compared_s < SAVE_OUTBOX_S:
            return False
        self._compared_s = time.monotonic()
        return self._store.is_failing or _ids(self._link.outbox.kept()) != self._saved_ids

    def _report_health(self, always: bool = False) -> None:
        outbox = self._link.outbox
        problems = self._health.problems() + self._store.problems() + self._link.problems()
        problems += self._calibration.problems() + self._outputs.problems() + self._clips.problems()
        problems += self._cord.problems() + self._shadow.problems()
        if outbox.shed:
            problems.append(("storage", f"the outbox reached {MAX_KEPT} messages, and shed the least urgent"))
        if always or problems != self.problems or self._health.is_due(self._now_s):
            self.problems = problems
            health = self._health.report(
                self._now_s, problems, self._acquisition.dropped_frames, outbox.depth, self._is_routine_stop
            )
            self._tap.health = health.payload
            self._link.post([health])


def _ids(messages: list[Message]) -> set[str]:
    return {message.payload["id"] for message in messages}
