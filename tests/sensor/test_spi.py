"""The driver, through python-periphery and a model of the kernel, against a model of the chip."""

import errno
import math
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from radard.sensor.limits import broken_limits
from radard.sensor.live import LiveSource
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES, RadarProfile
from radard.sensor.registers import achieved
from radard.sensor.source import SourceUnavailable
from radard.sensor.spi import SpiReader, least_clock_hz
from radard.sensor.wiring import Wiring
from radard.service.acquisition import Acquisition
from tests.support.chip_model import ChipModel, ModelClock, packed, pattern_bytes
from tests.support.fake_header import COMPUTERS, LAYOUT, FakeHeader

PERIOD_S = achieved(DEFAULT_PROFILE).frame_period_s


def telling_counts(shape):
    """Any shift of samples, chirps or antennas changes them."""
    return np.random.default_rng(0).integers(0, 4096, shape, dtype=np.uint16)


COUNTS = telling_counts(DEFAULT_PROFILE.frame_shape)


class Rig(ExitStack):
    def __init__(self, folder, computer="nano"):
        super().__init__()
        self.clock, self.measured_s, self._packed = ModelClock(), [], {}
        self.chip = ChipModel(self._scene, self.clock)
        patches = self.enter_context(pytest.MonkeyPatch.context())
        self.header = FakeHeader(folder, self.chip, computer).install(patches)

    def _scene(self, at_s, shape):
        self.measured_s.append(at_s)
        if shape not in self._packed:
            self._packed[shape] = packed(telling_counts(shape))
        return self._packed[shape]

    def source(self, profile=DEFAULT_PROFILE, **wiring):
        reader = SpiReader(profile, Wiring(self.header.device, **wiring), self.clock)
        return self.enter_context(closing(LiveSource(reader, profile)))

    def stall(self, into_next_frame_s, pause_s):
        self.clock.stalls[self.measured_s[-1] + PERIOD_S + into_next_frame_s] = pause_s


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.mark.parametrize("computer", COMPUTERS)
def test_each_computer_gets_exact_counts_and_leaves_the_chip_quiet(tmp_path, computer):
    with Rig(tmp_path, computer) as rig:
        source = rig.source()
        frames = [source.read() for _ in range(3)]
        assert rig.chip.is_chirping
    assert all(np.array_equal(frame.counts, COUNTS) and not frame.after_gap for frame in frames)
    assert (rig.chip.sequence, rig.chip.overflows) == (None, 0)


def assert_streams(folder, profile, clock_hz):
    with Rig(folder) as rig:
        source = rig.source(profile, clock_hz=clock_hz)
        frames = [source.read() for _ in range(3)]
        sequence = rig.chip.sequence
        assert np.array_equal(frames[-1].counts, telling_counts(profile.frame_shape))
        assert rig.chip.overflows == 0
        assert source.profile.chirp_period_s == sequence.chirp / 80e6
        assert source.profile.frame_period_s == sequence.frame / 80e6
        assert source.profile.frame_period_s == pytest.approx(profile.frame_period_s, rel=0.005)


@pytest.mark.parametrize("name", PROFILES)
@pytest.mark.parametrize("clock_hz", [None, 50_000_000])
def test_each_profile_streams_from_its_least_clock_to_the_fastest(tmp_path, name, clock_hz):
    assert_streams(
        tmp_path, PROFILES[name], clock_hz or math.ceil(least_clock_hz(PROFILES[name]) / 1e6) * 10**6
    )


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    samples=st.one_of(st.integers(8, 200), st.just(1367)).map(lambda half: 2 * half),
    chirps=st.integers(8, 40),
    antennas=st.sets(st.integers(1, 3), min_size=1),
    rate_hz=st.floats(1.8e6, 4e6),
    chirp_gap_s=st.sampled_from([8e-6, 40e-6, 300e-6, 1.5e-3]),
    frame_gap_s=st.sampled_from([0.0006, 0.01, 0.1]),
)
def test_any_profile_streams_with_the_periods_that_the_chip_achieves(
    tmp_path_factory, samples, chirps, antennas, rate_hz, chirp_gap_s, frame_gap_s
):
    chirp_s = 1.03 * samples / rate_hz + chirp_gap_s
    profile = RadarProfile(
        59.5e9,
        61.5e9,
        samples,
        chirps,
        rate_hz,
        chirp_s,
        chirps * chirp_s + frame_gap_s,
        tuple(sorted(antennas)),
    )
    assume(not broken_limits(profile) and least_clock_hz(profile) <= 50e6)
    assert_streams(tmp_path_factory.mktemp("header"), profile, 50_000_000)


