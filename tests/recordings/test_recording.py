import json
from dataclasses import replace

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.recordings.recording import RecordingSource, open_recording
from radard.recordings.timestamps import lost_before_each
from radard.sensor.placement import Placement
from tests.support.recordings import SINGLE_SHAPE, SMALL, infineon_recording, noise


@pytest.fixture
def sensor(tmp_path):
    return infineon_recording(tmp_path / "take", noise(40))


def edit_config(sensor, **changes):
    shape = {key: value for key, value in {**SINGLE_SHAPE, **changes}.items() if value is not None}
    (sensor / "config.json").write_text(json.dumps({"device_config": {"fmcw_single_shape": shape}}))


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


@pytest.mark.parametrize("named", ["..", ".", "radar.npy"])
def test_any_of_three_names_opens_it(sensor, named, monkeypatch):
    (sensor.parent / "labels.csv").write_text("start_s,end_s,label\n0,1,WALK\n")
    monkeypatch.chdir(sensor)
    recording = open_recording(named)
    assert recording.profile == SMALL
    assert recording.segments == (Segment(0, 1, "WALK"),)
    assert isinstance(recording.counts, np.memmap)
    frames = list(iter(RecordingSource(recording).read, None))
    assert np.array_equal([frame.counts for frame in frames], noise(40))
    assert [frame.t_s for frame in frames] == pytest.approx(0.05 * np.arange(40))


def test_ifxdaqs_names_and_fewer_antennas(tmp_path):
    sensor = infineon_recording(tmp_path, noise(40)[:, 1:], sensor="RadarIfxBGT60TR13C_00")
    edit_config(
        sensor,
        rx_antennas=[2, 3],
        start_frequency_Hz=None,
        end_frequency_Hz=None,
        lower_frequency_Hz=60.5e9,
        upper_frequency_Hz=61.5e9,
    )
    np.savetxt(sensor / "time.csv", 1.6e9 + 0.05 * np.r_[0:20, 30:50])
    recording = open_recording(tmp_path)
    assert recording.profile == replace(
        SMALL, rx_antennas=(2, 3), start_frequency_hz=60.5e9, end_frequency_hz=61.5e9
    )
    assert [frame.t_s for frame in recording.frames() if frame.after_gap] == [pytest.approx(1.5)]


def test_a_scene_is_converted_as_the_sdk_does(tmp_path):
    scene = {"range_resolution_m": 0.15, "max_range_m": 2, "max_speed_m_s": 2.5, "speed_resolution_m_s": 0.4}
    scene.update(rx_antennas=[1, 2, 3], tx_power_level=31, if_gain_dB=33, frame_repetition_time_s=0.1)
    infineon_recording(tmp_path, noise(2), {"fmcw_scene": scene})
    profile = open_recording(tmp_path).profile
    assert profile.frame_shape == (3, 16, 32)
    assert profile.max_speed_m_s == pytest.approx(2.5)
    assert profile.end_frequency_hz - profile.start_frequency_hz == pytest.approx(999.3e6, rel=1e-4)


def write_sequence(sensor, kinds=1, **changes):
    chirp = {"type": "chirp", "start_frequency_Hz": 59_750_000_000, "end_frequency_Hz": 61_750_000_000}
    chirp.update(num_samples=32, sample_rate_Hz=2_000_000, rx_mask=6, tx_mask=1, tx_power_level=30)
    chirp.update({"if_gain_dB": 33, "hp_cutoff_Hz": 20_000, "lp_cutoff_Hz": 500_000, **changes})
    chirps = {"type": "loop", "num_repetitions": 16, "repetition_time_s": 300e-6, "sequence": [chirp] * kinds}
    frames = {"type": "loop", "num_repetitions": 0, "repetition_time_s": 0.0772, "sequence": [chirps]}
    (sensor / "config.json").write_text(json.dumps({"sequence": [frames]}))


def test_the_sequence_form_of_settings(tmp_path):
    write_sequence(infineon_recording(tmp_path, noise(2)[:, 1:]))
    rates = {"sample_rate_hz": 2e6, "frame_period_s": 0.0772, "high_pass_hz": 20_000}
    expected = replace(SMALL, rx_antennas=(2, 3), tx_power_level=30, if_gain_db=33, **rates)
    assert open_recording(tmp_path).profile == expected


@pytest.mark.parametrize("named", ["", "RadarIfxAvian_00", "RadarIfxAvian_00/radar.npy"])
def test_files_beside_a_linked_sensor_folder_come_before_those_beside_its_target(sensor, tmp_path, named):
    (sensor.parent / "radard.json").write_text('{"person": "far"}')
    (sensor.parent / "labels.csv").write_text("start_s,end_s,label\n0,1,WALK\n")
    mine = tmp_path / "mine"
    mine.mkdir()
    (mine / sensor.name).symlink_to(sensor)
    assert open_recording(mine / named).person == "far"
    (mine / "radard.json").write_text('{"person": "near", "mounting": {"height_m": 2}}')
    recording = open_recording(mine / named)
    assert (recording.folder, recording.person, recording.placement) == (mine, "near", Placement(2))
    assert recording.segments == (Segment(0, 1, "WALK"),)
    (mine / "labels.csv").write_text("start_s,end_s,label\n0,1,SIT\n")
    assert open_recording(mine / named).segments == (Segment(0, 1, "SIT"),)


def as_the_sdk_gives(counts):
    return 2 * counts.astype(np.float32) / 4095 - 1


