"""The toilet, and all that people do on their feet or knees that is not a fall."""

from __future__ import annotations

import numpy as np

from radard.sim.motion import postures, sitting
from radard.sim.motion.body import ANKLE_M, changed
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.postures import SEAT_BEHIND_M, at, bent, hanging

OWN_WAY_SHARE = 0.7  # of the sittings down and standings up of somebody with quirks
FROZEN_SHARE = 0.25  # of those who bend or crouch, and then only breathe


def sit_down(motion: MotionClip) -> np.ndarray:
    """Returns the seated pose."""
    if motion.person.quirks and motion.rng.random() < OWN_WAY_SHARE:
        return sitting.sit_down_anyhow(motion)
    seat = at(postures.seated(motion.rng.uniform(0.38, 0.5) / motion.person.scale), y_m=-SEAT_BEHIND_M)
    seat = motion.varied(seat)
    lower_onto(motion, seat)
    return seat


def lower_onto(motion: MotionClip, seat: np.ndarray, duration_s: float | None = None) -> None:
    half_way, touching = _over_seat(motion, seat)
    duration_s = duration_s or min(motion.paced(1.1, 2.4), 4)
    motion.move("SIT", duration_s, half_way, touching, seat, shares=(1.2, 1, 0.8))


def stand_up(motion: MotionClip, seat: np.ndarray) -> None:
    if motion.person.quirks and motion.rng.random() < OWN_WAY_SHARE:
        sitting.stand_up_anyhow(motion, seat)
        return
    half_way, touching = _over_seat(motion, seat)
    motion.move(
        "STAND", min(motion.paced(1.1, 2.4), 4), touching, half_way, motion.standing, shares=(0.9, 0.9, 1.2)
    )


