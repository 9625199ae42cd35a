"""Face, teeth, hair and clothes. The right hand leads; the stage mirrors it for the left-handed."""

from __future__ import annotations

from typing import Callable, List, Sequence

import numpy as np

from radard.sim.motion.body import ANKLE_M, FIELDS, changed
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.postures import bent, hanging

AT_FACE = (-0.13, 0.17, 0.17)
AT_MOUTH = (-0.09, 0.2, 0.11)
ON_BASIN = (0.02, 0.36, -0.42)
AT_WAIST = (0.0, 0.07, -0.42)
# Before the belly and the chest, at each shoulder, overhead, behind the neck and the back, and down a sleeve.
GRIPS = (
    (-0.08, 0.3, -0.3), (-0.1, 0.25, -0.05), (-0.28, 0.16, 0.0), (-0.02, 0.2, 0.08), (0.0, 0.12, 0.45),
    (-0.1, 0.06, 0.27), (0.05, -0.22, -0.38), (0.45, 0.15, -0.2), (0.35, 0.2, 0.3), (0.0, 0.52, -0.05),
    (0.3, -0.15, -0.42), AT_WAIST,
)  # fmt: skip
OWN_WAY_SHARE = 0.55  # of somebody with quirks
Garment = Callable[[MotionClip], List[np.ndarray]]


def wash_face(motion: MotionClip, duration_s: float) -> None:
    """Bent over the basin, scoop water and rub."""
    rng, end_s = motion.rng, motion.now_s + duration_s
    pitch = rng.uniform(0.25, 0.95)
    over = changed(bent(pitch), nod=0.25, flare=rng.uniform(0.2, 0.8))
    one_handed = rng.random() < 0.15
    while motion.now_s < end_s - 1:
        scoop = motion.varied(changed(over, hands=np.add(hanging(pitch + 0.6, 0.46), (-0.17, 0, 0))), 0.6)
        motion.move("FACE", motion.paced(0.55, 0.9), scoop)
        if rng.random() < 0.6:
            motion.sustain(
                "FACE", rng.uniform(0.4, 1.2), 0.4, rng.uniform(1.5, 3), right_hand=(0.015, 0.02, 0)
            )
        raised = changed(
            bent(pitch * rng.uniform(0.7, 1.1)), hands=AT_FACE, nod=0.3, flare=motion.value("flare")
        )
        motion.move(
            "FACE", motion.paced(0.45, 0.8), changed(raised, left_hand=ON_BASIN) if one_handed else raised
        )
        rub = rng.uniform(0.02, 0.06) * np.array([rng.uniform(0, 0.7) * 1j, 0.15, 1])
        other = 0 if one_handed else rub * motion.pick(1, 1, 1, -1)
        rub_s = min(rng.uniform(0.8, 4), max(end_s - motion.now_s, 0.8))
        motion.sustain("FACE", rub_s, 0.5, rng.uniform(1, 3), right_hand=rub, left_hand=other, bend=0.012)
    motion.move("FACE", motion.paced(0.7, 1.1), motion.standing)


def brush_teeth(motion: MotionClip, duration_s: float) -> None:
    rng, end_s = motion.rng, motion.now_s + duration_s
    stance = motion.pick(motion.standing, bent(rng.uniform(0.1, 0.45)))
    spare = motion.pick(hanging(0.1), hanging(0.1), ON_BASIN, AT_WAIST, (-0.1, 0.25, -0.25))
    stance = changed(stance, left_hand=spare, right_hand=AT_MOUTH, flare=rng.uniform(0.3, 1.6))
    rate_hz, stroke_m, restless = rng.uniform((2.8, 0.015, 0.1), (5.4, 0.06, 1.0)).tolist()
    motion.move("TEETH", motion.paced(0.6, 1.0), stance)
    while motion.now_s < end_s - 1:
        direction = np.array(motion.pick((1, 0.3, 0), (0.5, 0.85, 0), (0.2, 0, 1), (0.8, 0.2, 0.6j)))
        bout_s = min(rng.uniform(2, 7), end_s - motion.now_s)
        shake = stroke_m * rng.uniform(0.05, 0.35)
        beat_hz = rate_hz * rng.uniform(0.94, 1.06)
        motion.sustain(
            "TEETH", bout_s, restless, beat_hz, right_hand=direction * stroke_m / 2, twist=-shake, nod=shake
        )
        motion.move("TEETH", rng.uniform(0.2, 0.5), motion.varied(stance, 0.4))
    motion.move("TEETH", motion.paced(0.5, 0.9), motion.standing)