@pytest.mark.parametrize("crystal_error", [-300e-6, 300e-6])
def test_it_follows_the_chips_clock_with_few_transfers(rig, crystal_error):
    rig.chip.crystal_error = crystal_error
    source = rig.source()
    source.read()
    transfers = rig.chip.transfers
    times_s = [source.read().t_s for _ in range(400)]
    assert times_s == pytest.approx(np.subtract(rig.measured_s[1:], rig.measured_s[0]), abs=0.5e-3)
    assert (rig.chip.transfers - transfers) / 400 < 30


@pytest.mark.parametrize("into_frame_s", np.linspace(0, 0.016, 5))
def test_a_stall_of_9_ms_costs_nothing(rig, into_frame_s):
    source = rig.source()
    source.read()
    rig.stall(into_frame_s, 0.009)
    assert not any(source.read().after_gap for _ in range(3))


@pytest.mark.parametrize(("pause_s", "lost"), [(0.012, 1), (0.025, 1), (0.05, 1), (0.1, 2), (2.0, 40)])
def test_an_overflow_costs_counted_frames_and_shifts_nothing(rig, pause_s, lost):
    source, frames = rig.source(), []

    def on_frame(frame):
        frames.append(frame)
        if len(frames) == 2:
            rig.stall(0.001, pause_s)
        elif len(frames) == 5:
            acquisition.stop()

    acquisition = Acquisition(source, is_live=True, on_frame=on_frame)
    acquisition.run(lambda: None)
    assert (rig.chip.overflows, acquisition.dropped_frames) == (1, lost)
    assert [frame.after_gap for frame in frames] == [False, False, True, False, False]
    assert frames[2].t_s - frames[1].t_s == pytest.approx((lost + 1) * PERIOD_S)
    off_beat_s = 0.001 if pause_s < 0.03 else PERIOD_S / 2
    assert frames[-1].t_s == pytest.approx(rig.measured_s[-1] - rig.measured_s[0], abs=off_beat_s)
    assert all(np.array_equal(frame.counts, COUNTS) for frame in frames)


@pytest.mark.parametrize("glitch", ["clock", "miso"])
def test_a_glitch_in_any_transfer_costs_one_frame_at_most_and_spoils_none(rig, glitch):
    source = rig.source()
    last = source.read()
    for transfer in range(1, 28):
        rig.chip.glitches[rig.chip.transfers + transfer] = glitch
        frames = [source.read() for _ in range(3)]
        assert all(np.array_equal(frame.counts, COUNTS) for frame in frames)
        assert frames[-1].t_s - last.t_s < 4.1 * PERIOD_S
        assert any(frame.after_gap for frame in frames)
        last = frames[-1]


def test_a_register_that_arrives_wrong_spoils_no_frame(rig):
    source = rig.source()
    source.read()
    for transfer in range(2, 42):
        rig.chip.glitches = {rig.chip.transfers + 1: "miso", rig.chip.transfers + transfer: "mosi"}
        assert np.array_equal(source.read().counts, COUNTS)
        assert np.array_equal(source.read().counts, COUNTS)


def test_a_chip_that_lost_power_is_set_up_again(rig):
    source = rig.source()
    source.read()
    rig.chip.power_cycle()
    frame = source.read()
    assert frame.after_gap and np.array_equal(frame.counts, COUNTS)


@pytest.mark.parametrize("level", [0, 1])
def test_a_line_that_sticks_is_reported_until_it_comes_free(rig, level):
    source = rig.source()
    source.read()
    rig.chip.miso_stuck_at = level
    with pytest.raises(SourceUnavailable, match="noisy or stuck"):
        source.read()
    with pytest.raises(SourceUnavailable, match=f"reads {level}.*Jetson-IO"):
        source.read()
    rig.chip.miso_stuck_at = None
    rig.clock.sleep(60)
    frame = source.read()
    assert frame.after_gap and np.array_equal(frame.counts, COUNTS)
    assert frame.t_s == pytest.approx(rig.measured_s[-1] - rig.measured_s[0], abs=PERIOD_S / 2)


