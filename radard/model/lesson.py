"""A lesson is what one room's answers taught: a second network, with its own opinion of who is down."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from radard.dsp.static_profile import Picture
from radard.model.graph import Graph, Runner
from radard.model.room_state import RoomState, SteppedNetwork
from radard.sensor.placement import Placement


class TaughtFor(BaseModel):
    """A lesson holds for one room-state network and one view."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    version: Literal[1] = 1
    network_id: str
    given: Placement  # typed or calibrated
    scenery: Picture


@dataclass(frozen=True)
class Lesson:
    graph: Graph  # as the room-state network's, with an Opinion for outputs
    taught_for: TaughtFor


class Opinion(NamedTuple):
    """Bounds on the logit that somebody is down."""

    at_most: float = np.inf  # low for what resembles the room's false alarms
    at_least: float = -np.inf  # high for what resembles its missed falls

    def raising(self, state: RoomState) -> RoomState:
        if self.at_least <= 0:
            return state
        return state._replace(present=max(state.present, self.at_least), down=max(state.down, self.at_least))


class LessonNetwork(SteppedNetwork):
    def __init__(self, lesson: Lesson, runner: Runner) -> None:
        super().__init__(lesson.graph, runner)
        self.taught_for = lesson.taught_for

    def step(self, range_profiles: np.ndarray, setting: np.ndarray, after_gap: bool) -> Opinion:
        return Opinion(*self.advance(range_profiles, setting, after_gap).tolist())
