"""Sitting on whatever there is, from a low stool to the edge of the bath; and lying on a bed."""

from __future__ import annotations

import math

from radard.sim.motion import chores, postures
from radard.sim.motion.body import ANKLE_M, FIELDS, changed
from radard.sim.motion.postures import SEAT_BEHIND_M, at, hanging
from radard.sim.motion.take import Take

STOOL_M, CHAIR_M = (0.2, 0.36), (0.38, 0.62)


def sit_down_on(take: Take, seat_m: float) -> None:
    pitch, ahead_m = take.rng.uniform((-0.25, -0.1), (0.45, 0.3))
    feet = {"left_foot": (-0.15, ahead_m, ANKLE_M), "right_foot": (0.15, ahead_m / 2, ANKLE_M)}
    seat = changed(at(postures.seated(seat_m / take.person.scale), y_m=-SEAT_BEHIND_M), pitch=pitch, **feet)
    chores.lower_onto(take, take.varied(seat), take.paced(1.3, 2.6) + 0.6 * (seat_m < STOOL_M[1]))


def use_seat(take: Take, seat_m: float, duration_s: float) -> None:
    """Upright, leaning or doubled over; and still, fidgeting, or busy with the feet or the shins."""
    rng = take.rng
    clip = take.draw_captured("sit") if seat_m > STOOL_M[1] else None
    if clip and clip.segments[-1].label == "REST":
        take.play(clip, lead_in="SIT" if clip.segments[0].label == "REST" else "OTHER")
    else:
        sit_down_on(take, seat_m)
    seat, end_s = take.pose, take.now_s + duration_s
    while take.now_s < end_s - 1:
        pitch = take.pick(rng.uniform(-0.25, 0.4), rng.uniform(0.3, 1.1))
        hands = take.pick(postures.ON_THIGHS, hanging(pitch, 0.5), (-0.1, 0.2, 0.1))
        leaning = changed(seat, pitch=pitch, lean=rng.normal(0, 0.2), bend=rng.uniform(0, 0.5), hands=hands)
        take.move("REST", take.paced(1.2, 2.2), take.varied(leaning))
        bout_s, chance = min(4 * 20 ** rng.random(), max(end_s - take.now_s, 1)), rng.random()
        if chance < 0.35:
            take.hold("REST", bout_s)
        elif chance < 0.6:
            take.sustain("REST", bout_s, rng.uniform(0.1, 1.5))
        else:
            rub = rng.uniform(0.03, 0.12, 3) * (0.5j, 0.6, 1)
            take.sustain(
                "OTHER", bout_s, 1.0, rng.uniform(0.5, 2.2), right_hand=rub, left_hand=-rub * rng.random()
            )
    take.move("REST", take.paced(1.2, 2), seat)
    chores.stand_up(take, seat)


def lie_on_bed(take: Take, mattress_m: float, duration_s: float) -> None:
    seat = chores.sit_down(take)
    chores.rest(take, seat, take.rng.uniform(1, 3))
    on_side = changed(postures.SUPINE, roll=take.pick(1.3, -1.3), hands=(0, 0.3, -0.2))
    lying = take.pick(postures.SUPINE.copy(), on_side)
    for point in ("pelvis", "left_foot", "right_foot"):
        lying[FIELDS[point]][2] += mattress_m / take.person.scale
    lying = at(lying, 0, -SEAT_BEHIND_M - 0.2, take.pick(1, -1) * math.pi / 2)
    take.move("OTHER", take.paced(2, 4), lying)
    take.hold("OTHER", duration_s)
    take.move("OTHER", take.paced(2, 3), seat)
    chores.stand_up(take, seat)
