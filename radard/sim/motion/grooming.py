"""Face, teeth, hair and clothes. The right hand leads; the stage mirrors a take for the left-handed."""

from __future__ import annotations

import numpy as np

from radard.sim.motion.body import ANKLE_M, FIELDS, changed
from radard.sim.motion.postures import bent, hanging
from radard.sim.motion.take import Take

AT_FACE = (-0.13, 0.17, 0.17)
AT_MOUTH = (-0.09, 0.2, 0.11)
ON_BASIN = (0.02, 0.36, -0.42)
AT_WAIST = (0.0, 0.07, -0.42)


def wash_face(take: Take, duration_s: float) -> None:
    """Bent over the basin, scoop water and rub."""
    rng, end_s = take.rng, take.now_s + duration_s
    pitch = rng.uniform(0.25, 0.95)
    over = changed(bent(pitch), nod=0.25, flare=rng.uniform(0.2, 0.8))
    one_handed = rng.random() < 0.15
    while take.now_s < end_s - 1:
        scoop = take.varied(changed(over, hands=np.add(hanging(pitch + 0.6, 0.46), (-0.17, 0, 0))), 0.6)
        take.move("FACE", take.paced(0.55, 0.9), scoop)
        if rng.random() < 0.6:
            take.sustain("FACE", rng.uniform(0.4, 1.2), 0.4, rng.uniform(1.5, 3), right_hand=(0.015, 0.02, 0))
        raised = changed(
            bent(pitch * rng.uniform(0.7, 1.1)), hands=AT_FACE, nod=0.3, flare=take.value("flare")
        )
        take.move(
            "FACE", take.paced(0.45, 0.8), changed(raised, left_hand=ON_BASIN) if one_handed else raised
        )
        rub = rng.uniform(0.02, 0.06) * np.array([rng.uniform(0, 0.7) * 1j, 0.15, 1])
        other = 0 if one_handed else rub * take.pick(1, 1, 1, -1)
        rub_s = min(rng.uniform(0.8, 4), max(end_s - take.now_s, 0.8))
        take.sustain("FACE", rub_s, 0.5, rng.uniform(1, 3), right_hand=rub, left_hand=other, bend=0.012)
    take.move("FACE", take.paced(0.7, 1.1), take.standing)


def brush_teeth(take: Take, duration_s: float) -> None:
    rng, end_s = take.rng, take.now_s + duration_s
    stance = take.pick(take.standing, bent(rng.uniform(0.1, 0.45)))
    spare = take.pick(hanging(0.1), hanging(0.1), ON_BASIN, AT_WAIST, (-0.1, 0.25, -0.25))
    stance = changed(stance, left_hand=spare, right_hand=AT_MOUTH, flare=rng.uniform(0.3, 1.6))
    rate_hz, stroke_m, restless = rng.uniform((2.8, 0.015, 0.1), (5.4, 0.06, 1.0)).tolist()
    take.move("TEETH", take.paced(0.6, 1.0), stance)
    while take.now_s < end_s - 1:
        direction = np.array(take.pick((1, 0.3, 0), (0.5, 0.85, 0), (0.2, 0, 1), (0.8, 0.2, 0.6j)))
        bout_s = min(rng.uniform(2, 7), end_s - take.now_s)
        shake = stroke_m * rng.uniform(0.05, 0.35)
        beat_hz = rate_hz * rng.uniform(0.94, 1.06)
        take.sustain(
            "TEETH", bout_s, restless, beat_hz, right_hand=direction * stroke_m / 2, twist=-shake, nod=shake
        )
        take.move("TEETH", rng.uniform(0.2, 0.5), take.varied(stance, 0.4))
    take.move("TEETH", take.paced(0.5, 0.9), take.standing)


