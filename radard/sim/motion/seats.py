"""Sitting on whatever there is, from a low stool to the edge of the bath; and lying on a bed."""

from __future__ import annotations

import math

from radard.sim.motion import chores, grooming, postures
from radard.sim.motion.body import ANKLE_M, FIELDS, changed
from radard.sim.motion.clip import RATE_HZ, Clip
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.postures import SEAT_BEHIND_M, at, hanging

STOOL_M, CHAIR_M = (0.2, 0.36), (0.38, 0.62)
STAYING_SHARE = 0.6


def sit_down_on(motion: MotionClip, seat_m: float) -> None:
    pitch, ahead_m = motion.rng.uniform((-0.25, -0.1), (0.45, 0.3))
    feet = {"left_foot": (-0.15, ahead_m, ANKLE_M), "right_foot": (0.15, ahead_m / 2, ANKLE_M)}
    seat = changed(at(postures.seated(seat_m / motion.person.scale), y_m=-SEAT_BEHIND_M), pitch=pitch, **feet)
    chores.lower_onto(motion, motion.varied(seat), motion.paced(1.3, 2.6) + 0.6 * (seat_m < STOOL_M[1]))


def use_seat(motion: MotionClip, seat_m: float, duration_s: float) -> None:
    """Upright, leaning or doubled over; and still, fidgeting, or busy with the feet or the shins."""
    rng = motion.rng
    clip = motion.draw_captured("sit") if seat_m > STOOL_M[1] else None
    if clip and clip.segments[-1].label == "REST":
        motion.play(clip, lead_in="SIT" if clip.segments[0].label == "REST" else "OTHER")
    else:
        sit_down_on(motion, seat_m)
    seat, end_s = motion.pose, motion.now_s + duration_s
    while motion.now_s < end_s - 1:
        pitch = motion.pick(rng.uniform(-0.25, 0.4), rng.uniform(0.3, 1.1))
        hands = motion.pick(postures.ON_THIGHS, hanging(pitch, 0.5), (-0.1, 0.2, 0.1))
        leaning = changed(seat, pitch=pitch, lean=rng.normal(0, 0.2), bend=rng.uniform(0, 0.5), hands=hands)
        motion.move("REST", motion.paced(1.2, 2.2), motion.varied(leaning))
        bout_s, chance = min(4 * 20 ** rng.random(), max(end_s - motion.now_s, 1)), rng.random()
        if chance < 0.35:
            motion.hold("REST", bout_s)
        elif chance < 0.6:
            motion.sustain("REST", bout_s, rng.uniform(0.1, 1.5))
        else:
            rub = rng.uniform(0.03, 0.12, 3) * (0.5j, 0.6, 1)
            motion.sustain(
                "REST", bout_s, 1.0, rng.uniform(0.5, 2.2), right_hand=rub, left_hand=-rub * rng.random()
            )
    motion.move("REST", motion.paced(1.2, 2), seat)
    chores.stand_up(motion, seat)


def play_sitting(motion: MotionClip, clip: Clip) -> None:
    """A captured clip may begin or end on the seat. The generator adds the way there, or back."""
    labels = [segment.label for segment in clip.segments]
    motion.play(clip, lead_in="OTHER" if labels[0] != "REST" else "SIT")
    motion.move(
        "STAND" if labels[-1] in ("SIT", "REST") else "OTHER", motion.paced(0.8, 1.4), motion.standing
    )


def use_any_seat(motion: MotionClip, duration_s: float) -> None:
    """Captured people mostly get up again at once, so some are made to stay."""
    rng, clip = motion.rng, motion.draw_captured("sit", 0.22)
    if clip is None and rng.random() < 0.6:
        chores.use_toilet(motion, duration_s, still=rng.random() < 0.25)
    elif clip is None:
        use_seat(motion, rng.uniform(0.3, CHAIR_M[1]), duration_s)
    else:
        rest = next((each for each in clip.segments if each.label == "REST"), None)
        if rest and rng.random() < STAYING_SHARE:
            clip = clip.held_at(int((rest.start_s + rest.end_s) / 2 * RATE_HZ), duration_s)
        play_sitting(motion, clip)


def groom_seated(motion: MotionClip, duration_s: float) -> None:
    """Dresses the upper body, or combs the hair."""
    seat, standing = chores.sit_down(motion), motion.standing
    chores.rest(motion, seat, motion.rng.uniform(0.5, 3))
    motion.standing = seat  # the pose that both come back to
    motion.pick(grooming.dress_top, grooming.dress_top, grooming.comb_hair)(motion, duration_s)
    motion.standing = standing
    chores.rest(motion, seat, motion.rng.uniform(0.5, 5))
    chores.stand_up(motion, seat)


def lie_on_bed(motion: MotionClip, mattress_m: float, duration_s: float) -> None:
    seat = chores.sit_down(motion)
    chores.rest(motion, seat, motion.rng.uniform(1, 3))
    on_side = changed(postures.SUPINE, roll=motion.pick(1.3, -1.3), hands=(0, 0.3, -0.2))
    lying = motion.pick(postures.SUPINE.copy(), on_side)
    for point in ("pelvis", "left_foot", "right_foot"):
        lying[FIELDS[point]][2] += mattress_m / motion.person.scale
    lying = at(lying, 0, -SEAT_BEHIND_M - 0.2, motion.pick(1, -1) * math.pi / 2)
    motion.move("OTHER", motion.paced(2, 4), lying)
    motion.hold("OTHER", duration_s)
    motion.move("OTHER", motion.paced(2, 3), seat)
    chores.stand_up(motion, seat)
