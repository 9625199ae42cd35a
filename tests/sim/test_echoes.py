from dataclasses import replace

import numpy as np
import pytest

from radard.config import Config
from radard.decisions.site_plan import open_watch
from radard.dsp.profiles import range_profiles
from radard.model.bundle import load_bundle
from radard.sensor.placement import Placement
from radard.sensor.profile import PROFILES
from radard.sensor.source import Frame
from radard.sim.echoes.fixtures import fan, rattle
from radard.sim.echoes.hiding import Panel
from radard.sim.echoes.noise import low_pass_power
from radard.sim.echoes.paths import Paths, Rays
from radard.sim.echoes.points import Points, resting
from radard.sim.echoes.receiver import SPEED_STEPS, TONE_STEP_M, beat_signal
from radard.sim.echoes.render import render
from radard.sim.motion.room import Spot
from radard.sim.scenes.scene import make_scene
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.sites import plain_site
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
    assert min(o.echoes.clutter.max() for o in seen) > 4  # noise alone gives 1
    watch = open_watch(Config(), load_bundle(), scene.site.declared, scene.site.profile)
    for each in seen:
        watch.on_map(range_profiles(each.echoes, watch.view.placement), each.t_s)
        assert not watch.present


@pytest.mark.parametrize("profile", [PROFILES["room"], PROFILES["study"]])
@pytest.mark.parametrize("fastest_m_s", [0.005, 0.4, 9.0])
def test_the_receivers_tables_give_the_plain_sum_over_rays(profile, fastest_m_s):
    rng, (_, chirps, samples) = np.random.default_rng(0), profile.frame_shape
    range_m = TONE_STEP_M * rng.integers(300, 900, (2, 40))
    speed_m_s = fastest_m_s * rng.uniform(-1, 1, (2, 40)) ** 3
    if fastest_m_s > 1:  # where rounding it to a step would turn the last chirp's phase, though not its speed
        step_m_s = profile.max_speed_m_s / SPEED_STEPS
        speed_m_s = np.rint(rng.uniform(-9, 9, (2, 40)) / step_m_s) * step_m_s
    signal = np.exp(2j * np.pi * rng.random((2, 3, 40))).astype(np.complex64)
    beat_hz = range_m / profile.range_bin_m / samples * profile.sample_rate_hz
    gain = beat_hz / np.hypot(beat_hz, profile.high_pass_hz) * np.sqrt(low_pass_power(beat_hz, profile))
    way_m = range_m[..., None] + speed_m_s[..., None] * profile.chirp_period_s * np.arange(chirps)
    tones = np.exp(
        2j * np.pi * beat_hz[..., None] / profile.sample_rate_hz * (np.arange(samples) - samples / 2)
    )
    slow = np.exp(4j * np.pi * way_m / profile.wavelength_m) * gain[..., None]
    exact = np.einsum("far,frc,frs->facs", signal, slow, tones, optimize=True).real
    error = beat_signal(Rays(range_m, speed_m_s, signal), profile) - exact
    assert error.std() < 0.01 * exact.std()


def direct_db(site, position_m, bodies_m=None):
    still = Points(np.array([[position_m]]), np.zeros((1, 1, 3)), np.ones((1, 1)))
    return 20 * np.log10(np.abs(Paths(site)(still, bodies_m).signal[0, 2, 0]))


def test_a_bath_hides_what_lies_behind_it_and_not_what_stands_there():
    bare = plain_site(Placement(1.27, 10))
    site = replace(bare, panels=(Panel("bath", Spot(0, 1.5, 0), 1.7, 0.55, 20.0),))
    places_m = (0, 1.9, 0.15), (0, 1.9, 1.2), (0, 1.2, 0.15), (1.25, 1.9, 0.15)
    losses_db = [direct_db(bare, each) - direct_db(site, each) for each in places_m]
    assert losses_db == pytest.approx([20, 0, 0, 0], abs=0.1)
    assert bare.has_in_view(places_m[0]) and not site.has_in_view(places_m[0])


def test_a_body_hides_what_is_behind_it():
    site, body_m = plain_site(Placement(1.27, 0)), np.float32([0, 1.2, 1.27])[:, None, None]
    places_m = (0, 2, 1.27), (0.8, 2, 1.27), (0, 0.8, 1.27)
    losses_db = [direct_db(site, each) - direct_db(site, each, body_m) for each in places_m]
    assert losses_db == pytest.approx([site.body_shadow_db, 0, 0], abs=0.1)


def test_a_fan_that_rests_stands_still_and_goes_on_reflecting():
    turning = fan(plain_site(Placement()), np.random.default_rng(0))
    before, during, after = (
        resting(turning, [(10, 20)], 3)(t_s + np.array([0, 0.05]), 0.016) for t_s in (5, 15, 25)
    )
    assert before.velocity_m_s.any() and after.velocity_m_s.any() and not during.velocity_m_s.any()
    assert np.allclose(*during.position_m) and (during.amplitude == before.amplitude).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_rattle_lies_right_by_the_sensor_and_trembles_by_millimetres_at_most(seed):
    site = plain_site(Placement())
    positions_m = rattle(site, np.random.default_rng(seed))(np.arange(0, 60, 0.05), 0.01).position_m
    assert np.linalg.norm(positions_m - site.sensor_m, axis=-1).max() < 0.85
    assert 0 < np.ptp(positions_m, axis=0).max() < 0.008
