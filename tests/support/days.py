"""One visit to a plain home, as a day of its own."""

import zlib
from dataclasses import replace

import numpy as np

from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.motion.person import draw_resident
from radard.sim.scenes.background import with_spell
from radard.sim.scenes.day import Plan, act_day
from radard.sim.scenes.household import draw_household

HUNG = Placement(2.0, 40)


def plain_day(
    script,
    seed=0,
    *,
    duration_s=None,
    floor_s=None,
    opening="empty",
    spell=None,
    empty_s=33,
    person=(),
    **site,
):
    """`spell` is a name, and its seconds counted from when the visit ends. `site` are fields of the Site."""
    rng = np.random.default_rng([seed, zlib.crc32(script.encode())])
    plain = {"placement": HUNG, "fixtures": (), "panels": (), "level_db": 0.0, "beam_deg": (65.0, 110.0)}
    mounting = site.pop("mounting", "advised")
    if mounting != "advised":
        del plain["placement"]
    household = draw_household(rng, "home", DEFAULT_PROFILE, mounting, **{**plain, **site})
    resident = replace(draw_resident(int(rng.integers(1000))), **dict(person))
    plan = Plan(script, resident, 4.0, duration_s, floor_s)
    day = act_day(household.site, [plan], empty_s, rng, opening=opening, pets=None)
    if spell:
        name, *span_s = spell
        start_s, end_s = day.stays[0].leaves_s + np.array(span_s)
        day = replace(day, visit=with_spell(day.visit, name, start_s, end_s, day.site, rng))
    return day
