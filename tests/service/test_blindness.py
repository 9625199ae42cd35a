"""A room that can't see a fall says so, and goes on with what still works."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from radard.config import Config
from radard.dsp.reception import Reception, settings_flaw
from radard.model.classifier import Classifier
from radard.mqtt.messages import parse_command
from radard.pipeline import Pipeline
from radard.recordings.recording import open_recording
from radard.sensor.frame_checks import mend_dropouts
from radard.sensor.profile import PROFILES
from radard.sensor.source import Frame
from radard.service.alert_clock import AlertClock
from tests.support.bundles import make_bundle
from tests.support.daemon import PROFILE, SPOILT, noise_counts

PERIOD_S = PROFILE.frame_period_s


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("blind") / "bundle", always="EMPTY")


class Room:
    def __init__(self, bundle, profile=PROFILE):
        self.pipeline = Pipeline(Config(site="flat-12"), profile, Classifier(bundle))
        self.index = 0

    def run(self, duration_s, spoil=lambda counts: counts):
        """Gives the alarms. With None, no frames come."""
        messages = []
        for _ in range(round(duration_s / PERIOD_S)):
            self.index += 1
            t_s = self.index * PERIOD_S
            if spoil:
                messages += self.pipeline.on_frame(Frame(t_s, spoil(noise_counts(self.index))), t_s)
            else:
                messages += self.pipeline.on_tick(t_s)
        self.labels = [payload for topic, payload in messages if topic == "activity"]
        return [payload for topic, payload in messages if topic == "alarm"]


def not_numbers(counts):
    return np.where(SPOILT["dropouts"](counts) == 0, np.nan, counts)


CAUSES = [
    (SPOILT["noisy"], "the sensor gives far more noise"),
    (SPOILT["noisy antenna"], "RX2 gives far more noise"),
    (SPOILT["deaf antenna"], "RX2 gives only noise"),
    (SPOILT["pure noise"], "the sensor gives only noise"),
    (SPOILT["dropouts"], "samples are missing"),
    (not_numbers, "samples are missing"),
]


@pytest.mark.parametrize("well_s", [0, 4])
@pytest.mark.parametrize(("spoil", "words"), CAUSES, ids=[words for _, words in CAUSES])
def test_a_spoilt_signal_is_named_within_15_s_and_labels_go_on(bundle, spoil, words, well_s):
    room = Room(bundle)
    assert room.run(well_s) == []
    (alarm,) = room.run(8, spoil)
    assert alarm["type"] == "SENSOR_FAULT" and words in alarm["evidence"]["reason"]
    assert room.labels[-1]["t"] > well_s + 7
    assert room.labels[-1]["height_available"] == ("RX2" not in words)
    if well_s:
        assert room.run(5) == [] and not room.pipeline.alerts.faults
        assert room.labels[-1]["height_available"]


def test_an_antenna_with_leakage_that_misses_what_moves_is_deaf():
    chirps, samples = np.ogrid[: PROFILE.chirps_per_frame, : PROFILE.samples_per_chirp]
    walker = 10 * np.sin(1.3 * samples + 0.4 * chirps)
    for hearing, is_deaf in (([1, 0.5, 1], False), ([1, 0, 1], True)):
        reception = Reception(PROFILE)
        for second in range(10):
            counts = noise_counts(second) + np.reshape(hearing, (3, 1, 1)) * walker
            reception.on_frame(counts.astype(np.uint16), second, had_dropouts=False)
        assert ("RX2 gives only noise" in str(reception.flaw)) == is_deaf


def test_missing_samples_are_filled_in_and_clipped_ones_are_left():
    counts = noise_counts(0)
    assert np.abs(mend_dropouts(SPOILT["dropouts"](counts)).astype(int) - counts).max() < 20
    hand = 2500 * np.sin(0.15 * np.arange(PROFILE.samples_per_chirp))
    assert mend_dropouts((counts + hand).clip(0, 4095).astype(np.uint16)) is None


def test_a_restart_does_not_end_a_fault_that_still_holds(bundle):
    first, second = Room(bundle), Room(bundle)
    first.run(6, SPOILT["noisy"])
    second.pipeline.restore(first.pipeline.snapshot(6), 0)
    assert second.run(8, SPOILT["noisy"]) == []
    assert second.pipeline.alerts.incidents[0].active


def test_an_accepted_lesser_fault_hides_no_worse_one(bundle):
    room = Room(bundle)
    (lesser,) = room.run(6, SPOILT["deaf antenna"])
    room.pipeline.on_command(parse_command(b'{"command": "acknowledge", "incident": "all"}'), 6)
    (worse,) = room.run(11, None)
    assert worse["incident"] == lesser["incident"] and "no frames" in worse["evidence"]["reason"]
    assert not room.pipeline.alerts.incidents[0].acknowledged


def test_repeated_gaps_of_seconds_are_one_fault(bundle):
    room = Room(bundle)
    assert [alarm for _ in range(2) for alarm in room.run(5) + room.run(2, None)] == []
    (alarm,) = [alarm for _ in range(3) for alarm in room.run(5) + room.run(2, None)]
    assert "keep stopping" in alarm["evidence"]["reason"]


def test_settings_that_cannot_see_a_fall_are_named(bundle):
    assert not any(map(settings_flaw, PROFILES.values()))
    presence = replace(
        PROFILE,
        rx_antennas=(3,),
        chirps_per_frame=16,
        chirp_period_s=70e-6,
        end_frequency_hz=PROFILE.start_frequency_hz + 460e6,
        frame_period_s=0.1,
    )
    (alarm,) = Room(bundle, presence).run(1, lambda counts: counts[:1, :16])
    for words in ("three antennas", "steps of 0.33 m", "steps of 2.2 m/s"):
        assert words in alarm["evidence"]["reason"]


@pytest.mark.skipif("RADARD_RECORDINGS" not in os.environ, reason="RADARD_RECORDINGS is not set")
def test_no_real_recording_has_a_flawed_signal():
    folders = [path for path in Path(os.environ["RADARD_RECORDINGS"]).iterdir() if path.is_dir()]
    assert folders
    for recording in map(open_recording, folders):
        reception = Reception(recording.profile)
        for frame in recording.frames():
            reception.on_frame(frame.counts, frame.t_s, mend_dropouts(frame.counts) is not None)
            assert reception.is_clean and reception.flaw == settings_flaw(recording.profile)


def test_frames_in_bursts_keep_their_own_time():
    clock, times_s = AlertClock(100.0, hold_s=10), []
    for burst in range(1, 11):
        clock.on_silence(100 + 3 * burst - 0.1)
        times_s += [clock.on_frame(0.05 * (60 * burst + index), 100 + 3 * burst) for index in range(60)]
    assert np.diff(times_s) == pytest.approx(0.05)


@pytest.mark.parametrize("resumes_at_s", [0, 1.05, 61])
def test_the_monotonic_clock_takes_over_while_no_frames_come(resumes_at_s):
    clock = AlertClock(100.0, hold_s=10)
    assert (clock.on_silence(102), clock.on_frame(1, 103)) == (2, 3)
    assert (clock.on_silence(104), clock.on_silence(162.5)) == (3, 62.5)
    assert (clock.on_frame(resumes_at_s, 163), clock.on_frame(resumes_at_s + 1, 163)) == (63, 64)


def test_frames_that_leave_out_short_silences_cannot_slow_the_clock():
    clock = AlertClock(0.0, hold_s=10)
    assert [clock.on_frame(0.05 * index, 2.0 * index) for index in range(100)][-1] > 198 - 5
