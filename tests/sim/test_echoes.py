from dataclasses import replace

import numpy as np
import pytest

from radard.sensor.placement import Placement
from radard.sensor.profile import PROFILES
from radard.sensor.source import Frame
from radard.sim.echoes.paths import Paths
from radard.sim.echoes.points import Points
from radard.sim.echoes.receiver import beat_signal
from radard.sim.echoes.render import render
from radard.sim.scenes.scene import make_scene
from radard.sim.source import SimulatedSource, demo_scene
from radard.tracking.people import Parameters, People
from radard.tracking.profiles import profiles_of
from tests.support.targets import leading, observe


def echo_of_a_point(site, position_m, declared):
    """The point turns up after a second, and recedes at 0.5 m/s."""
    outward = (position_m - site.sensor_m) / np.linalg.norm(position_m - site.sensor_m)
    times_s = np.arange(24) * 0.05
    path_m = position_m + outward * 0.5 * (times_s[:, None, None] - 1.085)
    points = Points(path_m, np.broadcast_to(0.5 * outward, path_m.shape), (times_s[:, None] > 0.99) * 1.0)
    beat = beat_signal(Paths(site)(points), site.profile)
    counts = (2000 + beat + np.random.default_rng(0).normal(0, 2, beat.shape)).astype(np.uint16)
    return leading(observe(site.profile, map(Frame, times_s, counts), placement=declared)[-1], declared)


@pytest.mark.parametrize("profile", PROFILES.values())
@pytest.mark.parametrize(
    "placement", [Placement(), Placement(1.9, 25, 1, True, 0.3, -0.2), Placement(1.0, 5, 2)]
)
def test_the_front_end_finds_a_simulated_point_where_it_is(profile, placement):
    site = replace(demo_scene(0, profile, placement).site, yaw_deg=0, reflectivity=(0,) * 5)
    body = echo_of_a_point(site, np.array([0.3, 1.6, 0.9]), placement)
    assert body.at_m == pytest.approx((0.3, 1.6, 0.9), abs=0.08)
    assert body.speed_m_s == pytest.approx(0.5, abs=0.05)


def test_frames_are_twelve_bit_and_repeat_with_the_seed():
    first, again, other = (SimulatedSource(make_scene("empty", seed, 1)).read() for seed in (1, 1, 2))
    assert first.counts.dtype == np.uint16
    assert first.counts.max() <= 4095
    assert np.array_equal(first.counts, again.counts)
    assert not np.array_equal(first.counts, other.counts)


def test_a_walker_is_about_as_loud_as_in_real_recordings():
    scene = demo_scene()
    seen = observe(scene.site.profile, render(replace(scene.visit, duration_s=20), scene.site))
    walking = [o for o in seen if (body := leading(o)) and body.speed_m_s > 0.4 and body.range_m < 2]
    assert 32 < np.median([o.radar_map[0].max() for o in walking]) < 58


def test_water_is_loud_and_is_no_body():
    scene = make_scene(
        "empty", 3, 3, profile=PROFILES["room"], duration_s=20, fixtures=("shower",), water_db=0
    )
    seen = observe(scene.site.profile, render(scene.visit, scene.site))[20:]
    assert min(o.echoes.steady.max() for o in seen) > 4  # noise alone gives 1
    people = People(scene.site.declared, scene.site.profile, Parameters())
    for each in seen:
        people.step(profiles_of(each.echoes), each.t_s)
        assert not people.present
