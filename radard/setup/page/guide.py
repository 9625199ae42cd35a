"""Runs the calibration routine for the page, whole or one place again."""

from __future__ import annotations

import itertools
import logging
import math
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Iterator, Sequence

import numpy as np

from radard.common.errors import InputError
from radard.config import Config
from radard.sensor.paced import PacedSource
from radard.service.frame_tap.client import TappedSensor, reach_service
from radard.setup.assess import Assessment, assess
from radard.setup.coverage import STEP_M, Coverage, strength_of
from radard.setup.outcome import conclude_while_staged, describe_mounting, keep
from radard.setup.routine import Moment, follow_routine
from radard.setup.steps import LEAD_IN, SiteStep, places_in, steps_for
from radard.setup.store import REHEARSAL_BOARD, prepare_to_save
from radard.setup.survey import Survey

log = logging.getLogger(__name__)

_STARTING = {"prompt": "Get ready", "step": 0}
_WORKING = {"prompt": "Stay on your feet while it is worked out", "step": 0}
_COVERAGE_STRIDE = 2


@dataclass(frozen=True)
class _Result:
    survey: Survey
    board_id: str | None
    shown: dict[str, Any]


class Guide:
    def __init__(self, config: Config) -> None:
        self.prompt: dict[str, Any] | None = None  # while it runs
        self.failure: str | None = None  # why the last run stored nothing
        self._first_config = config
        self._result: _Result | None = None
        self._stop_reason: str | None = None
        self._thread: threading.Thread | None = None

    @property
    def result(self) -> dict[str, Any] | None:
        return self._result.shown if self._result else None

    def start(self, config: Config, place: str | None) -> None:
        """`place` names a failed check of the last result."""
        if place is not None and place not in (self.result or {}).get("retries", ()):
            raise InputError("only a place that has just failed can be tried again alone")
        prepare_to_save(config.state_dir)
        self.prompt, self.failure, self._stop_reason = _STARTING, None, None
        self._thread = threading.Thread(target=self._run, args=(config, place), name="guide", daemon=True)
        self._thread.start()

    def stop(self, reason: str) -> None:
        """Once all the frames are in, the result is stored all the same."""
        self._stop_reason = reason

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def forget(self) -> None:
        self._result = self.failure = None

    def _run(self, config: Config, place: str | None) -> None:
        try:
            self._guide(config, place)
        except (InputError, OSError) as error:
            self.failure = str(error)
        except Exception as error:  # or the page would wait for ever
            log.exception("the calibration failed")
            self.failure = f"the calibration failed ({type(error).__name__}): see the terminal"
        finally:
            self.prompt = None

    def _guide(self, config: Config, place: str | None) -> None:
        earlier = self._result if place else None
        span = places_in(earlier.survey.steps)[place] if earlier and place else slice(0)
        steps = [LEAD_IN, *earlier.survey.steps[span]] if earlier else steps_for(config)
        with self._sensor(steps) as sensor:
            if earlier and (sensor.board_id, sensor.profile) != (earlier.board_id, earlier.survey.profile):
                raise InputError("the sensor or its settings have changed: run the whole calibration again")
            survey, frames = Survey(steps, sensor.profile), sensor.frames()
            for moment in follow_routine(steps, frames):
                if self._stop_reason:
                    raise InputError(self._stop_reason)
                self.prompt = _prompt_for(moment, steps)
                survey.add(moment)
            self.prompt = _WORKING
            survey.require_whole()
            whole = earlier.survey.with_place_from(survey, span) if earlier else survey
            conclude_while_staged(
                lambda: self._conclude(whole, config, sensor.board_id), frames if sensor.from_service else ()
            )

    def _conclude(self, survey: Survey, config: Config, board_id: str | None) -> None:
        assessment = assess(survey, config, board_id, config.mounting.to_placement())
        if keep(assessment, config)["stored"] is None:
            raise InputError(assessment.checks[0].detail)
        self._result = _Result(survey, board_id, _shown(assessment, survey))

    @contextmanager
    def _sensor(self, steps: Sequence[SiteStep]) -> Iterator[TappedSensor]:
        """The simulated source's person follows no prompts, so an installer who does takes their place."""
        config = self._first_config  # as the simulated room was built
        if config.source.type != "simulated":
            with reach_service(config, staging=True) as service:
                yield TappedSensor(service)
            return
        from radard.setup.rehearsal import routine_scene  # kept out of a real device's memory
        from radard.sim.source import SimulatedSource, demo_scene

        seed = config.source.seed
        site = demo_scene(seed, config.radar.to_profile(), config.mounting.to_placement()).site
        installer = SimulatedSource(routine_scene(seed, seed, steps, site=site))
        sensor = TappedSensor(PacedSource(installer, config.source.speed))
        sensor.board_id = REHEARSAL_BOARD
        yield sensor


def _prompt_for(moment: Moment, steps: Sequence[SiteStep]) -> dict[str, Any]:
    following = steps[moment.index + 1 : moment.index + 2]
    return {
        "prompt": moment.step.prompt,
        "step": moment.index + 1,
        "steps": len(steps),
        "left_s": math.ceil(moment.left_s - 1e-6),
        "is_measuring": moment.step.label is not None,
        "then": following[0].prompt if following else "Finished",
    }


def _shown(assessment: Assessment, survey: Survey) -> dict[str, Any]:
    assert assessment.calibration and assessment.coverage
    places = places_in(survey.steps)
    return {
        "checks": [check.model_dump() for check in assessment.checks],
        "retries": [check.name for check in assessment.checks if not check.passed and check.name in places],
        "mounting": describe_mounting(assessment.calibration),
        "needs_restart": assessment.calibration.profile is not None,
        "blind_share": assessment.coverage.blind_share,
        "coverage": list(_strips(assessment.coverage)),
    }


def _strips(coverage: Coverage) -> Iterator[dict[str, Any]]:
    """Runs of floor of one strength, each as an area."""
    size_m, every = _COVERAGE_STRIDE * STEP_M, slice(None, None, _COVERAGE_STRIDE)
    for y_m, row_db in zip(coverage.y_m[every, 0].tolist(), coverage.level_db[every, every]):
        x_m = float(coverage.x_m[0, 0])
        for strength, run in itertools.groupby(row_db, lambda db: None if np.isnan(db) else strength_of(db)):
            start_m, x_m = x_m, x_m + size_m * len(list(run))
            if strength:
                x_ends, y_ends = np.round(
                    np.subtract([[start_m, x_m], [y_m, y_m + size_m]], size_m / 2), 2
                ).tolist()
                yield {"strength": strength, "x_m": x_ends, "y_m": y_ends}
