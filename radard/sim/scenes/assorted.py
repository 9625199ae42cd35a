"""A visit for teaching the labels: one activity after another, anywhere and in any order."""

from __future__ import annotations

from radard.sim.motion.activities import do, stroll
from radard.sim.motion.curves import between
from radard.sim.motion.stage import Stage
from radard.sim.motion.truth import finish
from radard.sim.motion.visit import Visit
from radard.sim.scenes.falls import DESCENTS, go_down

# How likely each is, and its least and most seconds.
AGENDA = {
    "any_seat": (6, 1.5, 20),
    "seated_grooming": (1, 5, 12),
    "dress": (2.6, 4, 12),
    "hair": (1.5, 4, 10),
    "teeth": (1.4, 4, 10),
    "face": (1.4, 4, 10),
    "stand": (1.6, 3, 15),
    **dict.fromkeys(("reach", "wipe", "dry", "bend", "crouch"), (0.5, 2, 8)),
    "kneel": (0.2, 2, 8),
    "stroll": (0.5, 1, 1),
    "descent": (0.9, 3, 8),
}
STAYS_SHARE = 0.6  # or walking would outweigh everything else


def assorted_visit(stage: Stage, duration_s: float) -> Visit:
    rng, odds = stage.rng, [odds for odds, _, _ in AGENDA.values()]
    stage.wait(rng.uniform(1, 5))
    while not stage.is_inside or stage.now_s < duration_s - 15:
        name = str(rng.choice(list(AGENDA), p=[each / sum(odds) for each in odds]))
        lasts_s, stays = between(rng, *AGENDA[name][1:]), rng.random() < STAYS_SHARE
        if name == "stroll":
            stroll(stage)
        elif name == "descent":
            go_down(stage, str(rng.choice([*DESCENTS, *["lie_down"] * 4])), lasts_s, "anywhere")
        else:  # there is little captured hair, and it would crowd out the generator's
            do(stage, name, lasts_s, "here" if stays else None, name != "hair" or rng.random() < 0.4)
    stage.leave()
    stage.wait(3)
    return finish(stage)