@pytest.mark.parametrize("counts", [noise(2) + 900, np.resize(np.arange(4096), noise(3).shape)])
def test_the_sdk_s_floats_are_known_even_where_none_is_negative(sensor, counts):
    np.save(sensor / "radar.npy", as_the_sdk_gives(counts))
    assert np.array_equal([frame.counts for frame in open_recording(sensor).frames()], counts)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda c: c.astype(">u2"),
        lambda c: c.astype(np.int64),
        lambda c: c.astype(np.float32),
        lambda c: c / 4095,
        as_the_sdk_gives,
        lambda c: [[frame] for frame in as_the_sdk_gives(c)],
    ],
)
def test_counts_saved_again_by_numpy_read_the_same(sensor, convert):
    np.save(sensor / "radar.npy", convert(noise(40)))
    counts = [frame.counts for frame in open_recording(sensor).frames()]
    assert counts[0].dtype == np.uint16
    assert np.array_equal(counts, noise(40))


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda s: cut(s / "radar.npy", 0), "is empty"),
        (lambda s: cut(s / "radar.npy", 40), "is truncated, or is not a NumPy array"),
        (lambda s: cut(s / "radar.npy", 10_000), "is truncated, with 3 of its 40 frames"),
        (lambda s: np.save(s / "radar.npy", noise(0)), "is empty"),
        (lambda s: np.save(s / "radar.npy", noise(2) / 4000), "floats that are no ADC counts"),
        (lambda s: np.save(s / "radar.npy", noise(2) * np.nan), "floats that are no ADC counts"),
        (lambda s: np.save(s / "radar.npy", [noise(1)[0], noise(1)[0] * np.nan]), "frame 1 holds nan"),
        (lambda s: np.save(s / "radar.npy", noise(2).astype(np.float16)), "holds float16"),
        (lambda s: (s.parent / "radard.json").symlink_to("gone"), "radard.json: No such file"),
        (lambda s: write_sequence(s, rx_mask=8), "rx_mask"),
        (lambda s: write_sequence(s, tx_mask=3), "tx_mask"),
        (lambda s: write_sequence(s, type="delay"), "type Input should be 'chirp'"),
        (lambda s: write_sequence(s, kinds=2), "at most 1 item"),
        (lambda s: np.save(s / "radar.npy", np.array([{}])), "holds object"),
        (lambda s: np.save(s / "radar.npy", noise(40) * 16), "counts are 0 to 4095"),
        (lambda s: (s / "radar.npy").unlink(), "is not a recording"),
        (lambda s: (s / "config.json").unlink(), "config.json: No such file"),
        (lambda s: cut(s / "config.json", 50), "is not valid JSON"),
        (lambda s: (s / "config.json").write_text("[" * 100_000), "is not valid JSON"),
        (lambda s: (s / "config.json").write_text("{}"), "needs device_config"),
        (lambda s: edit_config(s, num_chirps_per_frame=64), "config.json describes (frames, 3, 64, 32)"),
        (lambda s: edit_config(s, frame_repetition_time_s=0), "frame_repetition_time_s"),
        (lambda s: edit_config(s, if_gain_dB=None), "if_gain_dB"),
        (lambda s: edit_config(s, rx_antennas=[1, 2, 4]), "rx_antennas must be"),
        (lambda s: edit_config(s, end_frequency_Hz=59e9), "above start_frequency_Hz"),
        (lambda s: (s / "format.version").write_text("2.0.0"), "is version 2"),
        (lambda s: (s.parent / "radard.json").write_text('{"version": 2, "new": 1}'), "upgrade radard"),
        (lambda s: np.savetxt(s / "radar_timestamp.csv", 0.05 * np.arange(9)), "9 times for 40 frames"),
        (lambda s: np.savetxt(s / "radar_timestamp.csv", 50.0 * np.arange(40)), "frames are 50 s apart"),
        (lambda s: (s / "radar_timestamp.csv").write_text("time\n1\n"), "one Unix time a line"),
        (lambda s: infineon_recording(s.parent, noise(1), sensor="RadarIfxAvian_01"), "holds 2 recordings"),
    ],
)
def test_a_spoilt_recording_gets_one_clear_line(sensor, spoil, expected):
    spoil(sensor)
    with pytest.raises(InputError) as caught:
        list(open_recording(sensor.parent).frames())
    assert expected in str(caught.value)
    assert "\n" not in str(caught.value)


def test_labels_in_another_unit_are_refused_only_when_asked_for(sensor):
    (sensor.parent / "labels.csv").write_text("start_s,end_s,label\n0,2000,WALK\n")
    recording = open_recording(sensor)
    with pytest.raises(InputError, match="the recording ends at 2 s"):
        _ = recording.segments


def host_times(slots, seed, drift=1.0):
    """Late by up to 60% of a period, with a stall of 2 s after which the queue drains at once."""
    times_s = 0.05 * drift * slots + np.random.default_rng(seed).uniform(0, 0.03, len(slots))
    times_s[100] += 2
    return 1.6e9 + np.maximum.accumulate(times_s)


@pytest.mark.parametrize("drift", [0.995, 1, 1.005])
@pytest.mark.parametrize("seed", range(5))
def test_jitter_stalls_and_drift_are_not_loss(seed, drift):
    assert not lost_before_each(host_times(np.arange(2000), seed, drift), 0.05).any()


@pytest.mark.parametrize("seed", range(5))
def test_loss_is_found_through_the_jitter(seed):
    lost = lost_before_each(host_times(np.r_[0:500, 501:1000, 1040:2000], seed), 0.05)
    assert lost[lost > 0].tolist() == [1, 40]
    assert np.flatnonzero(lost) == pytest.approx([500, 999], abs=1)
