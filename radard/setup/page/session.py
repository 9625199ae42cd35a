"""One set-up, from the link to the answered test alarm: all that the page can see and do."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from radard.common.errors import InputError
from radard.config import load_config
from radard.config.plan import Plan, save_plan
from radard.config.zones import MAX_SIDE_M, MAX_ZONES, USUAL_LYING_S
from radard.sensor.placement import Placement
from radard.service.frame_tap.client import reach_service
from radard.service.frame_tap.protocol import ASK_PLAN, ASK_STATUS, ASK_TEST, RoomStatus
from radard.setup.coverage import BLIND_DB, WEAK_DB
from radard.setup.page.guide import Guide
from radard.setup.page.live import LiveView
from radard.setup.page.visitor import Visitor
from radard.setup.steps import steps_for

LONGEST_PRACTICE_S = 600.0
PAGE_GONE_S = 30.0  # outlasts a hole in the Wi-Fi
BETWEEN_TESTS_S = 30.0
_LOOK_EVERY_S = 0.25
_UNTYPED_MOUNTING = Placement.height_m, Placement.tilt_deg
_LIMITS = {
    "zones": MAX_ZONES,
    "zone_side_m": MAX_SIDE_M,
    "lying_s": USUAL_LYING_S,
    "blind_db": BLIND_DB,
    "weak_db": WEAK_DB,
}


class Session:
    """The methods that change something are called one at a time."""

    def __init__(self, config_path: Path, idle_limit_s: float) -> None:
        self._path, self._idle_limit_s = config_path, idle_limit_s
        self.config = load_config(config_path)
        self._is_simulated = self.config.source.type == "simulated"
        self._run_errand(ASK_STATUS)  # without a service, fail before a link is printed
        self.visitor = Visitor()
        self.is_finished = False
        self._live, self._guide = LiveView(self.config), Guide(self.config)
        self._stopping = threading.Event()
        self._watcher = threading.Thread(
            target=self._live.run, args=(self._stopping,), name="live", daemon=True
        )
        self._practice_ends_s = self._tested_s = -math.inf
        self._tests: list[str] = []
        self._answer: dict[str, Any] | None = None

    def __enter__(self) -> Session:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._guide.stop("set-up has ended")
        self._guide.join()
        self._watcher.join()

    @property
    def is_answered(self) -> bool:
        return self._answer is not None

    def goes_on(self) -> bool:
        """Call it in a loop. Falls are staged only while somebody's page is there to say so."""
        time.sleep(_LOOK_EVERY_S)
        if not self._watcher.is_alive():
            raise RuntimeError("the live view has failed")
        is_page_gone = self.visitor.away_s > PAGE_GONE_S
        if is_page_gone:
            self.practise(False)
            self._guide.stop("the page was closed or asleep, so nobody saw the prompts")
        self._live.is_paused = is_calibrating = self._guide.prompt is not None
        if is_calibrating:
            self.visitor.touch()
        is_rehearsing = is_calibrating and self._is_simulated  # which taps no frames
        self._live.wants_staging = is_rehearsing or time.monotonic() < self._practice_ends_s
        answered = self._live.status.answered_tests if self._live.status else {}
        self._answer = self._answer or next(({"by": answered[t]} for t in self._tests if t in answered), None)
        return not self.is_finished and self.visitor.idle_s < self._idle_limit_s

    def view(self) -> dict[str, Any]:
        live, guide, config, now_s = self._live, self._guide, self.config, time.monotonic()
        status, calibration, plan = live.status, live.calibration, Plan.of(config).as_json()
        incidents, mounting = status.incidents if status else [], config.mounting
        test = {"waited_s": round(now_s - self._tested_s), "answer": self._answer} if self._tests else None
        return {
            "site": config.site,
            "is_simulated": self._is_simulated,
            "idle_left_s": round(self._idle_limit_s - self.visitor.idle_s),
            "outage": live.outage,
            "problems": live.problems if status else [],
            "alarms": [each.type for each in incidents if each.active and not each.staged],
            "is_staged": bool(status and status.is_staged),
            "is_in_shadow": bool(status and status.is_in_shadow),
            "practice_left_s": math.ceil(max(self._practice_ends_s - now_s, 0)) if live.is_staging else 0,
            "seen": live.seen,
            "plan": plan,
            "is_mounting_typed": (mounting.height_m, mounting.tilt_deg) != _UNTYPED_MOUNTING,
            "is_plan_in_force": not status or status.plan == plan,
            "limits": _LIMITS,
            "calibration": calibration
            and {
                **calibration.model_dump(include={"date", "checks", "zones"}),
                "room": asdict(calibration.room),
            },
            "routine_s": sum(step.duration_s for step in steps_for(config)),
            "prompt": guide.prompt,
            "failure": guide.failure,
            "result": guide.result,
            "test": test,
        }

    def save(self, plan: Plan, based_on: Plan) -> None:
        self._refuse_during_calibration()
        self.config = load_config(self._path)  # so that the page learns of an edit by hand
        self.config = save_plan(self._path, plan, based_on)
        if plan.as_json()["mounting"] != based_on.as_json()["mounting"]:
            self._guide.forget()
        try:
            self._put_plan_in_force()
        except InputError as error:
            raise InputError(f"it is saved, but not yet in use: {error}") from None

    def practise(self, is_on: bool) -> None:
        self._practice_ends_s = time.monotonic() + LONGEST_PRACTICE_S if is_on else -math.inf

    def calibrate(self, place: str | None) -> None:
        self._refuse_during_calibration()
        if place is not None and self._live.has_moved:
            raise InputError(
                "the sensor has moved since the other places were tried: run the whole calibration"
            )
        self.config = load_config(self._path)
        self._put_plan_in_force()  # or the service would refuse a calibration for another mounting
        self._guide.start(self.config, place)

    def stop_calibrating(self) -> None:
        self._guide.stop("it was stopped")

    def raise_test(self) -> None:
        self._refuse_during_calibration()
        if time.monotonic() - self._tested_s < BETWEEN_TESTS_S:
            raise InputError(f"a test alarm can be sent once in {BETWEEN_TESTS_S:g} s")
        incident = self._run_errand(ASK_TEST).incidents[-1]
        self._tested_s = time.monotonic()
        self._tests.append(incident.id)

    def finish(self) -> None:
        self._refuse_during_calibration()
        if not self.is_answered:
            raise InputError("a test alarm must be answered first")
        self.is_finished = True

    def _put_plan_in_force(self) -> None:
        self._live.status = status = self._run_errand(ASK_PLAN)
        if status.plan != Plan.of(self.config).as_json():
            raise InputError(f"the service reads another config than {self._path}")

    def _run_errand(self, wish: bytes) -> RoomStatus:
        with reach_service(self.config) as service:
            return service.run_errand(wish)

    def _refuse_during_calibration(self) -> None:
        if self._guide.prompt:
            raise InputError("a calibration is running")
