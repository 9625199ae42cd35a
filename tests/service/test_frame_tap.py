import itertools
import socket

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.config import Config
from radard.service.frame_tap import client, server
from radard.service.frame_tap.client import service_health, tap_sensor
from tests.support.broker import wait_until
from tests.support.fake_sdk import FakeBoard
from tests.support.frame_tap import TAPPED_COUNTS, tapping
from tests.support.recordings import SMALL


@pytest.fixture
def config(tmp_path):
    return Config(
        state_dir=tmp_path / ("deeper-than-a-socket-address-" * 4), source={"port": tmp_path / "tty"}
    )


def drain(sensor):
    for _ in sensor.frames():
        pass


def test_the_daemons_frames_arrive_whole_and_staging_lasts_as_long(config):
    with tapping(config.state_dir, period_s=0.01) as tap:
        assert (config.state_dir / "sensor.sock").stat().st_mode & 0o777 == 0o600
        assert not tap.staging
        with tap_sensor(config, staging=True) as sensor:
            assert tap.staging
            assert (sensor.from_service, sensor.profile, sensor.board_id) == (True, SMALL, "board-1")
            frames = list(itertools.islice(sensor.frames(), 10))
        wait_until(lambda: not tap.staging)
    assert [frame.t_s for frame in frames] == pytest.approx(0.05 * np.arange(10))
    first = [np.array_equal(counts, frames[0].counts) for counts in TAPPED_COUNTS].index(True)
    assert np.array_equal([frame.counts for frame in frames], np.roll(TAPPED_COUNTS, -first, axis=0)[:10])


def test_looking_stages_nothing(config):
    with tapping(config.state_dir) as tap, tap_sensor(config, staging=False):
        tap.health = {"backend": "cpu"}
        assert service_health(config) == {"backend": "cpu"}
        assert not tap.staging


def test_a_client_that_hangs_loses_the_tap(config, monkeypatch):
    monkeypatch.setattr(server, "SILENT_CLIENT_S", 1.0)
    with tapping(config.state_dir) as tap, tap_sensor(config, staging=True) as sensor:
        wait_until(lambda: not tap.staging)
        with pytest.raises(InputError, match="falls page carers again"):
            drain(sensor)


def test_a_tap_has_an_end(config, monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTED_S", 0.2)
    with tapping(config.state_dir) as tap:
        with pytest.raises(InputError, match="an hour at most"), tap_sensor(config, staging=True) as sensor:
            drain(sensor)
        wait_until(lambda: not tap.staging)


def test_a_daemon_that_stops_ends_the_routine(config):
    with tapping(config.state_dir) as tap, tap_sensor(config, staging=True) as sensor:
        tap.close()
        with pytest.raises(InputError, match="stage no more"):
            drain(sensor)


def test_a_slow_client_is_told_of_its_loss(config, monkeypatch):
    monkeypatch.setattr(server, "QUEUED_FRAMES", 1)
    with tapping(config.state_dir, period_s=0) as _, tap_sensor(config, staging=False) as sensor:
        frames = list(itertools.islice(sensor.frames(), 20))
    jumps = [later.t_s - earlier.t_s > 0.06 for earlier, later in zip(frames, frames[1:])]
    assert any(jumps)
    assert [frame.after_gap for frame in frames[1:]] == jumps


def test_a_daemon_without_frames_is_reported(config, monkeypatch):
    monkeypatch.setattr(server, "_FRAME_WAIT_S", 0.01)
    monkeypatch.setattr(client, "SENSOR_PATIENCE_S", 0.1)
    with tapping(config.state_dir, period_s=None), pytest.raises(InputError, match="gets no frames"):
        tap_sensor(config, staging=True).__enter__()


def test_without_a_daemon_the_board_is_opened_and_let_go(tmp_path, monkeypatch):
    board = FakeBoard(tmp_path / "tty").install(monkeypatch)
    config = Config(state_dir=tmp_path, source={"port": board.port})
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as killed_daemon:
        killed_daemon.bind("sensor.sock")
    assert service_health(config) is None
    with tap_sensor(config, staging=True) as sensor:
        assert not sensor.from_service
        assert sensor.profile.chirp_period_s == pytest.approx(249.9e-6)
    assert board.handles == []
