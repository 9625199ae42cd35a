"""What starts each kind of fall, and how the body answers it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable

import numpy as np

LIMP = 0.015
SEATED_DEG = {"hip": 85.0, "knee": 85.0, "elbow": 50.0, "shoulder": 10.0}


@dataclass(frozen=True)
class Stage:
    """A name in `pose_deg` without a side means both; a hinge that is left out aims at 0."""

    duration_s: float
    pose_deg: dict[str, float]
    tone: float  # 1 holds the body's weight
    arm_tone: float = 0.1
    trunk_push_n: tuple[float, float] = (0.0, 0.0)
    feet_push_n: tuple[float, float] = (0.0, 0.0)
    pelvis_push_n: tuple[float, float] = (0.0, 0.0)
    brake_ns_per_m: float = 0.0  # against sinking: legs that still resist, and a back that rubs
    steadied: bool = False  # hands and shoulders on the wall keep the body from keeling over


@dataclass(frozen=True)
class Plan:
    stages: list[Stage]
    floor_friction: float
    start_deg: dict[str, float] = field(default_factory=dict)
    seat_height_m: float | None = None
    slide_s: float | None = None  # how long a slide down the wall takes
    ends_sitting: bool = False


def _toward(bearing_deg: float, force_n: float) -> tuple[float, float]:
    """Bearing 0 is forward, and 90 is to the right."""
    return force_n * np.sin(np.radians(bearing_deg)), force_n * np.cos(np.radians(bearing_deg))


def _pose(rng: np.random.Generator, **ranges_deg: tuple[float, float]) -> dict[str, float]:
    """Each side of the body draws its own angles."""
    pose = {
        f"{side}_{name}": rng.uniform(*span)
        for name, span in ranges_deg.items()
        for side in ("left", "right")
    }
    trunk = {"waist": (0, 25), "waist_lean": (-12, 12), "waist_twist": (-25, 25), "neck": (0, 30)}
    return {**pose, **{name: rng.uniform(*span) for name, span in trunk.items()}}


def _sprawl(rng: np.random.Generator) -> Stage:
    """On the floor: the legs unfold, and a nudge tips over a body that has landed in a kneeling heap."""
    pose = _pose(rng, hip=(0, 50), knee=(5, 70), shoulder=(0, 70), arm_out=(0, 50), elbow=(10, 100))
    return Stage(
        0.6, pose, rng.uniform(0.04, 0.15), 0.04, _toward(rng.choice([-90, 90]), rng.uniform(10, 50))
    )


def _trip(rng: np.random.Generator) -> Plan:
    bearing = rng.uniform(-50, 50)
    side = rng.choice(["left", "right"])
    step = {f"{side}_hip": rng.uniform(10, 35), f"{side}_knee": rng.uniform(30, 65)}
    reach = _pose(rng, hip=(5, 50), knee=(10, 80), shoulder=(55, 120), arm_out=(5, 40), elbow=(15, 70))
    stages = [
        Stage(rng.uniform(0.3, 0.45), step, 1.0, 0.3, _toward(bearing, rng.uniform(90, 230))),
        Stage(
            rng.uniform(0.7, 1.1), reach, rng.uniform(0.15, 0.7), rng.uniform(0.1, 1.3), _toward(bearing, 30)
        ),
    ]
    return Plan([*stages, _sprawl(rng)], floor_friction=rng.uniform(0.6, 1.0))


def _slip(rng: np.random.Generator) -> Plan:
    bearing = rng.uniform(-100, 100)
    skid = _pose(rng, hip=(0, 30), knee=(0, 25), shoulder=(0, 70), arm_out=(10, 70), elbow=(10, 60))
    brace = _pose(rng, hip=(15, 70), knee=(10, 70), shoulder=(-50, 30), arm_out=(15, 70), elbow=(10, 70))
    force_n = rng.uniform(110, 220)
    stages = [
        Stage(
            rng.uniform(0.3, 0.45),
            skid,
            0.9,
            0.5,
            _toward(bearing, -0.5 * force_n),
            _toward(bearing, force_n),
        ),
        Stage(
            rng.uniform(0.6, 0.9), brace, rng.uniform(0.15, 0.6), rng.uniform(0.1, 1.2), _toward(bearing, -30)
        ),
    ]
    return Plan([*stages, _sprawl(rng)], floor_friction=rng.uniform(0.12, 0.3))


def _faint(rng: np.random.Generator) -> Plan:
    """From a crumple on the spot to a stiff topple. The arms do nothing."""
    push = _toward(rng.uniform(0, 360), rng.uniform(15, 55))
    sag = _pose(rng, hip=(5, 20), knee=(10, 30), ankle=(5, 12))
    tone = np.exp(rng.uniform(np.log(0.03), np.log(0.6)))
    stages = [
        Stage(rng.uniform(0.2, 0.5), sag, 0.8, 0.05, push),
        Stage(rng.uniform(1.2, 1.6), sag, tone, LIMP, push, brake_ns_per_m=rng.uniform(0, 250)),
    ]
    return Plan([*stages, _sprawl(rng)], floor_friction=rng.uniform(0.4, 0.9))


def _toilet(rng: np.random.Generator) -> Plan:
    bearing = rng.uniform(-90, 90)
    lean = np.sin(np.radians(bearing))
    slump = {**SEATED_DEG, "hip": 105.0, "waist": 30.0, "back": 15.0, "neck": 40.0, "waist_lean": 22 * lean}
    tumble = _pose(rng, hip=(40, 90), knee=(60, 110), shoulder=(10, 80), elbow=(10, 70))
    nod = {**SEATED_DEG, "waist": 10.0, "back": 10.0, "neck": 40.0}
    stages = [
        Stage(rng.uniform(0.2, 1.0), nod, 0.6, 0.05),
        Stage(rng.uniform(0.5, 0.9), slump, 0.4, 0.05, _toward(bearing, 30)),
        Stage(0.6, slump, rng.uniform(0.1, 0.3), 0.05, _toward(bearing, rng.uniform(50, 140))),
        Stage(0.6, tumble, rng.uniform(0.05, 0.2), rng.uniform(LIMP, 0.5), _toward(bearing, 30)),
    ]
    return Plan([*stages, _sprawl(rng)], rng.uniform(0.4, 0.8), SEATED_DEG, rng.uniform(0.38, 0.5))


def _wall_slide(rng: np.random.Generator) -> Plan:
    side = rng.choice([-1, 1])
    sink = {**_pose(rng, hip=(55, 70), knee=(55, 90), arm_out=(5, 25), elbow=(10, 60)), "waist": 0.0}
    sink["waist_lean"] = rng.uniform(-4, 4)
    sit = {**_pose(rng, hip=(60, 80), knee=(5, 50), leg_out=(5, 20), elbow=(20, 70)), "neck": 40.0}
    sit.update(waist=rng.uniform(5, 15), waist_lean=rng.uniform(-6, 6))
    stages = [
        Stage(0.5, {"knee": 12, "hip": 5}, 1.0, 0.1, (0, -70), steadied=True),
        Stage(1.0, sink, 0.4, 0.2, (0, -100), (0, 80), (0, -50), brake_ns_per_m=900, steadied=True),
        Stage(0.9, sit, 0.4, 0.1, (0, -100), (0, 70), (0, -40), brake_ns_per_m=900, steadied=True),
    ]
    ends_sitting = rng.random() < 0.5
    if ends_sitting:
        stages.append(Stage(0.6, sit, 0.4, 0.03, (0, -80), steadied=True))
    else:
        keel = {**sit, "waist_lean": 25.0 * side}
        stages += [Stage(1.0, keel, 0.1, 0.05, (side * 130, 0)), _sprawl(rng)]
    return Plan(stages, rng.uniform(0.3, 0.45), slide_s=rng.uniform(2, 8), ends_sitting=ends_sitting)


PLANS: dict[str, Callable[[np.random.Generator], Plan]] = {
    "trip": _trip,
    "slip": _slip,
    "faint": _faint,
    "toilet": _toilet,
    "wall_slide": _wall_slide,
}