@pytest.mark.parametrize(
    ("faults", "wiring", "advice"),
    [
        ({"chip_id": 0x000606}, {}, "ID is 0x000606"),
        ({"is_looped_back": True}, {}, "pins 19 and 21"),
        ({"clean_up_to_hz": 13e6}, {}, "damaged at 20 MHz.*set source.clock_hz to 12000000"),
        ({"clean_up_to_hz": 5e6}, {}, "whole only at 4, where 9 are needed"),
        ({"clean_up_to_hz": 0}, {}, "at every slower clock"),
        ({}, {"clock_hz": 5_000_000}, "need an SPI clock of 9 MHz"),
        ({}, {"reset_chip": "/no/gpiochip", "reset_line": 1}, "no reset line 1 on /no/gpiochip"),
        ({}, {"reset_line": 999}, "no reset line 999"),
        ({}, {"reset_line": 3}, "every bit from the chip reads 1"),
    ],
)
def test_a_bad_set_up_gives_advice_and_no_frames(rig, faults, wiring, advice):
    vars(rig.chip).update(faults)
    with pytest.raises(SourceUnavailable, match=advice):
        rig.source(**wiring).read()
    assert rig.measured_s == []


@pytest.mark.parametrize(
    ("request_name", "number", "advice"),
    [
        ("GPIO_GET_LINEHANDLE_IOCTL", errno.EBUSY, "outputs.gpio"),
        ("GPIO_GET_LINEHANDLE_IOCTL", errno.EACCES, "usermod -aG gpio"),
        ("SPI_IOC_WR_MODE", errno.ENOTTY, "check the config's source"),
        ("SPI_IOC_MESSAGE(1)", errno.ESHUTDOWN, "dmesg"),
    ],
)
def test_a_refusal_by_the_kernel_gives_advice_and_holds_nothing(rig, request_name, number, advice):
    source = rig.source()
    rig.header.refusals[request_name] = number
    with pytest.raises(SourceUnavailable, match=advice):
        source.read()
    rig.header.refusals.clear()
    assert not rig.source().read().after_gap


def test_an_unknown_computer_has_no_line_driven_by_guess(rig):
    (rig.header.folder / "compatible").write_text("nvidia,p3737-0000+p3701-0000")
    with pytest.raises(SourceUnavailable, match="does not know this computer"):
        rig.source().read()
    assert rig.source(reset_chip=rig.header.folder / "gpiochip0", reset_line=168).read()


def test_a_second_radard_leaves_the_chip_alone(rig):
    source = rig.source()
    source.read()
    with pytest.raises(SourceUnavailable, match="another radard"):
        rig.source(replace(DEFAULT_PROFILE, chirps_per_frame=8)).read()
    assert not source.read().after_gap


def test_the_models_pattern_is_the_chips():
    assert pattern_bytes(10).hex() == "001800400200100880440220110888"


def test_the_reader_imports_no_numpy():
    code = "import sys, radard.sensor.reader_child, radard.sensor.spi; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif(
    not shutil.which("gcc") or sys.platform != "linux", reason="needs gcc and Linux's headers"
)
def test_the_ioctl_layouts_are_those_of_the_kernels_headers():
    def check(expression, value):
        line = f'_Static_assert({expression} == {value}, "{expression}");'
        return f"#ifdef GPIO_V2_LINES_MAX\n{line}\n#endif" if "v2" in expression.lower() else line

    includes = [f"#include <{name}.h>" for name in ("stddef", "sys/ioctl", "linux/gpio", "linux/spi/spidev")]
    code = "\n".join(includes + [check(*each) for each in LAYOUT.items()])
    result = subprocess.run(["gcc", "-fsyntax-only", "-xc", "-"], input=code, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.hardware
@pytest.mark.skipif(not Wiring().device.exists(), reason=f"there is no {Wiring().device}")
def test_a_real_chip_streams():
    with closing(LiveSource(SpiReader(DEFAULT_PROFILE, Wiring()), DEFAULT_PROFILE)) as source:
        frames = [source.read() for _ in range(100)]
    assert 1000 < frames[-1].counts.mean() < 3000


@pytest.mark.parametrize("slew", [-0.1, 0.1])
def test_time_synchronisation_loses_no_frame(rig, monkeypatch, slew):
    """It slews `time.monotonic` and every sleep, but not the raw clock."""
    monkeypatch.setattr("time.monotonic", lambda: rig.clock.now_s * (1 + slew))
    monkeypatch.setattr(
        "time.clock_gettime", lambda which: {time.CLOCK_MONOTONIC_RAW: rig.clock.now_s}[which]
    )
    monkeypatch.setattr("radard.sensor.raw_clock.sleep", lambda wait_s: rig.clock.sleep(wait_s / (1 + slew)))
    with closing(SpiReader(DEFAULT_PROFILE, Wiring(rig.header.device))) as reader:
        assert [reader.read().loss for _ in range(40)] == [None] * 40
