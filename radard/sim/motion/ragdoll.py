"""Falls of a physical body."""

from __future__ import annotations

import copy
from dataclasses import replace

import mujoco
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from radard.recordings.labels import Segment
from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ, Clip
from radard.sim.motion.ragdoll_body import STATURE_M, STEPS_PER_SAMPLE, humanoid
from radard.sim.motion.ragdoll_plans import PLANS, Plan, Stage

KINDS = tuple(PLANS)
WALL_Y_M = -0.3
ATTEMPTS = 50
MUSCLE_LAG_S = 0.12
SETTLE_S = 0.6
SHORTEST_DESCENT_S = 0.6  # a slip lands sooner, but must fill enough of a window to give it its label
EASE_IN_S, EASE_OUT_S, STILL_S = 0.25, 0.7, 0.3
STEADYING = np.array([2000, 500, 150, 400, 400])  # damping of the pelvis: x, y, pitch, roll, yaw
TRUNK = [JOINT["pelvis"], JOINT["chest"], JOINT["head"]]


def ragdoll_fall(kind: str, rng: np.random.Generator, stature_m: float) -> Clip:
    """From rest, standing or on the toilet, to rest on the floor."""
    scale = stature_m / STATURE_M
    for _ in range(ATTEMPTS):
        plan = PLANS[kind](rng)
        joints_m = _Ragdoll(plan, scale).fall()
        if _ends_on_floor(joints_m, plan):
            break
    else:
        raise RuntimeError(f"no {kind} ended on the floor in {ATTEMPTS} attempts")
    start_s, end_s = _descent_s(joints_m)
    # Under the same gravity a larger body falls alike, but slower. A braked slide looks alike at any pace.
    stretch = np.sqrt(scale) if plan.slide_s is None else plan.slide_s / (end_s - start_s)
    joints_m = _played_from_rest_to_rest(joints_m, stretch)
    start_s, end_s = _descent_s(joints_m)
    segments = (
        Segment(0.0, start_s, "OTHER" if plan.seat_height_m is None else "REST"),
        Segment(start_s, end_s, "LYD"),
        Segment(end_s, len(joints_m) / RATE_HZ, "FLOOR"),
    )
    return Clip((joints_m * scale).astype(np.float32), segments)


class _Ragdoll:
    """The standard humanoid, in a room shrunk by `scale` so that the result can be grown by it."""

    def __init__(self, plan: Plan, scale: float) -> None:
        self._plan = plan
        self._model = model = copy.copy(humanoid())
        self._data = data = mujoco.MjData(model)
        self._hinges = [model.joint(index).name for index in range(1, model.njnt)]
        self._is_arm = np.array(
            [any(part in name for part in ("shoulder", "arm", "elbow")) for name in self._hinges]
        )
        self._full_stiffness = model.jnt_stiffness[1:].copy()
        self._sites = np.array([model.site(name).id for name in JOINTS])
        model.geom("floor").friction[0] = plan.floor_friction
        data.qpos[7:] = model.qpos_spring[7:] = self._angles_rad(plan.start_deg)
        if plan.seat_height_m is not None:
            self._sit_on(plan.seat_height_m / scale)
        if plan.slide_s is not None:
            data.mocap_pos[model.body("wall").mocapid] = (0, WALL_Y_M / scale, 0)

    def fall(self) -> np.ndarray:
        last = self._plan.stages[-1]
        settle = replace(last, duration_s=SETTLE_S, tone=last.tone / 2, trunk_push_n=(0.0, 0.0))
        return np.concatenate([self._play(stage) for stage in (*self._plan.stages, settle)])

    def _sit_on(self, seat_height_m: float) -> None:
        """The thighs slope as far as it takes for the feet to reach the floor."""
        pelvis_m = seat_height_m + 0.1
        thigh_deg = np.degrees(np.arccos((pelvis_m - 0.5) / 0.41))
        self._data.mocap_pos[self._model.body("toilet").mocapid] = (0, 0, seat_height_m)
        self._data.qpos[2] = pelvis_m
        self._data.qpos[7:] = self._angles_rad({**self._plan.start_deg, "hip": thigh_deg, "knee": thigh_deg})
        self._model.qpos_spring[7:] = self._data.qpos[7:]

    def _angles_rad(self, pose_deg: dict[str, float]) -> np.ndarray:
        unsided = (name.replace("left_", "").replace("right_", "") for name in self._hinges)
        return np.radians(
            [pose_deg.get(name, pose_deg.get(part, 0.0)) for name, part in zip(self._hinges, unsided)]
        )

    def _play(self, stage: Stage) -> np.ndarray:
        model, data = self._model, self._data
        target_rad = self._angles_rad(stage.pose_deg)
        target_stiffness = self._full_stiffness * np.where(self._is_arm, stage.arm_tone, stage.tone)
        data.body("chest").xfrc_applied[:2] = stage.trunk_push_n
        data.body("pelvis").xfrc_applied[:2] = stage.pelvis_push_n
        for foot in ("left_foot", "right_foot"):
            data.body(foot).xfrc_applied[:2] = np.divide(stage.feet_push_n, 2)
        model.dof_damping[2] = stage.brake_ns_per_m
        model.dof_damping[[0, 1, 3, 4, 5]] = STEADYING * stage.steadied
        model.dof_damping[6:] = 0.012 * self._full_stiffness + 0.05 * target_stiffness
        rest_rad, stiffness = model.qpos_spring[7:], model.jnt_stiffness[1:]
        joints_m = np.empty((round(stage.duration_s * RATE_HZ), len(JOINTS), 3))
        for sample in joints_m:
            rest_rad += (target_rad - rest_rad) / (MUSCLE_LAG_S * RATE_HZ)
            stiffness += (target_stiffness - stiffness) / (MUSCLE_LAG_S * RATE_HZ)
            mujoco.mj_step(model, data, STEPS_PER_SAMPLE)
            sample[:] = data.site_xpos[self._sites]
        return joints_m


