import itertools
import os
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from radard.sensor import port
from radard.sensor.frame_clock import FrameClock
from radard.sensor.infineon import InfineonReader
from radard.sensor.live import LiveSource
from radard.sensor.profile import PROFILES
from radard.sensor.source import SourceUnavailable
from tests.support.fake_sdk import UUID, FakeBoard, RadarSensor

ROOM = PROFILES["room"]
EVERY_COUNT = (np.arange(3 * 64 * 128) % 4096).reshape(ROOM.frame_shape)


def usb_source(profile, *port, **clock):
    return LiveSource(InfineonReader(profile, *port, **clock), profile)


class Clock:
    now_s = 1000.0

    def __call__(self):
        return self.now_s


@pytest.fixture
def plug(tmp_path, monkeypatch):
    """Adds a USB serial device to a sysfs of our own."""
    monkeypatch.setattr(port, "SYSFS_TTY", tmp_path / "tty")
    monkeypatch.setattr(port, "DEV", tmp_path)

    def plug(name, vendor="058b", product="0251"):
        device = tmp_path / f"usb-{name}"
        (device / "interface").mkdir(parents=True)
        (device / "idVendor").write_text(f"{vendor}\n")
        (device / "idProduct").write_text(f"{product}\n")
        (tmp_path / "tty" / name).mkdir(parents=True)
        (tmp_path / "tty" / name / "device").symlink_to(device / "interface")

    return plug


@pytest.fixture
def board(tmp_path, monkeypatch, plug):
    plug("ttyACM0", vendor="2341")
    plug("ttyACM1")
    return FakeBoard(tmp_path / "ttyACM1", itertools.repeat(EVERY_COUNT)).install(monkeypatch)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def source(board, clock):
    with closing(usb_source(ROOM, monotonic=clock)) as source:
        yield source
    assert board.handles == []


def test_it_finds_the_board_and_gives_exact_counts(source):
    frame = source.read()
    assert (frame.t_s, frame.after_gap, frame.counts.dtype, source.board_id) == (0, False, np.uint16, UUID)
    assert np.array_equal(frame.counts, EVERY_COUNT)


@pytest.mark.parametrize("name", PROFILES)
def test_the_profile_is_what_the_sensor_made_of_it(board, name):
    board.frames = None
    asked = replace(PROFILES[name], if_gain_db=33, rx_antennas=(1, 3))
    with closing(usb_source(asked)) as source:
        assert source.read().counts.shape == asked.frame_shape
        found = source.profile
    assert (found.chirp_period_s, found.frame_period_s) == pytest.approx((299.9e-6, 0.049981))
    assert replace(found, chirp_period_s=300e-6, frame_period_s=0.05) == replace(asked, if_gain_db=35)


@pytest.mark.parametrize("error", ["ErrorTimeout", "ErrorFrameAcquisitionFailed", "ErrorFifoOverflow"])
def test_a_failed_read_is_followed_by_a_restart(source, board, clock, error):
    source.read()
    board.fail("read", error)
    board.calls.clear()
    clock.now_s += 2
    frame = source.read()
    assert board.calls == ["read", "stop", "start", "read"]
    assert frame.after_gap
    assert frame.t_s == pytest.approx(2, abs=0.025)
    assert np.array_equal(frame.counts, EVERY_COUNT)
    assert not source.read().after_gap


@pytest.mark.parametrize(
    ("failures", "advice"),
    [
        ({"read": "Error"}, "check the USB cable"),
        ({"read": "ErrorHost"}, "check the USB cable"),
        ({"read": "ErrorCommunicationError", "close": "Error"}, "check the USB cable"),
        ({"read": "ErrorDeviceBusy"}, "plug it in again"),
        ({"read": "ErrorTimeout", "stop": "ErrorCommunicationError"}, "check the USB cable"),
        ({"read": "ErrorFifoOverflow", "start": "ErrorHost"}, "check the USB cable"),
    ],
)
def test_a_broken_connection_is_opened_again(source, board, failures, advice):
    source.read()
    for call, error in failures.items():
        board.fail(call, error)
    with pytest.raises(SourceUnavailable, match=advice):
        source.read()
    frame = source.read()
    assert board.calls.count("open") == 2
    assert frame.after_gap
    assert np.array_equal(frame.counts, EVERY_COUNT)


