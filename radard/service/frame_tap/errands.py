"""What `radard setup` asks of the daemon. Clients' threads wait, and the pipeline's own thread does it."""

from __future__ import annotations

import queue
from concurrent.futures import Future, TimeoutError
from typing import TYPE_CHECKING

from radard.common.errors import InputError
from radard.config.plan import Plan
from radard.service.frame_tap.protocol import ASK_PLAN, ASK_TEST, OpenIncident, Reply, RoomStatus

if TYPE_CHECKING:
    from radard.mqtt.topics import Message
    from radard.pipeline import Pipeline
    from radard.service.calibrated import CalibrationKeeper

PATIENCE_S = 5.0
TESTER = "set-up"


class Errands:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[tuple[bytes, Future[Reply]]] = queue.SimpleQueue()

    def ask(self, wish: bytes) -> Reply:
        reply: Future[Reply] = Future()
        self._waiting.put((wish, reply))
        try:
            return reply.result(PATIENCE_S)
        except TimeoutError:
            return Reply(refusal="the service is busy: try again") if reply.cancel() else reply.result()

    def attend(self, pipeline: Pipeline, keeper: CalibrationKeeper, now_s: float) -> list[Message]:
        messages = []
        while not self._waiting.empty():
            wish, reply = self._waiting.get()
            if not reply.set_running_or_notify_cancel():
                continue
            try:
                if wish == ASK_PLAN:
                    keeper.take_up_plan(pipeline)
                elif wish == ASK_TEST:
                    messages += _raise_test(pipeline, now_s)
                reply.set_result(Reply(status=_status(pipeline)))
            except InputError as error:
                reply.set_result(Reply(refusal=str(error)))
        return messages


def _raise_test(pipeline: Pipeline, now_s: float) -> list[Message]:
    if pipeline.alerts.maintenance:
        raise InputError("alarms are paused or staged, so a test would page nobody: end that first")
    pipeline.alerts.test(TESTER, now_s)
    return pipeline.on_tick(now_s)


def _status(pipeline: Pipeline) -> RoomStatus:
    alerts = pipeline.alerts
    return RoomStatus(
        plan=Plan.of(pipeline.config).as_json(),
        watch=pipeline.watch.snapshot().model_dump(mode="json"),
        is_staged=alerts.maintenance is not None,
        is_in_shadow=alerts.shadow_until_unix_s is not None,
        incidents=[OpenIncident.model_validate(each, from_attributes=True) for each in alerts.incidents],
        answered_tests={each.id: each.by for each in alerts.closures if each.type == "TEST"},
    )