def _ends_on_floor(joints_m: np.ndarray, plan: Plan) -> bool:
    pelvis_m, chest_m, head_m = joints_m[-1, TRUNK, 2]
    speed_m_s = np.linalg.norm(joints_m[-1, TRUNK] - joints_m[-2, TRUNK], axis=-1).max() * RATE_HZ
    if plan.ends_sitting:
        return bool(speed_m_s < 0.25 and pelvis_m < 0.16 and chest_m > 0.3)
    return bool(speed_m_s < 0.25 and max(pelvis_m, chest_m, head_m) < 0.28)


def _descent_s(joints_m: np.ndarray) -> tuple[float, float]:
    """From when the trunk has sunk 3 cm, or leant 15 cm, until it is within 4 cm of where it stays."""
    trunk_m = joints_m[:, TRUNK].mean(axis=1)
    moved_m = trunk_m - trunk_m[0]
    going = (moved_m[:, 2] < -0.03) | (np.linalg.norm(moved_m, axis=1) > 0.15)
    arrived = trunk_m[:, 2] < trunk_m[-1, 2] + 0.04
    start_s = int(going.argmax()) / RATE_HZ
    return start_s, max(int(arrived.argmax()) / RATE_HZ, start_s + SHORTEST_DESCENT_S)


def _played_from_rest_to_rest(joints_m: np.ndarray, stretch: float) -> np.ndarray:
    """Time itself eases in and out, so bones keep their length while every speed fades to exactly zero."""
    played_s = (len(joints_m) - 1) / RATE_HZ * stretch + (EASE_IN_S + EASE_OUT_S) / 2
    t_s = np.arange(0, played_s + STILL_S, 1 / RATE_HZ)
    ramp = np.clip(np.minimum(t_s / EASE_IN_S, (played_s - t_s) / EASE_OUT_S), 0, 1)
    progress = np.cumsum(np.sin(ramp * np.pi / 2) ** 2)
    # Flesh spreads an impact that rigid capsules take in one step.
    path = CubicSpline(
        np.linspace(0, 1, len(joints_m)), gaussian_filter1d(joints_m, 1.0, axis=0, mode="nearest")
    )
    played_m = path(progress / progress[-1])
    played_m[..., :2] -= played_m[0, JOINT["pelvis"], :2]
    return played_m