@pytest.mark.parametrize(
    ("call", "error", "advice"),
    [
        ("open", "ErrorNoDevice", "close any other program"),
        ("open", "ErrorFirmwareVersionNotSupported", "update it"),
        ("open", "ErrorDeviceNotSupported", "fit a BGT60TR13C"),
        ("open", "ErrorEeprom", "sits firmly"),
        ("start", "ErrorDeviceBusy", "plug it in again"),
        *(
            ("configure", f"Error{name}", "remove overrides")
            for name in (
                *(f"{what}OutOfRange" for what in ("Rf", "TxPower", "IfGain", "Samplerate", "NumSamples")),
                *(f"{what}RateOutOfRange" for what in ("Chirp", "Frame")),
                *(f"{what}NotAllowed" for what in ("NumChirps", "RxAntennaCombination", "TxAntennaMode")),
            )
        ),
    ],
)
def test_a_failure_to_open_gives_advice_and_holds_nothing(source, board, call, error, advice):
    board.fail(call, error)
    with pytest.raises(SourceUnavailable, match=f"{error}.*{advice}"):
        source.read()
    assert board.handles == []
    assert not source.read().after_gap


def test_it_follows_the_board_to_its_new_port(source, board, plug, tmp_path):
    source.read()
    board.unplug()
    (tmp_path / "tty/ttyACM1/device").unlink()
    with pytest.raises(SourceUnavailable, match="the connection broke"):
        source.read()
    with pytest.raises(SourceUnavailable, match="no radar board"):
        source.read()
    board.port = tmp_path / "ttyACM2"
    board.plug_in()
    plug("ttyACM2")
    assert source.read().after_gap


def test_reads_that_keep_failing_are_spaced_out_because_each_leaks(source, board, clock):
    board.fail("read", "ErrorFifoOverflow", times=70)
    for _ in range(1200):
        clock.now_s += 0.5
        with pytest.raises(SourceUnavailable, match="without a hub"):
            source.read()
        if board.failed_reads == 70:
            break
    assert clock.now_s - Clock.now_s > 590
    board.next_failure = lambda call: None
    clock.now_s += 10
    assert np.array_equal(source.read().counts, EVERY_COUNT)


def test_only_one_radard_has_the_board(source):
    source.read()
    with closing(usb_source(ROOM)) as second:
        with pytest.raises(SourceUnavailable, match="another radard is using"):
            second.read()
        assert not source.read().after_gap
        source.close()
        assert second.read().t_s == 0


def test_two_boards_need_a_choice(source, board, plug):
    plug("ttyACM2")
    with pytest.raises(SourceUnavailable, match=r"set source\.port"):
        source.read()
    with closing(usb_source(ROOM, board.port)) as chosen:
        assert chosen.read().t_s == 0


def test_another_sensor_is_refused(source, board):
    board.sensor_type = RadarSensor.BGT60ATR24C
    with pytest.raises(SourceUnavailable, match="carries a BGT60ATR24C"):
        source.read()


def test_a_closed_port_names_the_group(source, monkeypatch):
    def refuse(*_):
        raise PermissionError

    with monkeypatch.context() as patch, pytest.raises(SourceUnavailable, match="dialout"):
        patch.setattr(os, "open", refuse)
        source.read()


def test_a_missing_sdk_says_where_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ifxradarsdk", None)
    with pytest.raises(SourceUnavailable, match="Radar Development Kit"):
        usb_source(ROOM).read()


@pytest.mark.parametrize("error", [-200e-6, 200e-6])
def test_time_is_even_through_jitter_and_does_not_drift(error):
    frames = 20 * 3600
    arrivals_s = 0.05 * (1 + error) * np.arange(frames) + np.random.default_rng(0).uniform(0, 0.03, frames)
    arrivals_s[5000:5040] = arrivals_s[5040]
    clock = FrameClock()
    times_s = np.array([clock.stamp(arrived_s, 0.05, restarted=False) for arrived_s in arrivals_s.tolist()])
    assert np.abs(np.diff(times_s) - 0.05).max() < 30e-6
    assert times_s[-1] == pytest.approx(arrivals_s[-1], abs=0.1)  # counting alone is 0.72 s off


@pytest.mark.hardware
def test_a_real_board_streams():
    pytest.importorskip("ifxradarsdk")
    try:
        port.find_port()
    except SourceUnavailable as error:
        pytest.skip(str(error))
    with closing(usb_source(ROOM)) as source:
        frames = [source.read() for _ in range(100)]
    assert not any(frame.after_gap for frame in frames)
    assert 1000 < frames[-1].counts.mean() < 3000
