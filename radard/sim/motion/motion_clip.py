"""One activity by one person, acted out around the origin before it is given a place in a room."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Sequence, TypeVar

import numpy as np

from radard.recordings.labels import LABELS
from radard.sim.motion import body
from radard.sim.motion.clip import RATE_HZ, Clip
from radard.sim.motion.curves import envelope, rhythm, sample_count, through_keys, wander, wrapped
from radard.sim.motion.mixing import mixed_with_capture
from radard.sim.motion.person import Person
from radard.sim.motion.postures import standing
from radard.sim.motion.room import Spot
from radard.sim.motion.timeline import Timeline

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

CAPTURED_SHARE = 0.35
HESITANT_SHARE = 0.25
UNEVEN_PACE = 1.7  # at most so much faster or slower, for a moment
# A transition's label holds only while the trunk is this far from both ends; then come these labels.
VISIBLE_M = 0.015
AROUND_TRANSITION = {
    "SIT": ("OTHER", "REST"),
    "STAND": ("REST", "OTHER"),
    "LYD": ("OTHER", "FLOOR"),
    "GTU": ("FLOOR", "OTHER"),
}
HARDEST_M_S2 = 25.0  # of the head, were each step from rest to rest
_HEAD_LEVERS_M = body.changed(np.zeros(body.POSE_SIZE), pelvis=1, pitch=0.64, lean=0.64, bend=0.34, nod=0.14)
Option = TypeVar("Option")


class MotionClip(Timeline):
    """Starts standing at the origin, facing +y. Lengths are those of the reference body."""

    def __init__(
        self, person: Person, rng: np.random.Generator, library: MotionLibrary | None = None
    ) -> None:
        super().__init__()
        self.person, self.rng, self.library = person, rng, library
        self.standing = standing(person)
        self.pose = self.standing
        self._frame = Spot(0.0, 0.0, 0.0)  # what poses are relative to
        self._unsolved: list[np.ndarray] = []

    def pick(self, *options: Option) -> Option:
        return options[self.rng.integers(len(options))]

    def paced(self, least_s: float, most_s: float) -> float:
        """How long this person takes over what takes a fit adult between these times."""
        return self.rng.uniform(least_s, most_s) / self.person.tempo

    def value(self, field: str) -> float:
        """A field of the present pose; of a point, its height."""
        return float(self.pose[body.FIELDS[field]][-1])

    def but(self, **fields: Any) -> np.ndarray:
        return body.changed(self.pose, **fields)

    def varied(self, pose: np.ndarray, amount: float = 1.0) -> np.ndarray:
        """Nobody strikes the same pose twice."""
        spread = body.changed(
            np.zeros(body.POSE_SIZE),
            pitch=0.05,
            lean=0.04,
            bend=0.07,
            twist=0.1,
            nod=0.15,
            flare=0.1,
            hands=0.04,
        )
        amount *= self.person.quirks.looseness if self.person.quirks else 1
        return pose + amount * spread * self.rng.uniform(-1.5, 1.5, body.POSE_SIZE)

    def hesitantly(self, label: str, duration_s: float, *keys: np.ndarray) -> None:
        """As `move`, but some people stop on the way to gather themselves."""
        shares = [duration_s / len(keys)] * len(keys)
        if self.rng.random() < HESITANT_SHARE:
            stop = int(self.rng.integers(len(keys) - 1))
            keys = (*keys[: stop + 1], self.varied(keys[stop], 0.3), *keys[stop + 1 :])
            shares.insert(stop + 1, self.rng.uniform(0.5, 3))
        self.move(label, sum(shares), *keys, shares=shares)

    def add(self, label: str, poses: np.ndarray) -> None:
        self._unsolved.append(poses)
        self.label(label, len(poses))
        self.pose = poses[-1]

    def move(self, label: str, duration_s: float, *keys: np.ndarray, shares: Sequence[float] = ()) -> None:
        """Pass through key poses. `shares` divides the time among them; by default about evenly."""
        steps = np.array(shares or [1.0] * len(keys)) * self.rng.uniform(0.8, 1.25, len(keys))
        steps_s, path = steps * duration_s / steps.sum(), np.array([self.pose, *keys])
        if label not in ("LYD", "FLOOR"):  # only the floor stops a body short
            travel_m = np.abs(np.diff(path, axis=0)) @ _HEAD_LEVERS_M
            steps_s = np.maximum(steps_s, np.sqrt(6 * travel_m / HARDEST_M_S2))
        poses = through_keys(np.concatenate([[0], np.cumsum(steps_s)]), path)
        if label not in AROUND_TRANSITION:
            self.add(label, poses)
            return
        before, after = AROUND_TRANSITION[label]
        if self.labels:
            before = LABELS[self.labels[-1]]
        starts = int((_trunk_apart_m(poses, self.pose) > VISIBLE_M).argmax())
        ends = len(poses) - int((_trunk_apart_m(poses[::-1], poses[-1]) > VISIBLE_M).argmax())
        for part_label, part in zip((before, label, after), np.split(poses, [starts, ends])):
            if len(part):
                self.add(part_label, part)

    def sustain(
        self, label: str, duration_s: float, restless: float = 1.0, beat_hz: float = 1.0, **strokes: Any
    ) -> None:
        """Stay in the pose, drifting by `restless`, while fields swing by `strokes` at `beat_hz`.

        A stroke is an amplitude. Its imaginary part swings a quarter of a beat apart, which makes circles.
        """
        samples = sample_count(duration_s)
        drift = body.changed(
            np.zeros(body.POSE_SIZE),
            pitch=0.04,
            lean=0.03,
            twist=0.1,
            nod=0.2,
            hands=0.04,
            pelvis=(0.015, 0.01, 0),
        )
        moving = np.flatnonzero(drift)
        offsets = np.zeros((samples, body.POSE_SIZE))
        offsets[:, moving] = (
            restless * drift[moving] * wander(self.rng, samples, self.paced(0.3, 0.6), len(moving))
        )
        if strokes:
            beat = np.exp(1j * rhythm(self.rng, samples, beat_hz)) * (
                1 + 0.4 * wander(self.rng, samples, 0.6)
            )
            offsets += (beat * body.changed(np.zeros(body.POSE_SIZE, complex), **strokes)).real
        ramp_s = min(0.5 / beat_hz, 0.5)
        self.add(label, self.pose + offsets * envelope(samples, ramp_s)[:, None])

    def hold(self, label: str, duration_s: float) -> None:
        """Keep utterly still."""
        self.cut()
        last = self.pieces[-1][-1:] if self.pieces else body.solve(self.pose[None])
        self.join(np.repeat(last, sample_count(duration_s), axis=0))
        self.label(label, sample_count(duration_s))

    def cut(self) -> None:
        """Turn the poses so far into joints. What follows is joined on smoothly, whatever its speed."""
        if self._unsolved:
            self.join(body.placed(body.solve(np.concatenate(self._unsolved)), self._frame))
            self._unsolved = []

    def recentre(self, head_first: bool = False) -> None:
        """Make poses relative to where the body now is."""
        self.cut()
        if self.pieces:
            self._frame, self.pose = body.fit(self.pieces[-1][-1], head_first)

    def draw_captured(self, kind: str, share: float = CAPTURED_SHARE) -> Clip | None:
        if self.library is None or self.rng.random() >= share * self.library.emphasis(kind):
            return None
        clip = self.library.draw(kind, self.rng, self.person.stature_m, self.person.tempo)
        if clip is None or self.person.quirks is None:
            return clip
        return clip.unevenly(UNEVEN_PACE ** wander(self.rng, len(clip.joints_m), 0.4)[:, 0])

    def play(self, clip: Clip, lead_in: str | None = None, most_s: float = np.inf) -> None:
        """Go on with a clip from here. With a `lead_in` label, first move into the clip's opening pose."""
        joints = body.retargeted(
            clip.joints_m[: sample_count(min(most_s, clip.duration_s))] / self.person.scale
        )
        self.recentre(head_first=True)
        spot, opening = body.fit(joints[0], head_first=True)
        if lead_in:
            began = len(self.labels)
            roll = self.value("roll") + wrapped(opening[body.FIELDS["roll"]][0] - self.value("roll"))
            opening = body.changed(opening, roll=roll)
            self.move(lead_in, 0.3 + 0.9 * np.abs(opening - self.pose).max(), opening)
            self.cut()
            if lead_in == clip.segments[0].label:  # one movement, with no settling in between
                settled = len(self.labels)
                while settled > began and LABELS[self.labels[settled - 1]] != lead_in:
                    settled -= 1
                self.labels[settled:] = [LABELS.index(lead_in)] * (len(self.labels) - settled)
        start_s, first = self.now_s, len(self.labels)
        self.join(body.placed(body.relative_to(joints, spot), self._frame))
        for segment in clip.segments:
            self.label(
                segment.label, first + min(round(segment.end_s * RATE_HZ), len(joints)) - len(self.labels)
            )
        self.label(clip.segments[-1].label, first + len(joints) - len(self.labels))
        if clip.performer:
            self.mark("captured", clip.performer, start_s)
        self.recentre()

    def joints_m(self) -> np.ndarray:
        """The whole motion clip at the person's size."""
        self.cut()
        joints_m, quirks = np.concatenate(self.pieces) * self.person.scale, self.person.quirks
        if self.library and quirks and self.rng.random() < quirks.borrowing_share:
            return mixed_with_capture(joints_m, self.labels, self.person, self.library, self.rng)
        return joints_m


def _trunk_apart_m(poses: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Roughly how far the trunk in each pose is from where it is in `other`."""
    levers_m = body.changed(np.zeros(body.POSE_SIZE), pelvis=1, pitch=0.3, lean=0.3, roll=0.15)
    return np.linalg.norm((poses - other) * levers_m, axis=1)
