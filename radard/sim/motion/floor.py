"""On the floor, and up again. Each motion starts from whatever pose the last one left."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from radard.sim.motion import postures
from radard.sim.motion.body import FIELDS, changed
from radard.sim.motion.clip import JOINT, RATE_HZ, Clip
from radard.sim.motion.curves import ease, envelope, rhythm, sample_count
from radard.sim.motion.postures import at, bent, lying
from radard.sim.motion.take import Take

SITTING_PITCH_RAD = 0.9  # a trunk nearer to upright than this is sitting, not lying
CROUCHED_PELVIS_M = 0.7  # some captured rises end below this


def lie(take: Take, duration_s: float, still_first_s: float = 0.0) -> None:
    """Keep still, stir, struggle and roll over."""
    rng, end_s = take.rng, take.now_s + duration_s
    if still_first_s:
        take.hold("FLOOR", min(still_first_s, duration_s))
    while take.now_s < end_s - 0.1:
        bout_s, chance = min(rng.uniform(2, 7), end_s - take.now_s), rng.random()
        if take.person.signs and rng.random() < take.person.signs.silent_share:
            take.hold("FLOOR", min(rng.uniform(10, 40), end_s - take.now_s))
        elif chance < 0.4 or bout_s < 2:
            take.hold("FLOOR", bout_s)
        elif chance < 0.85 or _is_sitting(take):
            _stir(take, bout_s, vigour=rng.uniform(0.2, 1.0))
        else:
            _roll_over(take)


def struggle(take: Take, duration_s: float) -> None:
    """Never still: thrash about, roll over, and push up to the knees only to sink back."""
    rng, end_s = take.rng, take.now_s + duration_s
    while take.now_s < end_s - 0.1:
        chance = rng.random()
        if chance < 0.2 and end_s - take.now_s > 8:
            fail_to_rise(take, rng.uniform(0.5, 4))
        elif chance < 0.7 or _is_sitting(take):
            _stir(take, rng.uniform(2, 6), vigour=rng.uniform(0.7, 1.5))
        else:
            _roll_over(take)


def seize(take: Take, duration_s: float) -> None:
    rng = take.rng
    take.recentre()
    jerk = rng.uniform(0.01, 0.05)
    strokes = {"hands": jerk * np.array([0.5, 1, 0.6j]), "roll": jerk, "nod": 2 * jerk, "bend": jerk}
    feet = {name: jerk * np.array([0.3, 0.8, 0]) for name in ("left_foot", "right_foot")}
    take.sustain("FLOOR", duration_s, 0.3, rng.uniform(1.5, 5), **strokes, **feet)


def fail_to_rise(take: Take, held_s: float) -> None:
    """As far as all fours, or the knees."""
    route = _to_all_fours(take)
    kneeling = at(changed(postures.KNEELING, pitch=take.rng.uniform(0.3, 0.9)), *route[-1][[0, 1, 3]])
    route += [kneeling] * (take.rng.random() < 0.4)
    take.move("FLOOR", take.paced(1.1, 1.7) * len(route), *route)
    take.sustain("FLOOR", held_s, 1.5)
    _sink_down(take)


def _sink_down(take: Take) -> None:
    take.recentre(head_first=True)
    take.move("FLOOR", take.paced(1.2, 2.2), at(lying(take.rng.uniform(-1.5, 1.5), 0.5), y_m=0.1))
    take.recentre()


def _is_sitting(take: Take) -> bool:
    return math.cos(take.value("pitch")) * math.cos(take.value("lean")) > math.cos(SITTING_PITCH_RAD)


def _stir(take: Take, duration_s: float, vigour: float) -> None:
    """Move the limbs and lift the head."""
    take.recentre()
    start, rng = take.pose, take.rng
    raising = 0.0 if _is_sitting(take) else -take.value("pitch") * 0.15
    keys = []
    for _ in range(max(1, round(duration_s * (0.4 + vigour) * take.person.tempo))):
        hand, foot = take.pick("left_hand", "right_hand"), take.pick("left_foot", "right_foot")
        drawn_up = start[FIELDS[foot]] * (*[1 - 0.4 * vigour * rng.random()] * 2, 1) + (
            0,
            0,
            0.1 * rng.random(),
        )
        reaching = start[FIELDS[hand]] + vigour * rng.uniform((-0.05, 0, -0.1), (0.15, 0.3, 0.3))
        pitch = take.value("pitch") + raising * vigour * rng.random()
        keys.append(
            take.varied(changed(start, pitch=pitch, **{hand: reaching, foot: drawn_up}), 0.6 * vigour)
        )
    take.move("FLOOR", duration_s, *keys, start)


def _roll_over(take: Take) -> None:
    take.recentre(head_first=True)
    roll = take.value("roll") + take.pick(1, -1) * take.rng.uniform(0.8, 1.6)
    x_m = 0.13 * (take.value("roll") - roll)  # rolling carries the body sideways
    take.move("FLOOR", take.paced(1.5, 3), at(lying(roll, take.rng.random()), x_m))
    take.recentre()


def sit_up(take: Take, duration_s: float) -> None:
    """Sit up on the floor for a while, and sink back."""
    take.recentre()
    down = take.pose
    if take.value("pitch") < 0 or _is_sitting(take):
        route = (
            [postures.FLOOR_SITTING] if _is_sitting(take) else [postures.ON_ELBOWS, postures.FLOOR_SITTING]
        )
    else:
        side = math.copysign(1, take.value("roll"))
        on_side = lying(1.5 * side, 0.9)
        route = [on_side, changed(on_side, pitch=0.35, pelvis=(0, 0, 0.15), hands=(0.1, 0.25, -0.45))]
    route = [take.varied(pose) for pose in route]
    take.move("FLOOR", take.paced(2, 4), *route)
    take.sustain("FLOOR", duration_s, take.rng.uniform(0.3, 2))
    take.move("FLOOR", take.paced(1.5, 3), *route[-2::-1], down)


def crawl(take: Take, distance_m: float) -> None:
    """On hands and knees or on the belly, then sink down again."""
    route = _to_all_fours(take)
    if take.rng.random() < 0.4 and take.value("pitch") > SITTING_PITCH_RAD:
        route[-1] = changed(lying(0, 0), pitch=1.25, hands=(0.05, 0.3, 0.1), nod=-0.4)
    take.move("FLOOR", take.paced(1, 1.6) * len(route), *route)
    take.recentre()
    clip = take.draw_captured("crawl")
    if clip is None:
        _creep(take, distance_m)
    else:
        travel_m = np.linalg.norm(clip.joints_m[:, JOINT["pelvis"], :2], axis=1)
        take.play(clip, lead_in="FLOOR", most_s=max((travel_m < distance_m).sum() / RATE_HZ, 1.0))
    _sink_down(take)


def _creep(take: Take, distance_m: float) -> None:
    samples = sample_count(max(2.5, distance_m * take.paced(3.5, 6)))
    beat = np.sin(rhythm(take.rng, samples, 0.7 * take.person.tempo)[:, 0]) * envelope(samples, 0.6)
    travel_m = distance_m * ease(np.linspace(0, 1, samples))
    poses = np.tile(take.pose, (samples, 1))
    poses[:, FIELDS["pelvis"]][:, 1] += travel_m
    poses[:, FIELDS["roll"]][:, 0] += 0.08 * beat
    for side, sign in (("left", -1), ("right", 1)):
        poses[:, FIELDS[f"{side}_foot"]][:, 1] += travel_m + 0.08 * sign * beat
        poses[:, FIELDS[f"{side}_hand"]][:, 2] -= 0.11 * sign * beat
    take.add("FLOOR", poses)


def _to_all_fours(take: Take) -> list[np.ndarray]:
    """The poses that lead there: by sitting and turning, or by rolling face down and pushing up."""
    take.recentre()
    if _is_sitting(take) or (take.value("pitch") < 0 and take.rng.random() < 0.5):
        sitting = [] if _is_sitting(take) else [postures.ON_ELBOWS, postures.FLOOR_SITTING]
        return [*sitting, at(postures.SIDE_SITTING, 0, 0.05, -0.7), at(postures.ALL_FOURS, 0.05, 0.2, -1.3)]
    take.recentre(head_first=True)
    roll = take.value("roll")
    rolling = [lying(math.copysign(1.4, roll), 0.8)] if abs(roll) > 1.8 else []
    pushing = changed(lying(0.3 * np.clip(roll, -1, 1), 0), pitch=1.1, hands=(0.08, 0.4, -0.15))
    return [*rolling, pushing, at(postures.ALL_FOURS, y_m=-0.3)]


def _captured_rise(take: Take) -> Clip | None:
    lie_down = take.draw_captured("lie_down", 0.15)
    if lie_down and (rising := lie_down.backwards()).starts_lying:
        return rising
    return take.draw_captured("get_up", 0.2)


def get_up(take: Take) -> None:
    take.recentre()
    clip = None if _is_sitting(take) else _captured_rise(take)
    if clip is not None:
        if not clip.starts_lying:  # the way to its first pose is part of getting up
            clip = replace(clip, segments=(replace(clip.segments[0], label="GTU"), *clip.segments[1:]))
        take.play(clip, lead_in=clip.segments[0].label)
        if take.value("pelvis") < CROUCHED_PELVIS_M:
            take.move("GTU", take.paced(1.2, 2), take.standing)
        else:
            take.move("OTHER", take.paced(0.6, 1), take.standing)
        return
    if take.value("pitch") < 0 and take.rng.random() < 0.3 * take.person.tempo:  # straight over the feet
        sitting = [] if _is_sitting(take) else [postures.ON_ELBOWS]
        tucked = changed(
            postures.FLOOR_SITTING, pitch=0.25, left_foot=(-0.13, 0.4, 0.07), right_foot=(0.13, 0.4, 0.07)
        )
        route = [
            *sitting,
            tucked,
            at(postures.CROUCHING, y_m=0.2),
            at(bent(0.7), y_m=0.4),
            at(take.standing, y_m=0.4),
        ]
    else:
        route = _to_all_fours(take)
        x_m, y_m, _, yaw_rad = route[-1][:4]
        rising = take.pick(
            [postures.KNEELING, postures.HALF_KNEELING, at(bent(0.6), y_m=0.15)],
            [changed(postures.HALF_KNEELING, pitch=0.8), at(bent(0.8), y_m=0.15)],
            [changed(postures.CROUCHING, pitch=1.0), at(bent(1.3), y_m=0.15)],
        )
        route += [at(pose, x_m, y_m, yaw_rad) for pose in (*rising, at(take.standing, y_m=0.15))]
    duration_s = float(np.clip(len(route) * take.paced(0.6, 1.3), 3, 12))
    take.hesitantly("GTU", duration_s, *(take.varied(pose) for pose in route[:-1]), route[-1])
    take.recentre()


def get_onto_seat(take: Take) -> None:
    """By the knees, and never upright."""
    route = _to_all_fours(take)
    seat = at(postures.seated(take.rng.uniform(0.4, 0.52) / take.person.scale), 0.1, 0.1, 1.2)
    climbing = changed(postures.HALF_KNEELING, pitch=0.7), changed(seat, pitch=0.7), seat
    route += [at(pose, *route[-1][[0, 1, 3]]) for pose in climbing]
    take.hesitantly("GTU", len(route) * take.paced(1.0, 1.6), *route)
    take.recentre()
