"""What a radar hears of somebody who keeps still: breaths, their pauses, and an echo that fades."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.curves import ease, rhythm, wander

# On other radars, one lying person in five was silent for a third of the time, and once for 25 s.
OFTEN_SILENT_SHARE, LONGEST_SILENCE_S = 0.2, 30.0
# There the strongest echo lay at floor level in 3% of a stander's frames, and in 13% of a sitter's.
STANDING_FADE_S, STANDING_FADE_SHARE = 0.8, 0.035
SEATED_FADE_S, SEATED_FADE_SHARE = 1.4, 0.19


@dataclass(frozen=True)
class LifeSigns:
    unevenness: float  # from 0 to 1, of one breath against the next
    silent_share: float  # of the time spent lying
    fading: float  # how often the trunk's echo fades, against the usual


def draw_life_signs(rng: np.random.Generator) -> LifeSigns:
    silent_share = rng.uniform(0.2, 0.45) if rng.random() < OFTEN_SILENT_SHARE else rng.uniform(0, 0.05)
    return LifeSigns(rng.random(), silent_share, rng.uniform(0, 2))


def draw_breathing(
    rng: np.random.Generator, samples: int, per_min: float, depth_m: float, unevenness: float = 0.0
) -> np.ndarray:
    """How far the chest wall stands out: uneven in rate and depth, with a rest after breathing out."""
    phase, gain, fidgets = rhythm(rng, samples, per_min / 60, jitter=0.3), 1.0, 0.0
    if unevenness:
        paces, depths, bouts = unevenness * wander(rng, samples, per_min / 100, 3).T[..., None]
        phase, gain = (
            np.cumsum(np.gradient(phase, axis=0) * np.exp(1.3 * paces), axis=0),
            np.exp(1.1 * depths),
        )
        fidgets = 3 * depth_m * np.maximum(bouts, 0) ** 2 * wander(rng, samples, 1.3)
    filled = (0.5 - 0.5 * np.cos(phase + 0.3 * np.cos(phase))) ** rng.uniform(1.0, 1.6)
    return (depth_m * gain * filled * (1 + 0.4 * wander(rng, samples, 0.08)) + fidgets)[:, 0].astype(
        np.float32
    )


def draw_silences(signs: LifeSigns, pelvis_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From 0 to 1: pauses in the breath, which are longer and commoner in somebody who lies."""
    lying = _spells(rng, len(pelvis_m), signs.silent_share, LONGEST_SILENCE_S, ramp_s=1.0)
    upright = _spells(rng, len(pelvis_m), 0.05 * signs.unevenness, LONGEST_SILENCE_S / 3, ramp_s=1.0)
    return lying + (upright - lying) * ease((pelvis_m - 0.25) / 0.1)


def draw_fades_db(signs: LifeSigns, pelvis_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A trunk's glints cancel for a moment. A lying body is all at one height, so there it doesn't matter."""
    samples = len(pelvis_m)
    seated = _spells(rng, samples, signs.fading * SEATED_FADE_SHARE, SEATED_FADE_S, ramp_s=0.15)
    standing = _spells(rng, samples, signs.fading * STANDING_FADE_SHARE, STANDING_FADE_S, ramp_s=0.15)
    fades = (seated + (standing - seated) * ease((pelvis_m - 0.7) / 0.1)) * ease((pelvis_m - 0.25) / 0.1)
    return (rng.uniform(14, 24) * fades).astype(np.float32)


def _spells(
    rng: np.random.Generator, samples: int, share: float, longest_s: float, ramp_s: float
) -> np.ndarray:
    """1 for about `share` of the time, at moments that nothing foretells."""
    spells, duration_s = np.zeros(samples), samples / RATE_HZ + longest_s
    count = rng.poisson(share * duration_s / (0.55 * longest_s))
    for start_s, lasts_s in rng.uniform(
        (-longest_s, 0.1 * longest_s), (samples / RATE_HZ, longest_s), (count, 2)
    ):
        first, last = np.clip([start_s * RATE_HZ, (start_s + lasts_s + ramp_s) * RATE_HZ + 1], 0, samples)
        during = np.arange(int(first), int(last))
        since_s = during / RATE_HZ - start_s
        spell = ease(np.minimum(since_s, lasts_s + ramp_s - since_s) / ramp_s)
        spells[during] += spell * (1 - spells[during])
    return spells