def comb_hair(take: Take, duration_s: float) -> None:
    rng, end_s = take.rng, take.now_s + duration_s
    rate_hz = rng.uniform(0.35, 1.6)
    while take.now_s < end_s - 1:
        middle, stroke = take.pick(
            ((-0.1, 0.03, 0.33), (0, 0.13, 0.04j)),  # over the crown
            ((-0.02, 0.12, 0.24), (0.03j, 0.02, 0.1)),  # down the side
            ((-0.09, -0.03, 0.3), (0.02j, 0.05, 0.07)),  # down the back
            ((-0.17, 0.1, 0.3), (0.09, 0.05j, 0.03)),  # across the fringe
        )
        swing = np.array(stroke) * rng.uniform(0.6, 1.5)
        spare, follows = take.pick((hanging(0.1), 0), (hanging(0.1), 0), (middle, -0.8), (middle, 0.2))
        lead, other = take.pick(*[("right_hand", "left_hand")] * 4, ("left_hand", "right_hand"))
        raised = changed(take.standing, flare=rng.uniform(0.7, 1.6), **{lead: middle, other: spare})
        _arms_to(take, take.varied(raised, 0.6))
        bout_s = min(rng.uniform(3, 8), max(end_s - take.now_s, 1.5))
        strokes = {lead: swing, other: follows * swing, "nod": 0.06, "twist": 0.03j}
        take.sustain("HAIR", bout_s, rng.uniform(0.2, 2.5), rate_hz * rng.uniform(0.9, 1.1), **strokes)
    _arms_to(take, take.standing)


def _arms_to(take: Take, pose: np.ndarray) -> None:
    """A hand that rises or sinks goes round the front of its shoulder, not through it."""
    half_way = (take.pose + pose) / 2
    for hand in (FIELDS["left_hand"], FIELDS["right_hand"]):
        half_way[hand][1] += 0.35 * abs(pose[hand][2] - take.pose[hand][2])
    take.move("HAIR", take.paced(0.7, 1.1), half_way, pose)


def dress(take: Take, duration_s: float) -> None:
    """Put clothes on, or, with the same poses in reverse, take them off."""
    end_s = take.now_s + duration_s
    while take.now_s < end_s - 2:
        keys = take.pick(_pullover, _jacket, _trousers)(take)[:: take.pick(1, -1)]
        take.move("DRESS", len(keys) * take.paced(0.55, 0.85), *(take.varied(key, 1.3) for key in keys))
        if take.now_s < end_s - 1:  # buttons, a belt, tugging things straight
            take.move(
                "DRESS", take.paced(0.5, 0.8), changed(take.standing, hands=(-0.1, 0.17, -0.3), nod=0.4)
            )
            tug = take.rng.uniform(0.02, 0.07) * np.array([0.6j, 0.3, 1])
            take.sustain("DRESS", take.paced(0.8, 2), 2, take.rng.uniform(0.8, 2), hands=tug, twist=0.08)
    take.move("DRESS", take.paced(0.5, 0.9), take.standing)


def _pullover(take: Take) -> list[np.ndarray]:
    up = changed(take.standing, flare=1.0)
    return [
        changed(up, hands=(-0.08, 0.32, -0.2), nod=0.4),
        changed(up, left_hand=(0, 0.55, 0.05), right_hand=(-0.15, 0.25, -0.1), twist=-0.2),
        changed(up, right_hand=(0, 0.55, 0.1), left_hand=(-0.1, 0.28, 0), twist=0.2),
        changed(up, hands=(0, 0.15, take.rng.uniform(0.35, 0.58)), nod=0.5, bend=0.2),
        changed(up, hands=(-0.03, 0.2, 0.1), bend=-0.05),
        changed(up, hands=(-0.03, 0.16, -0.25), lean=0.08),
        changed(up, hands=AT_WAIST, lean=-0.06),
    ]


def _jacket(take: Take) -> list[np.ndarray]:
    up = changed(take.standing, flare=0.8)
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


def _trousers(take: Take) -> list[np.ndarray]:
    low = bent(take.rng.uniform(0.75, 1.3))
    lift_m = ANKLE_M + take.rng.uniform(0.12, 0.35)
    return [
        changed(bent(0.3), hands=(-0.03, 0.33, -0.35)),
        low,
        changed(low, right_foot=(0.1, 0.12, lift_m), lean=-0.1),
        low,
        changed(low, left_foot=(-0.1, 0.12, lift_m), lean=0.1),
        changed(low, hands=hanging(0.9)),
        changed(bent(0.4), hands=(0.02, 0.1, -0.52), twist=0.2),
        changed(take.standing, hands=AT_WAIST, flare=1.0, twist=-0.15),
    ]
