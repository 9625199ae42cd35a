from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radard.config.sensor import RadarConfig
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES
from radard.sensor.timing import Timing, with_achieved_timing

ROOM = PROFILES["room"]
OVERRIDES = st.fixed_dictionaries(
    {},
    optional={
        "profile": st.sampled_from(["room", "study", "short-burst"]),
        "start_frequency_hz": st.floats(58e9, 62e9),
        "end_frequency_hz": st.floats(59.5e9, 63.5e9),
        "samples_per_chirp": st.integers(16, 300) | st.integers(16, 4095),
        "chirps_per_frame": st.integers(8, 166),
        "sample_rate_hz": st.floats(2e5, 4e6),
        "chirp_period_s": st.floats(1e-4, 5e-3),
        "frame_period_s": st.floats(0.005, 0.2),
        "if_gain_db": st.integers(18, 60),
    },
)


def as_released(keys):
    """The profile that 0.1.0 made of these keys, or None where it refused them."""
    values = {key: value for key, value in keys.items() if key != "profile"}
    p = replace(PROFILES[keys.get("profile", "room")], **values)
    fits = (
        p.end_frequency_hz - p.start_frequency_hz >= 1e8
        and p.samples_per_chirp * round(80e6 / p.sample_rate_hz) / 80e6 + 7.8e-6 <= p.chirp_period_s
        and p.chirps_per_frame * p.chirp_period_s + 80e-6 <= p.frame_period_s
    )
    return p if fits else None


@settings(derandomize=True, max_examples=600, deadline=None)
@given(OVERRIDES)
def test_what_0_1_0_accepted_sees_as_far_and_as_fast_or_is_refused_until_it_names_its_profile(keys):
    before = as_released(keys)
    if before is None:
        return
    timing = Timing(before)
    if "sample_rate_hz" in keys and (timing.sampling_cycles > 130_665 or timing.slope_hz_s > 400e12):
        with pytest.raises(ValueError, match="ramp"):  # the chip never could
            RadarConfig(**keys)
        return
    is_half_a_sweep = ("start_frequency_hz" in keys) != ("end_frequency_hz" in keys)
    is_too_long = "chirp_period_s" not in keys and timing.sampling_cycles / 80e6 + 7.8e-6 > 250e-6
    if "profile" not in keys and (is_half_a_sweep or is_too_long):
        with pytest.raises(ValueError, match="give both" if is_half_a_sweep else "<= chirp_period_s"):
            RadarConfig(**keys)
        keys = {**keys, "profile": "room"}
    now = RadarConfig(**keys).to_profile()
    assert all(getattr(now, key) == value for key, value in keys.items() if key != "profile")
    assert now.frame_shape == before.frame_shape
    assert now.reach_m == pytest.approx(before.reach_m, rel=0.01)
    assert now.max_speed_m_s >= before.max_speed_m_s
    if "profile" in keys and timing.sampling_cycles <= 130_665:
        assert now == before


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"profile": "room"}, ROOM),
        ({"if_gain_db": 30}, replace(DEFAULT_PROFILE, if_gain_db=30)),
        ({"profile": "room", "end_frequency_hz": 61e9}, replace(ROOM, end_frequency_hz=61e9)),
    ],
)
def test_values_left_out_are_the_profiles(keys, expected):
    assert RadarConfig(**keys).to_profile() == expected


def test_a_ramp_too_long_for_the_chip_is_sampled_faster_unless_the_rate_is_given():
    keys = {"samples_per_chirp": 2048, "chirp_period_s": 2.1e-3, "chirps_per_frame": 16}
    assert RadarConfig(**keys).to_profile().sample_rate_hz == 80e6 / 63
    RadarConfig(**{**keys, "samples_per_chirp": 1633}, sample_rate_hz=1e6)
    with pytest.raises(ValueError, match=r"ramp length needs .* <= 0\.00163331, found 0\.001634"):
        RadarConfig(**{**keys, "samples_per_chirp": 1634}, sample_rate_hz=1e6)


def test_a_ramp_too_steep_for_the_chip_is_refused():
    keys = {"samples_per_chirp": 16, "sample_rate_hz": 4e6, "start_frequency_hz": 58e9}
    RadarConfig(**keys, end_frequency_hz=60.8e9)
    with pytest.raises(ValueError, match="ramp slope needs at most 400 MHz"):
        RadarConfig(**keys, end_frequency_hz=60.9e9)


@pytest.mark.parametrize("value", [5e-324, 1e-9, 1e308])
@pytest.mark.parametrize("key", ["sample_rate_hz", "chirp_period_s", "frame_period_s", "end_frequency_hz"])
def test_an_absurd_value_is_refused_in_words(key, value):
    with pytest.raises(ValueError, match="needs"):
        RadarConfig(**{key: value})


def test_the_default_keeps_to_the_us_rule_as_the_chip_rounds_it():
    profile = with_achieved_timing(RadarConfig().to_profile())
    burst_s = profile.chirps_per_frame * profile.chirp_period_s
    assert 57e9 < profile.start_frequency_hz < profile.end_frequency_hz < 61.56e9 - 50e6
    assert burst_s <= 0.033 - 0.0165
    assert profile.frame_period_s - burst_s >= 0.0165