def _over_seat(motion: MotionClip, seat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pitch, height_m = motion.rng.uniform(0.4, 0.95), seat[2]
    hands = motion.pick(hanging(pitch), (0, 0.25, -0.38), (0.15, 0.05, -0.5), (0.05, 0.5, -0.1))
    touching = motion.varied(changed(seat, pitch=0.85 * pitch, hands=hands))
    return changed(touching, pelvis=(0, -0.2, 0.55 * height_m + 0.4), pitch=pitch), touching


def rest(motion: MotionClip, seat: np.ndarray, duration_s: float, still: bool = False) -> None:
    """Seated: anything from utterly still to fidgeting, leaning on the knees and reaching for paper."""
    rng, end_s = motion.rng, motion.now_s + duration_s
    restless = 0.0 if still else motion.pick(0.0, 0.15, 0.5, 1.2)
    while motion.now_s < end_s - 0.1:
        left_s = end_s - motion.now_s
        motion.sustain("REST", left_s if still else min(rng.uniform(2, 12), left_s), restless)
        if end_s - motion.now_s > 3:
            shifted = motion.pick(
                seat,
                changed(seat, pitch=rng.uniform(0.35, 0.75), hands=(-0.12, 0.36, -0.15)),
                changed(seat, pitch=0.5, hands=(-0.12, 0.18, 0.12), nod=0.3),
                changed(seat, twist=-0.4, right_hand=(0.35, 0.35, -0.2)),
            )
            motion.move("REST", motion.paced(1.2, 2), motion.varied(shifted))


def use_toilet(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    seat = sit_down(motion)
    rest(motion, seat, duration_s, still)
    stand_up(motion, seat)


def stand_about(motion: MotionClip, duration_s: float) -> None:
    hands = motion.pick(hanging(0.1), hanging(0.1), (0.03, 0.03, -0.4), (-0.2, 0.2, -0.25))
    motion.move("OTHER", motion.paced(0.5, 1), motion.varied(changed(motion.standing, hands=hands)))
    motion.sustain("OTHER", max(duration_s - 1.5, 0.5), motion.rng.uniform(0, 2))
    motion.move("OTHER", motion.paced(0.5, 1), motion.standing)


def reach(motion: MotionClip, duration_s: float) -> None:
    """For a shelf, a tap or a towel rail."""
    rng, end_s = motion.rng, motion.now_s + duration_s
    while motion.now_s < end_s - 1:
        hand = rng.uniform((-0.1, 0.35, -0.35), (0.35, 0.55, 0.4))
        stance = changed(bent(rng.uniform(0, 0.45)), right_hand=hand, twist=rng.uniform(-0.4, 0.4))
        motion.move("OTHER", motion.paced(0.7, 1.3), motion.varied(stance))
        motion.sustain("OTHER", rng.uniform(0.3, 1.5))
        motion.move(
            "OTHER", motion.paced(0.7, 1.2), motion.varied(motion.but(right_hand=(-0.08, 0.28, -0.25)))
        )
    motion.move("OTHER", motion.paced(0.5, 1), motion.standing)


def wipe(motion: MotionClip, duration_s: float) -> None:
    """A basin or a mirror."""
    hand = motion.rng.uniform((-0.05, 0.38, -0.3), (0.15, 0.48, 0.2))
    _work_in(motion, [changed(bent(motion.rng.uniform(0.05, 0.7)), right_hand=hand)], duration_s, busy=True)


def bend(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    """From the hips, with the legs straight or giving a little."""
    rng = motion.rng
    straight = postures.bent_straight_legged(rng.uniform(1.1, 2.0), rng.uniform(0.1, 0.6))
    _work_in(motion, [motion.pick(straight, straight, bent(rng.uniform(0.9, 1.6)))], duration_s, still=still)


def crouch(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    pitch = motion.rng.uniform(0.2, 1.15)
    low = changed(postures.CROUCHING, pelvis=(0, 0, motion.rng.uniform(0.28, 0.6)), pitch=pitch)
    _work_in(motion, [at(low, y_m=-0.2)], duration_s, still=still)


def kneel(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    """On one knee, on both, or back on the heels; upright or leaning towards the floor."""
    pitch = motion.rng.uniform(0.05, 1.0)
    on_heels = changed(postures.KNEELING, pelvis=(0, -0.28, 0.32))
    route = [postures.HALF_KNEELING, postures.KNEELING, on_heels][: motion.pick(1, 2, 2, 3)]
    route[-1] = changed(route[-1], pitch=pitch, right_hand=hanging(pitch))
    _work_in(motion, [bent(0.45), *(at(pose, y_m=-0.2) for pose in route)], duration_s, still=still)


def go_on_all_fours(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    pitch = motion.rng.uniform(1.2, 1.6)
    low = changed(postures.ALL_FOURS, pitch=pitch, hands=hanging(pitch))
    route = [bent(0.5), at(postures.HALF_KNEELING, y_m=-0.15), at(low, y_m=-0.15)]
    _work_in(motion, route, duration_s, still=still)


def reach_floor_seated(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    """Between the knees or to one side, for something dropped."""
    pitch, bend_rad, lean = motion.rng.uniform((0.95, 0.2, 0), (1.45, 0.55, 0.45))
    low = motion.but(pitch=pitch, bend=bend_rad, lean=lean, right_hand=hanging(pitch + bend_rad))
    _work_in(motion, [low], duration_s, still=still, seat=motion.pose)


def reach_from_toilet(motion: MotionClip, duration_s: float, still: bool = False) -> None:
    seat = sit_down(motion)
    rest(motion, seat, motion.rng.uniform(1, 4))
    reach_floor_seated(motion, duration_s, still)
    rest(motion, seat, motion.rng.uniform(1, 3))
    stand_up(motion, seat)


def pick_up(motion: MotionClip) -> None:
    motion.pick(bend, crouch)(motion, motion.rng.uniform(0.3, 1.5))


def drop_towel(motion: MotionClip, duration_s: float) -> None:
    """Let a towel fall, and pick it up `duration_s` later."""
    motion.move("OTHER", motion.paced(0.6, 1), changed(motion.standing, hands=(0, 0.42, -0.1)))
    motion.mark("towel", "", motion.now_s)
    stand_about(motion, duration_s)
    pick_up(motion)


def _work_in(
    motion: MotionClip,
    route: list[np.ndarray],
    duration_s: float,
    busy: bool = False,
    still: bool = False,
    seat: np.ndarray | None = None,
) -> None:
    """Go by `route` into its last pose, scrub or rummage or keep still there, and come back the same way."""
    rng = motion.rng
    label, home = ("OTHER", motion.standing) if seat is None else ("REST", seat)
    route = [motion.varied(pose) for pose in route]
    motion.move(label, motion.paced(0.9, 1.6) * len(route) ** 0.7, *route)
    end_s = motion.now_s + duration_s
    if still or (not busy and rng.random() < FROZEN_SHARE):
        motion.hold(label, duration_s)
    while motion.now_s < end_s - 0.1:
        bout_s = min(rng.uniform(2, 9), end_s - motion.now_s)
        if busy or rng.random() < 0.5:
            stroke = rng.uniform(0.04, 0.14) * np.array([1, rng.uniform(-0.8, 0.8) * motion.pick(1, 1j), 0.2])
            motion.sustain(label, bout_s, 1.5, rng.uniform(0.6, 2), right_hand=stroke, twist=0.05)
        else:
            motion.sustain(label, bout_s, rng.uniform(0.1, 2))
    motion.move(label, motion.paced(1, 1.8) * len(route) ** 0.7, *route[-2::-1], home)


def wash_body(motion: MotionClip, duration_s: float) -> None:
    """Soap or dry the chest, arms, back and legs."""
    rng, end_s = motion.rng, motion.now_s + duration_s
    while motion.now_s < end_s - 1:
        part = motion.pick(
            changed(motion.standing, right_hand=(-0.17, 0.17, -0.17), left_hand=(-0.05, 0.18, -0.38)),
            changed(
                motion.standing, right_hand=(-0.25, 0.3, -0.12), left_hand=(0.05, 0.52, -0.1), twist=0.25
            ),
            changed(motion.standing, hands=(0, -0.14, -0.36), flare=1.0),
            changed(bent(rng.uniform(0.5, 1.2)), hands=(-0.06, 0.3, -0.45)),
        )
        motion.move("OTHER", motion.paced(0.8, 1.4), motion.varied(part))
        rub = rng.uniform(0.04, 0.1) * np.array([0.5j, 0.3, 1])
        strokes = {"right_hand": rub, "left_hand": rub * motion.pick(0, 1, -1), "twist": 0.05}
        motion.sustain("OTHER", rng.uniform(1.5, 4), 1.5, rng.uniform(0.8, 2.2), **strokes)
    motion.move("OTHER", motion.paced(0.7, 1.2), motion.standing)


def stumble(motion: MotionClip, duration_s: float) -> None:
    """Lurch, catch oneself with a step, and gather oneself for `duration_s`."""
    x_m, y_m, dip_m = motion.rng.uniform((-0.25, 0.3, 0.08), (0.25, 0.55, 0.3))
    lurch = changed(bent(0.4), pelvis=(x_m / 2, y_m / 3, 0.9), right_foot=(0.11 + x_m / 2, y_m / 2, 0.2))
    caught = changed(
        bent(motion.rng.uniform(0.5, 1.0)),
        pelvis=(x_m, 0.7 * y_m, 0.9 - dip_m),
        right_foot=(0.11 + x_m, y_m, ANKLE_M),
        hands=(0.25, 0.45, -0.1),
    )
    motion.move("OTHER", motion.rng.uniform(0.55, 0.9), motion.varied(lurch, 2), motion.varied(caught, 2))
    motion.move("OTHER", motion.paced(0.9, 1.6), at(motion.standing, x_m, y_m))
    motion.sustain("OTHER", min(duration_s, 3))
