"""Keeps the pipeline on the stored calibration, for as long as that fits the board."""

from __future__ import annotations

import logging
import time

from radard.common.errors import InputError
from radard.config import Config
from radard.pipeline import Pipeline
from radard.sensor.source import Source
from radard.setup.store import fitting_calibration

log = logging.getLogger(__name__)

REREAD_S = 2.0


class CalibrationKeeper:
    """One that can't be used leaves the config's mounting in force, and the self-check."""

    def __init__(self, config: Config, source: Source) -> None:
        self._config, self._source = config, source
        self._problem: str | None = None
        self._read_s = 0.0

    def problems(self) -> list[tuple[str, str]]:
        return [("calibration", self._problem)] if self._problem else []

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
        if calibration != pipeline.watch.calibration:
            log.info("calibration: %s", f"that of {calibration.date}" if calibration else "none")
            pipeline.use_calibration(calibration)
