"""Ways to reach the floor: slow lie-downs, and falls, keyframed or from a physical body."""

from __future__ import annotations

import numpy as np

from radard.sim.motion import postures
from radard.sim.motion.body import ANKLE_M, FIELDS, changed, solve
from radard.sim.motion.chores import rest, sit_down
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.gait import walk
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.postures import SEAT_BEHIND_M, at, bent, lying
from radard.sim.motion.room import Spot
from radard.sim.motion.seats import sit_down_on

FALLS = ("trip", "slip", "faint", "toilet", "wall_slide")
FROM_A_SEAT = ("toilet", "wheelchair", "seat")
RAGDOLL_SHARE = 0.75
WALL_BEHIND_M = 0.3  # from the pelvis at the start of a wall slide
FASTEST_M_S = 3.0  # on average between two keys
BRACING = (0.1, 0.5, -0.05)


def descend(motion: MotionClip, kind: str) -> None:
    """`kind` is one of FALLS or FROM_A_SEAT, topple, lie_down, or captured (a lie-down if there is none)."""
    if kind == "wheelchair":
        motion.pose = at(
            motion.pose, y_m=-SEAT_BEHIND_M
        )  # where a seat is, for one who sat down at the origin
        rest(motion, motion.pose, motion.rng.uniform(2, 8))
    if kind == "toilet":
        rest(motion, sit_down(motion), 2 + 26 * motion.rng.random() ** 2)
    if kind == "seat":
        sit_down_on(motion, motion.rng.uniform(0.35, 0.55))
        rest(motion, motion.pose, motion.rng.uniform(2, 15))
    clip = None
    if kind == "captured":
        first, second = motion.pick(("fall", "lie_down"), ("lie_down", "fall"))
        clip = motion.draw_captured(first, 1.0) or motion.draw_captured(second, 1.0)
    elif kind == "lie_down":
        clip = motion.draw_captured(kind, 0.15)  # there are few, and `captured` plays them too
        if clip is None and (rising := motion.draw_captured("get_up", 0.12)):
            clip = rising.backwards() if rising.starts_lying else None
    elif kind == "trip" or (kind == "slip" and motion.rng.random() < 0.5):
        _walk_into_it(motion)
    start_s = motion.now_s
    if clip is not None:
        motion.play(clip, lead_in="LYD" if clip.segments[0].label == "LYD" else "OTHER")
    elif (
        kind in (*FALLS, *FROM_A_SEAT) and motion.library is not None and motion.rng.random() < RAGDOLL_SHARE
    ):
        from radard.sim.motion.ragdoll import ragdoll_fall  # needs MuJoCo

        seated = kind in FROM_A_SEAT
        fall = ragdoll_fall("toilet" if seated else kind, motion.rng, motion.person.stature_m)
        motion.play(fall, "REST" if seated else None)
    else:
        kind = "lie_down" if kind == "captured" else kind
        _KEYFRAMED[kind](motion)
    motion.mark("descent", kind, start_s)
    motion.recentre()


