"""`radard run`: three threads around the pipeline, and the main one watching them."""

from __future__ import annotations

import logging
import secrets
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

from radard.common.errors import InputError
from radard.config import Config
from radard.model.classifier import Classifier
from radard.mqtt.link import FLUSH_S, GOODBYE_S, BrokerLink
from radard.pipeline import Pipeline
from radard.recordings.recording import RecordingSource
from radard.sensor.paced import PacedSource
from radard.sensor.source import Source
from radard.service.acquisition import Acquisition
from radard.service.calibrated import CalibrationKeeper, typed_placement
from radard.service.clips.keeper import ClipKeeper
from radard.service.frame_tap.server import FrameTap
from radard.service.outputs import Outputs
from radard.service.processing import Processing
from radard.service.pull_cord import PullCord
from radard.service.replay import too_short_note
from radard.service.shadow import ShadowKeeper
from radard.service.store import StateStore
from radard.service.supervisor import Worker
from radard.service.systemd import Notifier

log = logging.getLogger(__name__)

SUPERVISE_S = 0.5
JOIN_S = 1.0
STALLED = "processing hung or crashed, and the daemon was restarted"


class Daemon:
    """It needs neither sensor nor broker to start. A source that is not live is run on its own time."""

    def __init__(
        self, config: Config, source: Source, classifier: Classifier, config_path: Path | None = None
    ) -> None:
        self._config, self._classifier = config, classifier
        self._is_live = config.source.is_live
        self._unpaced = source
        self._source = source if self._is_live else PacedSource(source, config.source.speed)
        self._placement = typed_placement(config, source)
        if isinstance(source, RecordingSource) and (note := too_short_note(source.recording, classifier)):
            log.warning("%s", note)
        self._calibration = CalibrationKeeper(config, source, config_path)
        self._shadow = ShadowKeeper(config)
        self._is_asked_to_stop = False
        self._worker_ended = threading.Event()
        self._workers: list[Worker] = []
        self._notifier = Notifier()
        self._told: tuple[bool, list[tuple[str, str]]] | None = None

    @property
    def has_stuck_threads(self) -> bool:
        return any(worker.is_running for worker in self._workers)

    def stop(self) -> None:
        """Takes no lock, so a signal handler may call it."""
        self._is_asked_to_stop = True

    def run(self) -> bool:
        """Until `stop` or the end of the source. False if a thread died or hung, which a restart may cure."""
        config = self._config
        with ExitStack() as stack:
            link = stack.enter_context(closing(BrokerLink(config)))
            store = stack.enter_context(closing(StateStore(config.state_dir)))
            pipeline = self._resume(store, link)
            clips = stack.enter_context(closing(ClipKeeper(config, pipeline, self._unpaced)))
            outputs = stack.enter_context(closing(Outputs(config.outputs)))
            cord = stack.enter_context(closing(PullCord(config.pull_cord)))
            tap = FrameTap(config.state_dir, self._source)
            acquisition = Acquisition(self._source, self._is_live, tap.offer)
            processing = Processing(
                pipeline, acquisition, link, store, tap, self._calibration, outputs, clips, cord, self._shadow
            )
            reading = Worker("acquisition", acquisition.run, self._worker_ended)
            thinking = Worker("processing", processing.run, self._worker_ended)
            sending = Worker("mqtt", link.run, self._worker_ended)
            self._workers = [sending, thinking, reading]
            tap.start()
            for worker in self._workers:
                worker.start()
            log.info("watching %s, with the %s source", config.site, config.source.type)
            self._notifier.notify("READY=1")
            failed = self._supervise(processing, link)

            self._notifier.notify("STOPPING=1")
            if failed is thinking:
                store.note_stall()
            acquisition.stop()
            processing.stop(is_routine=failed is None)
            tap.close()
            thinking.join(JOIN_S)
            link.stop()
            sending.join(FLUSH_S + GOODBYE_S if link.is_connected else 0.1)
            if processing.is_finished:
                processing.save()  # without what the broker has taken since
            reading.join(JOIN_S / 2)
        if failed:
            _report_failure(failed)
        return failed is None

    def _new_pipeline(self) -> Pipeline:
        pipeline = Pipeline(
            self._config,
            self._source.profile,
            self._classifier,
            self._placement,
            instance=secrets.token_hex(6),
            unix_time=lambda _now_s: time.time(),
        )
        self._calibration.refresh(pipeline)
        self._shadow.refresh(pipeline.alerts, now_s=0.0)
        return pipeline

    def _resume(self, store: StateStore, link: BrokerLink) -> Pipeline:
        saved = store.open()
        link.post(saved.messages)
        pipeline = self._new_pipeline()
        if saved.alerts is not None:
            try:
                pipeline.restore(saved.alerts, now_s=0.0)
            except (LookupError, TypeError, ValueError) as error:
                store.give_up_file(repr(error))
                pipeline = self._new_pipeline()
        if store.take_stall():
            pipeline.alerts.on_fault("SENSOR_FAULT", STALLED, now_s=0.0)
        return pipeline

    def _supervise(self, processing: Processing, link: BrokerLink) -> Worker | None:
        """Feeds the watchdog only while every thread makes progress. Returns the one that failed."""
        while not (self._is_asked_to_stop or processing.is_finished):
            for worker in self._workers:
                if worker.has_failed:
                    return worker
            if not any(worker.overdue_s for worker in self._workers):
                self._notifier.notify("WATCHDOG=1")
            self._tell(link.is_connected, processing.problems)
            if self._worker_ended.wait(SUPERVISE_S):
                self._worker_ended.clear()
        return None

    def _tell(self, is_connected: bool, problems: list[tuple[str, str]]) -> None:
        if (is_connected, problems) == self._told:
            return
        was_connected, earlier = self._told or (False, [])
        self._told = is_connected, problems
        if is_connected and not was_connected:
            log.info("connected to the broker at %s:%d", self._config.mqtt.host, self._config.mqtt.port)
        for kind, detail in problems:
            if (kind, detail) not in earlier:
                log.warning("%s: %s", kind, detail)
        for kind in sorted({kind for kind, _ in earlier} - {kind for kind, _ in problems}):
            log.info("%s: all right again", kind)
        status = "; ".join(detail for _, detail in problems) or f"watching {self._config.site}"
        self._notifier.notify(f"STATUS={' '.join(status.split())}")


def _report_failure(worker: Worker) -> None:
    if isinstance(worker.error, InputError):
        raise worker.error
    log.critical("the %s thread %s", worker.name, "died" if worker.error else "hangs", exc_info=worker.error)
