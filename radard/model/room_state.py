"""Runs the room-state network: one step for each map, with its state carried from one to the next."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

import numpy as np

from radard.dsp import profiles
from radard.model.graph import Graph, Runner
from radard.recordings.labels import POSTURES
from radard.sensor.placement import Placement

# The graph takes one row: a map's profiles, the setting, and the state. It gives the outputs, and the state.
PROFILE_SIZE = profiles.SHAPE[0] * profiles.SHAPE[1]
ROTATION, HEIGHT, REACH, HAS_ANGLES, AFTER_GAP = slice(0, 9), 9, 10, 11, 12
TILT_COSINE, TILT_SINE = 4, 7  # within the rotation. The sine is of the upward tilt.
SETTING_SIZE = 13
# As logits. The last three stay true for EVENT_S after the event, which the network must have seen.
FLAGS = ("present", "company", "pet", "moving", "down", "both_down", "went_down", "rose", "left")
EVENT_S = 8.0
POSTURE = slice(len(FLAGS), len(FLAGS) + len(POSTURES))
TURN = slice(POSTURE.stop, POSTURE.stop + 4)
PLACE = slice(TURN.stop, TURN.stop + 3)
TILT_ERROR, HEIGHT_ERROR = PLACE.stop, PLACE.stop + 1
OUTPUT_SIZE = HEIGHT_ERROR + 1
TILT_UNIT_DEG = 20.0


class RoomState(NamedTuple):
    """FLAGS are logits. All that is said of one person is of the lowest."""

    present: float
    company: float  # there is a second person
    pet: float
    moving: float  # somebody does more than breathe
    down: float  # on the floor, and not up again since
    both_down: float
    went_down: float
    rose: float
    left: float  # the last person walked out
    posture: np.ndarray  # probabilities of POSTURES
    turn: np.ndarray  # probabilities that the board hangs 0 to 3 quarter turns further than was given
    place_m: tuple[float, float, float]  # of the trunk
    tilt_error_deg: float  # to be added to what was given
    height_error_m: float

    @classmethod
    def of(cls, outputs: np.ndarray) -> RoomState:
        values = outputs.tolist()
        parts = [*values[: len(FLAGS)], outputs[POSTURE], outputs[TURN], tuple(values[PLACE])]
        return cls._make([*parts, TILT_UNIT_DEG * values[TILT_ERROR], values[HEIGHT_ERROR]])


def setting_of(placement: Placement, reach_m: float, has_angles: bool) -> np.ndarray:
    setting = np.zeros(SETTING_SIZE, np.float32)
    setting[ROTATION] = placement.room_from_board().ravel()
    setting[[HEIGHT, REACH, HAS_ANGLES]] = placement.height_m, min(reach_m, 5.0), has_angles
    return setting


class SteppedNetwork:
    """A graph that takes the row above, and ends its own with the next state."""

    def __init__(self, graph: Graph, runner: Runner) -> None:
        self.id = hashlib.sha256(graph.onnx).hexdigest()[:12]
        self._name, self._run, self._row = graph.name, runner.run, np.zeros_like(graph.reference_inputs[:1])
        self._setting = self._row[0, PROFILE_SIZE : PROFILE_SIZE + SETTING_SIZE]
        self.state = self._row[0, PROFILE_SIZE + SETTING_SIZE :]
        self.outputs = np.zeros(graph.reference_outputs.shape[1] - len(self.state), np.float32)  # the latest

    def advance(self, range_profiles: np.ndarray, setting: np.ndarray, after_gap: bool) -> np.ndarray:
        self._row[0, :PROFILE_SIZE] = range_profiles.ravel()
        self._setting[:] = setting
        self._setting[AFTER_GAP] = after_gap
        row = self._run(self._row)[0]
        if not np.isfinite(row).all():
            raise ArithmeticError(f"the {self._name}'s output is not a number")
        self.outputs, self.state[:] = row[: len(self.outputs)].copy(), row[len(self.outputs) :]
        return self.outputs


class RoomStateNetwork(SteppedNetwork):
    def step(self, range_profiles: np.ndarray, setting: np.ndarray, after_gap: bool) -> RoomState:
        return RoomState.of(self.advance(range_profiles, setting, after_gap))