def comb_hair(motion: MotionClip, duration_s: float) -> None:
    rng, end_s = motion.rng, motion.now_s + duration_s
    rate_hz = rng.uniform(0.35, 1.6)
    while motion.now_s < end_s - 1:
        middle, stroke = motion.pick(
            ((-0.1, 0.03, 0.33), (0, 0.13, 0.04j)),  # over the crown
            ((-0.02, 0.12, 0.24), (0.03j, 0.02, 0.1)),  # down the side
            ((-0.09, -0.03, 0.3), (0.02j, 0.05, 0.07)),  # down the back
            ((-0.17, 0.1, 0.3), (0.09, 0.05j, 0.03)),  # across the fringe
        )
        swing = np.array(stroke) * rng.uniform(0.6, 1.5)
        if motion.person.quirks and rng.random() < OWN_WAY_SHARE:  # long hair, or a stiff shoulder
            middle = tuple(rng.uniform((-0.15, 0.14, 0.1), (0.06, 0.22, 0.34)))
            swing = rng.uniform(0, (0.07, 0.05, 0.16)) * 1j ** rng.integers(4, size=3)
        spare, follows = motion.pick((hanging(0.1), 0), (hanging(0.1), 0), (middle, -0.8), (middle, 0.2))
        lead, other = motion.pick(*[("right_hand", "left_hand")] * 4, ("left_hand", "right_hand"))
        raised = changed(motion.standing, flare=rng.uniform(0.7, 1.6), **{lead: middle, other: spare})
        _arms_to(motion, motion.varied(raised, 0.6))
        bout_s = min(rng.uniform(3, 8), max(end_s - motion.now_s, 1.5))
        strokes = {lead: swing, other: follows * swing, "nod": 0.06, "twist": 0.03j}
        motion.sustain("HAIR", bout_s, rng.uniform(0.2, 2.5), rate_hz * rng.uniform(0.9, 1.1), **strokes)
    _arms_to(motion, motion.standing)


def _arms_to(motion: MotionClip, pose: np.ndarray) -> None:
    motion.move("HAIR", motion.paced(0.7, 1.1), _half_way(motion.pose, pose), pose)


def _half_way(pose: np.ndarray, later: np.ndarray) -> np.ndarray:
    """A hand that rises or sinks goes round the front of its shoulder, not through it."""
    half_way = (pose + later) / 2
    for hand in (FIELDS["left_hand"], FIELDS["right_hand"]):
        half_way[hand][1] += 0.35 * abs(later[hand][2] - pose[hand][2])
    return half_way


def dress(motion: MotionClip, duration_s: float) -> None:
    _dress_in((_pullover, _jacket, _trousers), motion, duration_s)


def dress_top(motion: MotionClip, duration_s: float) -> None:
    _dress_in((_pullover, _jacket), motion, duration_s)


def _dress_in(garments: Sequence[Garment], motion: MotionClip, duration_s: float) -> None:
    """Put clothes on, or, with the same poses in reverse, take them off."""
    end_s = motion.now_s + duration_s
    while motion.now_s < end_s - 2:
        keys = motion.pick(*garments)(motion)[:: motion.pick(1, -1)]
        if motion.person.quirks and motion.rng.random() < OWN_WAY_SHARE:
            _dress_anyhow(motion)
        else:
            paced_s = len(keys) * motion.paced(0.55, 0.85)
            motion.move("DRESS", paced_s, *(motion.varied(key, 1.3) for key in keys))
        if motion.now_s < end_s - 1:  # buttons, a belt, tugging things straight
            motion.move(
                "DRESS", motion.paced(0.5, 0.8), changed(motion.standing, hands=(-0.1, 0.17, -0.3), nod=0.4)
            )
            tug = motion.rng.uniform(0.02, 0.07) * np.array([0.6j, 0.3, 1])
            motion.sustain(
                "DRESS", motion.paced(0.8, 2), 2, motion.rng.uniform(0.8, 2), hands=tug, twist=0.08
            )
    motion.move("DRESS", motion.paced(0.5, 0.9), motion.standing)