def _walk_into_it(motion: MotionClip) -> None:
    poses = walk(motion.person, motion.rng, [Spot(0, 0, 0), Spot(0, motion.rng.uniform(0.7, 1.4), 0)])
    motion.add("WALK", poses[: len(poses) // 2])
    motion.recentre()


def _sprawled(motion: MotionClip, pose: np.ndarray) -> np.ndarray:
    """With the limbs wherever they happened to land."""
    spread = changed(np.zeros_like(pose), hands=(0.12, 0.05, 0.2), twist=0.15, nod=0.15)
    spread = changed(spread, left_foot=(0.1, 0.04, 0), right_foot=(0.1, 0.04, 0))
    return pose + spread * motion.rng.uniform(-1, 1, len(pose))


def _face_down_or_on_side(motion: MotionClip) -> np.ndarray:
    return _sprawled(motion, lying(motion.pick(0.0, 0.3, 1.0, 1.5) * motion.pick(1, -1), motion.rng.random()))


def _on_side(motion: MotionClip, x_m: float, y_m: float) -> np.ndarray:
    """Toppled to the right."""
    curl = motion.rng.uniform(0.1, 0.4)
    feet = {"left_foot": (curl - 0.88, 0.15, 0.15), "right_foot": (curl - 0.9, 0.05, ANKLE_M)}
    pose = changed(postures.SIDE_SITTING, pelvis=(0, 0, 0.18), pitch=0, lean=1.53, bend=curl, **feet)
    return at(_sprawled(motion, changed(pose, hands=(-0.08, 0.38, -0.1), flare=0)), x_m, y_m)


def _hit_floor(motion: MotionClip, duration_s: float, *keys: np.ndarray) -> None:
    """Gather speed through the keys, then stop short with a small bounce."""
    landed = keys[-1]
    nearly = landed + 0.12 * (keys[-2] - landed)
    path = [motion.pose, *keys[:-1], nearly, landed]
    trunk_m = solve(np.array(path))[:, : JOINT["head"] + 1]
    travel_m = np.linalg.norm(np.diff(trunk_m, axis=0), axis=2).max(axis=1)
    relative_speeds = [*np.linspace(0.45, 1, len(keys)), 0.5]
    shares = travel_m / relative_speeds
    motion.move("LYD", max(duration_s, shares.sum() / FASTEST_M_S), *path[1:], shares=shares.tolist())
    motion.move("FLOOR", motion.rng.uniform(0.4, 0.7), landed + 0.03 * (keys[-2] - landed), landed)


def _trip(motion: MotionClip) -> None:
    lurch = changed(bent(0.55), pelvis=(0, 0.25, 0.85), hands=BRACING, right_foot=(0.1, -0.15, 0.2))
    knees = at(changed(postures.ALL_FOURS, pitch=1.05, hands=BRACING), y_m=0.45)
    landed = at(_face_down_or_on_side(motion), 0, 0.8, motion.rng.uniform(-0.3, 0.3))
    _hit_floor(
        motion, motion.rng.uniform(0.85, 1.4), motion.varied(lurch, 2), motion.varied(knees, 2), landed
    )


def _slip(motion: MotionClip) -> None:
    feet = {"left_foot": (-0.12, 0.2, 0.1), "right_foot": (0.12, 0.5, 0.25)}
    skid = changed(motion.standing, pelvis=(0, -0.03, 0.74), pitch=-0.3, hands=(0.3, 0.35, 0), **feet)
    if motion.rng.random() < 0.65:
        keys = [
            at(changed(postures.FLOOR_SITTING, pitch=-0.6), y_m=-0.15),
            at(_sprawled(motion, postures.SUPINE), y_m=-0.2),
        ]
    else:
        keys = [at(postures.SIDE_SITTING, 0.2), _on_side(motion, 0.3, 0)]
    _hit_floor(motion, motion.rng.uniform(0.75, 1.3), motion.varied(skid, 2), *keys)


def _faint(motion: MotionClip) -> None:
    buckled = changed(bent(0.25), pelvis=(0, -0.05, 0.72), nod=0.6)
    keys = motion.pick(
        [at(changed(postures.KNEELING, pitch=0.5), y_m=0.3), at(_face_down_or_on_side(motion), y_m=0.65)],
        [at(postures.SIDE_SITTING, 0.3), _on_side(motion, 0.45, 0)],
        [at(postures.FLOOR_SITTING, y_m=-0.4), at(_sprawled(motion, postures.SUPINE), y_m=-0.5)],
    )
    _hit_floor(motion, motion.rng.uniform(1.1, 2.4), motion.varied(buckled, 2), *keys)


def _topple(motion: MotionClip) -> None:
    """Stiffly, as a pole does, in any direction. It is kept from training."""
    rng, start = motion.rng, motion.pose
    bearing_rad, pull_rad_s2 = rng.uniform(-np.pi, np.pi), rng.uniform(1.5, 8)
    tilts_rad, speed_rad_s = [0.0], 0.0
    while tilts_rad[-1] < 1.3:
        speed_rad_s += pull_rad_s2 * np.sin(tilts_rad[-1] + 0.05) / RATE_HZ
        tilts_rad.append(tilts_rad[-1] + speed_rad_s / RATE_HZ)
    tilts_rad += (1.47 - (1.47 - tilts_rad[-1]) * np.exp(-np.arange(1, 30) * speed_rad_s / 10)).tolist()
    tilt, right, ahead = np.array(tilts_rad)[:, None], np.sin(bearing_rad), np.cos(bearing_rad)
    legs_m = start[2] - ANKLE_M
    pelvis_m = legs_m * np.hstack([right * np.sin(tilt), ahead * np.sin(tilt), np.cos(tilt)]) + [
        0,
        0,
        ANKLE_M,
    ]
    stiff = {"pitch": np.arctan2(ahead * np.sin(tilt), np.cos(tilt)), "lean": np.arcsin(right * np.sin(tilt))}
    poses = start * np.where(np.arange(len(start)) < FIELDS["twist"].start, np.cos(tilt) ** 2, 1)
    poses += changed(np.zeros_like(poses), **stiff)
    motion.add("LYD", changed(poses, pelvis=pelvis_m))
    motion.hold("FLOOR", 0.5)


def _off_seat(motion: MotionClip) -> None:
    slumped = motion.but(
        pitch=0.8, bend=0.5, nod=0.5, lean=motion.rng.uniform(0, 0.4), hands=postures.hanging(1.2)
    )
    yaw_rad = -motion.rng.uniform(0, 1.0)
    falling = at(changed(postures.ALL_FOURS, pelvis=(0, 0, 0.38)), 0.1, 0.45 - SEAT_BEHIND_M, yaw_rad / 2)
    landed = at(_sprawled(motion, lying(motion.rng.uniform(1.3, 1.9), 1.0)), 0.25, 0.4, yaw_rad)
    _hit_floor(motion, motion.rng.uniform(1.3, 3), slumped, falling, landed)


def _wall_slide(motion: MotionClip) -> None:
    feet = {"left_foot": (-0.13, 0.1, ANKLE_M), "right_foot": (0.13, 0.2, ANKLE_M)}
    sliding = changed(motion.standing, pelvis=(0, -0.15, 0.62), pitch=-0.05, nod=0.3, **feet)
    slumped = at(
        changed(postures.FLOOR_SITTING, pitch=-0.3, bend=0.45, nod=0.6, hands=(0.1, 0.15, -0.5)), y_m=-0.05
    )
    keys = [motion.varied(sliding), motion.varied(slumped, 1.5)]
    if motion.rng.random() < 0.5:
        keys.append(_on_side(motion, 0.05, -0.05))
    motion.move("LYD", motion.rng.uniform(1.2, 2.8) * len(keys), *keys)


def _lie_down(motion: MotionClip) -> None:
    squat = at(postures.CROUCHING, y_m=-0.2)
    kneeling = [bent(0.5), at(postures.HALF_KNEELING, y_m=-0.15)]
    *route, landed = motion.pick(
        [*kneeling, at(postures.ALL_FOURS, y_m=-0.15), at(_face_down_or_on_side(motion), y_m=0.2)],
        [bent(0.9), at(postures.ALL_FOURS, y_m=0.2), at(_face_down_or_on_side(motion), y_m=0.5)],
        [
            squat,
            at(postures.FLOOR_SITTING, y_m=-0.5),
            at(postures.ON_ELBOWS, y_m=-0.5),
            at(postures.SUPINE, y_m=-0.5),
        ],
        [*kneeling, at(postures.SIDE_SITTING, 0.25, -0.3), _on_side(motion, 0.3, -0.3)],
        [squat, at(postures.SIDE_SITTING, 0.35, -0.1), _on_side(motion, 0.4, -0.1)],
    )
    motion.hesitantly(
        "LYD", min(motion.paced(2, 5.5), 9), *(motion.varied(pose, 1.5) for pose in route), landed
    )


_KEYFRAMED = {
    "trip": _trip,
    "slip": _slip,
    "faint": _faint,
    "toilet": _off_seat,
    "wheelchair": _off_seat,
    "seat": _off_seat,
    "topple": _topple,
    "wall_slide": _wall_slide,
    "lie_down": _lie_down,
}
