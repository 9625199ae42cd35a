"""Days: no clock tells what happens, any mounting occurs, and each map has its truth."""

from dataclasses import replace

import numpy as np
import pytest

from radard.config.sensor import MountingConfig
from radard.evaluation.alarm_suite import config_of
from radard.recordings.labels import LABELS, POSTURES
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.life_signs import LifeSigns, draw_breathing, draw_silences
from radard.sim.scenes.background import with_open_door
from radard.sim.scenes.household import any_day, draw_household
from radard.sim.scenes.installations import FALL_VISITS, ORDINARY_VISITS, SETS, installation
from radard.sim.scenes.truth import NOBODY, map_truth
from tests.support.days import plain_day


def truth_of(day):
    times_s = np.arange(0.1, day.visit.duration_s, 0.2)
    return times_s, map_truth(day.visit, day.site, times_s)


def test_days_open_on_anything_and_their_truth_holds_together():
    openings, firsts_s = set(), []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        day = any_day(draw_household(rng, "home"), 100, rng, None)
        (_, truth), segments = truth_of(day), day.visit.segments
        assert [each.start_s for each in segments] == [0, *(each.end_s for each in segments[:-1])]
        assert segments[-1].end_s == day.visit.duration_s
        assert np.mean((truth.people > 0) == (truth.label != LABELS.index("EMPTY"))) > 0.995
        assert ((truth.posture != NOBODY).sum(axis=1) == truth.people).all()
        assert not (truth.fell & ~truth.is_down).any()
        openings.add("down" if truth.is_down[0].any() else "inside" if truth.people[0] else "empty")
        firsts_s.append(day.stays[0].enters_s)
    assert openings == {"down", "inside", "empty"} and max(firsts_s) > 30


@pytest.mark.parametrize(
    ("script", "posture"),
    [("still:toilet", "seated"), ("bend:all_fours", "low"), ("bend:kneel", "low"), ("fall:silent", "flat")],
)
def test_the_posture_follows_the_body(script, posture):
    _, truth = truth_of(plain_day(script, duration_s=40, floor_s=40))
    postures = truth.posture[truth.people > 0, 0]
    assert POSTURES[postures[0]] == "upright" and POSTURES[np.bincount(postures).argmax()] == posture


def test_the_fallen_come_first_and_stay_down_until_they_stand():
    day = plain_day("fall:helped", floor_s=30)
    (times_s, truth), (descent,) = truth_of(day), day.visit.descents
    lying = (descent.floor_s + 1 < times_s) & (times_s < descent.rising_s)
    assert (
        truth.people[lying].max() == 2 and truth.is_down[lying, 0].all() and not truth.is_down[lying, 1].any()
    )
    assert not truth.is_down[times_s > descent.standing_s].any()


def test_places_are_in_the_axes_of_the_config():
    day = plain_day("brief", yaw_deg=40.0)
    _, truth = truth_of(day)
    walls, (x_m, y_m, _) = config_of(day.site, True).room, truth.place_m[truth.people > 0, 0].T
    assert walls.x_m[0] - 0.3 < x_m.min() <= x_m.max() < walls.x_m[1] + 0.3
    assert walls.y_m[0] - 0.3 < y_m.min() <= y_m.max() < walls.y_m[1] + 0.3


def test_a_pet_is_counted_and_is_nobody():
    _, truth = truth_of(plain_day("brief", spell=("dog", 5, 45), empty_s=46))
    assert (truth.pets > truth.people).any() and truth.people.max() == 1


def test_mountings_centre_on_the_advice_and_cover_the_config():
    sites = [draw_household(np.random.default_rng(seed), "home", DEFAULT_PROFILE).site for seed in range(200)]
    heights_m, tilts_deg = np.array([(each.declared.height_m, each.declared.tilt_deg) for each in sites]).T
    assert (np.median(heights_m), np.median(tilts_deg)) == pytest.approx((2.0, 35), rel=0.1)
    assert heights_m.min() < 0.9 and heights_m.max() > 3 and tilts_deg.min() < 0 and tilts_deg.max() == 90
    assert 9 < max(abs(each.placement.tilt_deg - each.declared.tilt_deg) for each in sites) <= 10
    assert {each.declared.quarter_turns for each in sites} == {0, 1, 2, 3}
    assert all(
        MountingConfig(**vars(each.declared)) and each.room.ceiling_m > each.placement.height_m
        for each in sites
    )


def test_the_test_set_is_as_large_as_promised():
    as_typed = [
        each for n in range(SETS["test"].installations) if not (each := installation("test", n)).disturbance
    ]
    assert len(as_typed) * FALL_VISITS >= 1000 and len(as_typed) * ORDINARY_VISITS >= 3000


def test_only_the_strange_sets_have_their_physics_and_nuisance():
    def is_strange(site):
        return site.surface.is_polished, bool(site.ripple_rad), "clothes_rack" in site.fixtures

    trained_on = [draw_household(np.random.default_rng(seed), "wide_home").site for seed in range(40)]
    assert not np.any([is_strange(site) for site in trained_on])
    assert np.any(
        [is_strange(installation("strange_test", n).household.site) for n in range(5)], axis=0
    ).all()


def test_a_lying_body_falls_silent_for_long_and_a_standing_one_does_not():
    def longest_s(pelvis_m):
        silences = draw_silences(
            LifeSigns(0.5, 0.35, 1), np.full(1200 * RATE_HZ, pelvis_m), np.random.default_rng(0)
        )
        edges = np.flatnonzero(np.diff(silences > 0.99, prepend=False, append=False))
        return np.diff(edges)[::2].max(initial=0) / RATE_HZ

    assert longest_s(0.12) >= 25 > 12 > longest_s(0.95)


def test_an_uneven_breath_keeps_no_one_rate():
    def share_at_its_rate(unevenness):
        breath_m = draw_breathing(np.random.default_rng(0), 120 * RATE_HZ, 15, 0.004, unevenness)
        power = np.abs(np.fft.rfft(breath_m - breath_m.mean())) ** 2
        return np.convolve(power, np.ones(9)).max() / power.sum()

    assert share_at_its_rate(1.0) < 0.6 * share_at_its_rate(0.0)


def test_a_day_may_begin_in_the_middle_of_a_visit():
    day = plain_day("fall:trip", floor_s=30, opening="down")
    assert day.visit.descents[0].floor_s < 0 < day.visit.descents[0].rising_s
    assert truth_of(replace(day, visit=replace(day.visit, duration_s=1)))[1].is_down[:, 0].all()


def test_somebody_beyond_an_open_door_has_a_place_and_is_not_present():
    day = plain_day("brief", empty_s=90)
    day = replace(day, visit=with_open_door(day.visit, day.site, np.random.default_rng(0)))
    _, truth = truth_of(day)
    outside_m = truth.place_m[(truth.people == 0) & ~np.isnan(truth.place_m[:, 0, 0]), 0]
    x_m, y_m, _ = (outside_m @ day.site.plan_from_room()).T
    assert len(outside_m) > 10 and (day.site.room.beyond_walls_m(x_m, y_m) > 0.3).all()
