"""Measures simulated residents as people were measured on other 60 GHz radars: heights, silences, breaths."""

import numpy as np

from benchmarks.figures import record
from radard.dsp import grid, profiles
from radard.dsp.front_end import FrontEnd
from radard.recordings.labels import POSTURES
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.echoes.render import render
from radard.sim.motion.person import draw_resident
from radard.sim.scenes.day import Plan, act_day
from radard.sim.scenes.household import draw_household
from radard.sim.scenes.truth import map_truth

PEOPLE = 30
LOW_M, HEARD_DB = 0.35, 12.0
RHYTHM_MAPS, BREATHS_HZ = 100, (0.11, 0.55)
# TI's point clouds of five people, and two seated people on an Acconeer A121.
REAL = {
    "upright": "3% of frames, for up to 0.8 s",
    "seated": "13% of frames, for up to 1.4 s",
    "flat": "99.9% of frames",
    "silent": "one person in five for 35% of the time, and once for 25 s",
    "rhythm": "0.31 and 0.68",
}


def measure(person, conditions):
    """In an otherwise still room, before a board that hangs as typed."""
    rng, hung = np.random.default_rng(person), Placement(2.0, 25)
    plain = {"placement": hung, "fixtures": (), "panels": (), "roll_deg": 0.0}
    site = draw_household(rng, conditions, DEFAULT_PROFILE, "advised", **plain).site
    resident = draw_resident(person)
    plans = [Plan("still:toilet", resident, 1, 45), Plan("fall:trip", resident, 1, floor_s=70)]
    day, front_end = act_day(site, plans, 1, rng, pets=None), FrontEnd(site.profile, hung)
    seen = [each for frame in render(day.visit, site) for each in front_end.push(frame)]
    rows = np.array([profiles.range_profiles(each.echoes, hung) for each in seen])
    truth = map_truth(day.visit, site, np.array([each.t_s for each in seen]) - grid.STEP_S / 2)
    clear, maps = rows[:, profiles.CLEAR].reshape(len(rows), -1), np.arange(len(rows))
    cell = clear.argmax(axis=1)
    sines = np.array(
        [rows[:, axis].reshape(len(rows), -1)[maps, cell] for axis in (profiles.RIGHT, profiles.UP)]
    )
    height_m = hung.height_m + hung.directions_of(sines)[2] * grid.RANGES_M[cell % grid.RANGE_BINS]
    is_heard = clear.max(axis=1) * profiles.FULL_SCALE_DB > HEARD_DB
    in_view = [site.has_in_view(at_m @ site.plan_from_room()) for at_m in np.nan_to_num(truth.place_m[:, 0])]
    during = {name: (truth.posture[:, 0] == POSTURES.index(name)) & in_view for name in POSTURES}
    lying_m = np.median(height_m[during["flat"] & is_heard]) if (during["flat"] & is_heard).any() else 0.15
    found = {
        name: (height_m < lying_m + LOW_M)[during[name] & is_heard] for name in ("upright", "seated", "flat")
    }
    still = np.flatnonzero(during["seated"] & (truth.speed_m_s[:, 0] < 0.02))[-RHYTHM_MAPS - 15 : -15]
    drifts = rows[still, profiles.DRIFT, cell[still] % grid.RANGE_BINS]
    return {**found, "silent": ~is_heard[during["flat"]], "rhythm": rhythm(drifts)}


def rhythm(drifts):
    """The share of a chest's to and fro that keeps one rate."""
    if len(drifts) < RHYTHM_MAPS:
        return np.nan
    power, rates_hz = (
        np.abs(np.fft.rfft(drifts - drifts.mean())) ** 2,
        np.fft.rfftfreq(len(drifts), grid.STEP_S),
    )
    in_band = (rates_hz > BREATHS_HZ[0]) & (rates_hz < BREATHS_HZ[1])
    return np.convolve(power, np.ones(3), "same")[in_band].max() / power.sum()


def runs_s(flags):
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return np.diff(edges)[::2] * grid.STEP_S


def figures_of(conditions):
    people, figures = [measure(person, conditions) for person in range(PEOPLE)], {}
    for name in ("upright", "seated", "flat"):
        low = np.concatenate([each[name] for each in people])
        lasting = f", and 99% of spells end within {np.quantile(runs_s(low), 0.99):.1f} s" * (name != "flat")
        figures[f"The strongest echo is at floor level, {name}"] = name, f"{low.mean():.1%} of maps{lasting}"
    silent = [each["silent"] for each in people if len(each["silent"])]
    often, longest_s = (
        sum(each.mean() > 0.15 for each in silent),
        max(runs_s(each).max(initial=0) for each in silent),
    )
    figures["A lying body is silent"] = (
        "silent",
        f"{often} people of {len(silent)} for over 15% of the time, and once for {longest_s:.0f} s",
    )
    low, high = np.nanquantile([each["rhythm"] for each in people], [0.05, 0.95])
    figures["The rhythm of a sitter's breath"] = "rhythm", f"{low:.2f} to {high:.2f}"
    return {title: f"Real: {REAL[name]}. Simulated: {text}." for title, (name, text) in figures.items()}


if __name__ == "__main__":
    record("realism_people", figures_of("home"))
