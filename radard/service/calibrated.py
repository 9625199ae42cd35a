"""Keeps the pipeline on the config's plan, and on the stored calibration while that fits the board."""

from __future__ import annotations

import logging
import time
from pathlib import Path

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.config.plan import Plan
from radard.pipeline import Pipeline
from radard.recordings.recording import RecordingSource
from radard.sensor.placement import Placement
from radard.sensor.source import Source
from radard.service.replay import choose_placement
from radard.setup.store import fitting_calibration

log = logging.getLogger(__name__)

REREAD_S = 2.0


def typed_placement(config: Config, source: Source) -> Placement:
    if isinstance(source, RecordingSource):
        return choose_placement(config, source.recording)
    return config.mounting.to_placement()


class CalibrationKeeper:
    """One that can't be used leaves the config's mounting in force, and the self-check."""

    def __init__(self, config: Config, source: Source, config_path: Path | None = None) -> None:
        self._config, self._source, self._config_path = config, source, config_path
        self._problem: str | None = None
        self._read_s = 0.0

    def problems(self) -> list[tuple[str, str]]:
        return [("calibration", self._problem)] if self._problem else []

    def take_up_plan(self, pipeline: Pipeline) -> None:
        """Rereads the mounting, room and zones. Incidents are not touched, and a bad file changes nothing."""
        if self._config_path is None:
            raise InputError("the service was started without a config file: restart it")
        self._config = Plan.of(load_config(self._config_path)).put_into(self._config)
        log.info("taking up the mounting, room and zones of %s", self._config_path)
        pipeline.use_plan(self._config, typed_placement(self._config, self._source))
        self.refresh(pipeline)

    def refresh_if_due(self, pipeline: Pipeline) -> None:
        if time.monotonic() - self._read_s >= REREAD_S:
            self.refresh(pipeline)

    def refresh(self, pipeline: Pipeline) -> None:
        self._read_s = time.monotonic()
        board_id = self._source.board_id
        is_unopened = self._config.source.is_live and board_id is None and not pipeline.usable_frames
        try:
            calibration = fitting_calibration(self._config, board_id, any_board=is_unopened)
            self._problem = None
        except (InputError, OSError) as error:
            calibration, self._problem = None, str(error)
        if calibration != pipeline.watch.view.calibration:
            log.info("calibration: %s", f"that of {calibration.date}" if calibration else "none")
            pipeline.use_calibration(calibration)