def _dress_anyhow(motion: MotionClip) -> None:
    """Each hand goes its own way between the places where clothes are gripped, briskly or with effort."""
    rng, count = motion.rng, int(motion.rng.integers(3, 8))
    hands = {"left_hand": motion.pick(*GRIPS), "right_hand": motion.pick(*GRIPS)}
    keys: list[np.ndarray] = []
    vigour, is_together = rng.uniform(0.3, 1.3), rng.random() < 0.35
    for _ in range(count):
        grip = motion.pick(*GRIPS)
        hands.update(dict.fromkeys(hands if is_together else [motion.pick(*hands)], grip))
        twist, lean, bend, nod = vigour * rng.uniform((-0.5, -0.15, -0.1, -0.1), (0.5, 0.15, 0.35, 0.6))
        key = changed(motion.standing, twist=twist, lean=lean, nod=nod, flare=rng.uniform(0.2, 1.4), **hands)
        key[FIELDS["bend"]] += bend
        key = motion.varied(key, 0.7)
        keys += [_half_way((keys or [motion.pose])[-1], key), key]
    keys += [_half_way(keys[-1], last := changed(motion.standing, hands=GRIPS[0])), last]
    shares = np.repeat(rng.uniform(0.6, 1.6, count + 1), 2).tolist()
    motion.move("DRESS", (count + 1) * motion.paced(0.45, 1.0), *keys, shares=shares)


def _pullover(motion: MotionClip) -> list[np.ndarray]:
    up = changed(motion.standing, flare=1.0)
    return [
        changed(up, hands=(-0.08, 0.32, -0.2), nod=0.4),
        changed(up, left_hand=(0, 0.55, 0.05), right_hand=(-0.15, 0.25, -0.1), twist=-0.2),
        changed(up, right_hand=(0, 0.55, 0.1), left_hand=(-0.1, 0.28, 0), twist=0.2),
        changed(up, hands=(0, 0.15, motion.rng.uniform(0.35, 0.58)), nod=0.5, bend=0.2),
        changed(up, hands=(-0.03, 0.2, 0.1), bend=-0.05),
        changed(up, hands=(-0.03, 0.16, -0.25), lean=0.08),
        changed(up, hands=AT_WAIST, lean=-0.06),
    ]


def _jacket(motion: MotionClip) -> list[np.ndarray]:
    up = changed(motion.standing, flare=0.8)
    return [
        changed(up, hands=(-0.05, 0.38, -0.1)),
        changed(up, right_hand=(0.42, 0.3, -0.1), left_hand=(-0.2, 0.25, 0), twist=-0.4),
        changed(up, right_hand=(0.35, 0.25, 0.35), left_hand=(-0.12, 0.2, 0.08), lean=-0.12),
        changed(up, right_hand=(0.15, 0.3, 0.1), left_hand=(0.12, 0.2, -0.35)),
        changed(up, left_hand=(0.1, -0.2, -0.38), right_hand=(-0.08, 0.2, 0.05), twist=0.5),
        changed(up, left_hand=(0.45, 0.1, -0.3), right_hand=(-0.05, 0.22, -0.1), twist=0.15, lean=0.1),
        changed(up, hands=(0.1, 0.4, 0.1), bend=-0.08),
        changed(up, hands=(-0.12, 0.2, -0.1), nod=0.4),
    ]


def _trousers(motion: MotionClip) -> list[np.ndarray]:
    low = bent(motion.rng.uniform(0.75, 1.3))
    lift_m = ANKLE_M + motion.rng.uniform(0.12, 0.35)
    return [
        changed(bent(0.3), hands=(-0.03, 0.33, -0.35)),
        low,
        changed(low, right_foot=(0.1, 0.12, lift_m), lean=-0.1),
        low,
        changed(low, left_foot=(-0.1, 0.12, lift_m), lean=0.1),
        changed(low, hands=hanging(0.9)),
        changed(bent(0.4), hands=(0.02, 0.1, -0.52), twist=0.2),
        changed(motion.standing, hands=AT_WAIST, flare=1.0, twist=-0.15),
    ]
