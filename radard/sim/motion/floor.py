"""On the floor, and up again. Each motion starts from whatever pose the last one left."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from radard.sim.motion import postures
from radard.sim.motion.body import FIELDS, changed
from radard.sim.motion.clip import JOINT, RATE_HZ, Clip
from radard.sim.motion.curves import ease, envelope, rhythm, sample_count
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.postures import at, bent, lying

SITTING_PITCH_RAD = 0.9  # a trunk nearer to upright than this is sitting, not lying
CROUCHED_PELVIS_M = 0.7  # some captured rises end below this


def lie(motion: MotionClip, duration_s: float, still_first_s: float = 0.0) -> None:
    """Keep still, stir, struggle and roll over."""
    rng, end_s = motion.rng, motion.now_s + duration_s
    if still_first_s:
        motion.hold("FLOOR", min(still_first_s, duration_s))
    while motion.now_s < end_s - 0.1:
        bout_s, chance = min(rng.uniform(2, 7), end_s - motion.now_s), rng.random()
        if motion.person.signs and rng.random() < motion.person.signs.silent_share:
            motion.hold("FLOOR", min(rng.uniform(10, 40), end_s - motion.now_s))
        elif chance < 0.4 or bout_s < 2:
            motion.hold("FLOOR", bout_s)
        elif chance < 0.85 or _is_sitting(motion):
            _stir(motion, bout_s, vigour=rng.uniform(0.2, 1.0))
        else:
            _roll_over(motion)


def struggle(motion: MotionClip, duration_s: float) -> None:
    """Never still: thrash about, roll over, and push up to the knees only to sink back."""
    rng, end_s = motion.rng, motion.now_s + duration_s
    while motion.now_s < end_s - 0.1:
        chance = rng.random()
        if chance < 0.2 and end_s - motion.now_s > 8:
            fail_to_rise(motion, rng.uniform(0.5, 4))
        elif chance < 0.7 or _is_sitting(motion):
            _stir(motion, rng.uniform(2, 6), vigour=rng.uniform(0.7, 1.5))
        else:
            _roll_over(motion)


def seize(motion: MotionClip, duration_s: float) -> None:
    rng = motion.rng
    motion.recentre()
    jerk = rng.uniform(0.01, 0.05)
    strokes = {"hands": jerk * np.array([0.5, 1, 0.6j]), "roll": jerk, "nod": 2 * jerk, "bend": jerk}
    feet = {name: jerk * np.array([0.3, 0.8, 0]) for name in ("left_foot", "right_foot")}
    motion.sustain("FLOOR", duration_s, 0.3, rng.uniform(1.5, 5), **strokes, **feet)


def fail_to_rise(motion: MotionClip, held_s: float) -> None:
    """As far as all fours, or the knees."""
    route = _to_all_fours(motion)
    kneeling = at(changed(postures.KNEELING, pitch=motion.rng.uniform(0.3, 0.9)), *route[-1][[0, 1, 3]])
    route += [kneeling] * (motion.rng.random() < 0.4)
    motion.move("FLOOR", motion.paced(1.1, 1.7) * len(route), *route)
    motion.sustain("FLOOR", held_s, 1.5)
    _sink_down(motion)


def _sink_down(motion: MotionClip) -> None:
    motion.recentre(head_first=True)
    motion.move("FLOOR", motion.paced(1.2, 2.2), at(lying(motion.rng.uniform(-1.5, 1.5), 0.5), y_m=0.1))
    motion.recentre()


def _is_sitting(motion: MotionClip) -> bool:
    return math.cos(motion.value("pitch")) * math.cos(motion.value("lean")) > math.cos(SITTING_PITCH_RAD)


def _stir(motion: MotionClip, duration_s: float, vigour: float) -> None:
    """Move the limbs and lift the head."""
    motion.recentre()
    start, rng = motion.pose, motion.rng
    raising = 0.0 if _is_sitting(motion) else -motion.value("pitch") * 0.15
    keys = []
    for _ in range(max(1, round(duration_s * (0.4 + vigour) * motion.person.tempo))):
        hand, foot = motion.pick("left_hand", "right_hand"), motion.pick("left_foot", "right_foot")
        drawn_up = start[FIELDS[foot]] * (*[1 - 0.4 * vigour * rng.random()] * 2, 1) + (
            0,
            0,
            0.1 * rng.random(),
        )
        reaching = start[FIELDS[hand]] + vigour * rng.uniform((-0.05, 0, -0.1), (0.15, 0.3, 0.3))
        pitch = motion.value("pitch") + raising * vigour * rng.random()
        keys.append(
            motion.varied(changed(start, pitch=pitch, **{hand: reaching, foot: drawn_up}), 0.6 * vigour)
        )
    motion.move("FLOOR", duration_s, *keys, start)


def _roll_over(motion: MotionClip) -> None:
    motion.recentre(head_first=True)
    roll = motion.value("roll") + motion.pick(1, -1) * motion.rng.uniform(0.8, 1.6)
    x_m = 0.13 * (motion.value("roll") - roll)  # rolling carries the body sideways
    motion.move("FLOOR", motion.paced(1.5, 3), at(lying(roll, motion.rng.random()), x_m))
    motion.recentre()


def sit_up(motion: MotionClip, duration_s: float) -> None:
    """Sit up on the floor for a while, and sink back."""
    motion.recentre()
    down = motion.pose
    if motion.value("pitch") < 0 or _is_sitting(motion):
        route = (
            [postures.FLOOR_SITTING] if _is_sitting(motion) else [postures.ON_ELBOWS, postures.FLOOR_SITTING]
        )
    else:
        side = math.copysign(1, motion.value("roll"))
        on_side = lying(1.5 * side, 0.9)
        route = [on_side, changed(on_side, pitch=0.35, pelvis=(0, 0, 0.15), hands=(0.1, 0.25, -0.45))]
    route = [motion.varied(pose) for pose in route]
    motion.move("FLOOR", motion.paced(2, 4), *route)
    motion.sustain("FLOOR", duration_s, motion.rng.uniform(0.3, 2))
    motion.move("FLOOR", motion.paced(1.5, 3), *route[-2::-1], down)


def crawl(motion: MotionClip, distance_m: float) -> None:
    """On hands and knees or on the belly, then sink down again."""
    route = _to_all_fours(motion)
    if motion.rng.random() < 0.4 and motion.value("pitch") > SITTING_PITCH_RAD:
        route[-1] = changed(lying(0, 0), pitch=1.25, hands=(0.05, 0.3, 0.1), nod=-0.4)
    motion.move("FLOOR", motion.paced(1, 1.6) * len(route), *route)
    motion.recentre()
    clip = motion.draw_captured("crawl")
    if clip is None:
        _creep(motion, distance_m)
    else:
        travel_m = np.linalg.norm(clip.joints_m[:, JOINT["pelvis"], :2], axis=1)
        motion.play(clip, lead_in="FLOOR", most_s=max((travel_m < distance_m).sum() / RATE_HZ, 1.0))
    _sink_down(motion)


def _creep(motion: MotionClip, distance_m: float) -> None:
    samples = sample_count(max(2.5, distance_m * motion.paced(3.5, 6)))
    beat = np.sin(rhythm(motion.rng, samples, 0.7 * motion.person.tempo)[:, 0]) * envelope(samples, 0.6)
    travel_m = distance_m * ease(np.linspace(0, 1, samples))
    poses = np.tile(motion.pose, (samples, 1))
    poses[:, FIELDS["pelvis"]][:, 1] += travel_m
    poses[:, FIELDS["roll"]][:, 0] += 0.08 * beat
    for side, sign in (("left", -1), ("right", 1)):
        poses[:, FIELDS[f"{side}_foot"]][:, 1] += travel_m + 0.08 * sign * beat
        poses[:, FIELDS[f"{side}_hand"]][:, 2] -= 0.11 * sign * beat
    motion.add("FLOOR", poses)


def _to_all_fours(motion: MotionClip) -> list[np.ndarray]:
    """The poses that lead there: by sitting and turning, or by rolling face down and pushing up."""
    motion.recentre()
    if _is_sitting(motion) or (motion.value("pitch") < 0 and motion.rng.random() < 0.5):
        sitting = [] if _is_sitting(motion) else [postures.ON_ELBOWS, postures.FLOOR_SITTING]
        return [*sitting, at(postures.SIDE_SITTING, 0, 0.05, -0.7), at(postures.ALL_FOURS, 0.05, 0.2, -1.3)]
    motion.recentre(head_first=True)
    roll = motion.value("roll")
    rolling = [lying(math.copysign(1.4, roll), 0.8)] if abs(roll) > 1.8 else []
    pushing = changed(lying(0.3 * np.clip(roll, -1, 1), 0), pitch=1.1, hands=(0.08, 0.4, -0.15))
    return [*rolling, pushing, at(postures.ALL_FOURS, y_m=-0.3)]


def _captured_rise(motion: MotionClip) -> Clip | None:
    lie_down = motion.draw_captured("lie_down", 0.15)
    if lie_down and (rising := lie_down.backwards()).starts_lying:
        return rising
    return motion.draw_captured("get_up", 0.2)


def get_up(motion: MotionClip) -> None:
    motion.recentre()
    clip = None if _is_sitting(motion) else _captured_rise(motion)
    if clip is not None:
        if not clip.starts_lying:  # the way to its first pose is part of getting up
            clip = replace(clip, segments=(replace(clip.segments[0], label="GTU"), *clip.segments[1:]))
        motion.play(clip, lead_in=clip.segments[0].label)
        if motion.value("pelvis") < CROUCHED_PELVIS_M:
            motion.move("GTU", motion.paced(1.2, 2), motion.standing)
        else:
            motion.move("OTHER", motion.paced(0.6, 1), motion.standing)
        return
    if (
        motion.value("pitch") < 0 and motion.rng.random() < 0.3 * motion.person.tempo
    ):  # straight over the feet
        sitting = [] if _is_sitting(motion) else [postures.ON_ELBOWS]
        tucked = changed(
            postures.FLOOR_SITTING, pitch=0.25, left_foot=(-0.13, 0.4, 0.07), right_foot=(0.13, 0.4, 0.07)
        )
        route = [
            *sitting,
            tucked,
            at(postures.CROUCHING, y_m=0.2),
            at(bent(0.7), y_m=0.4),
            at(motion.standing, y_m=0.4),
        ]
    else:
        route = _to_all_fours(motion)
        x_m, y_m, _, yaw_rad = route[-1][:4]
        rising = motion.pick(
            [postures.KNEELING, postures.HALF_KNEELING, at(bent(0.6), y_m=0.15)],
            [changed(postures.HALF_KNEELING, pitch=0.8), at(bent(0.8), y_m=0.15)],
            [changed(postures.CROUCHING, pitch=1.0), at(bent(1.3), y_m=0.15)],
        )
        route += [at(pose, x_m, y_m, yaw_rad) for pose in (*rising, at(motion.standing, y_m=0.15))]
    duration_s = float(np.clip(len(route) * motion.paced(0.6, 1.3), 3, 12))
    motion.hesitantly("GTU", duration_s, *(motion.varied(pose) for pose in route[:-1]), route[-1])
    motion.recentre()


def get_onto_seat(motion: MotionClip) -> None:
    """By the knees, and never upright."""
    route = _to_all_fours(motion)
    seat = at(postures.seated(motion.rng.uniform(0.4, 0.52) / motion.person.scale), 0.1, 0.1, 1.2)
    climbing = changed(postures.HALF_KNEELING, pitch=0.7), changed(seat, pitch=0.7), seat
    route += [at(pose, *route[-1][[0, 1, 3]]) for pose in climbing]
    motion.hesitantly("GTU", len(route) * motion.paced(1.0, 1.6), *route)
    motion.recentre()
