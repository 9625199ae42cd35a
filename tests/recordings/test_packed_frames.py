"""Packed frames are small, hardly differ, and survive a power cut."""

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.recordings.recording import open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame
from tests.support.daemon import PROFILE, noise_counts

NOISE_COUNTS = 4


def write(folder, frames, finish=True):
    writer = RecordingWriter(folder, PROFILE, packed=True)
    for index, counts in enumerate(frames):
        writer.write(Frame(index * PROFILE.frame_period_s, counts))
    unfinished = (folder / "radard.json").read_bytes()
    writer.close()
    if not finish:
        (folder / "radard.json").write_bytes(unfinished)
    return folder / "RadarIfxAvian_00/radar.packed"


def test_a_fifth_of_the_size_costs_a_tenth_more_noise_power(tmp_path):
    frames = np.array([noise_counts(index) for index in range(10)])
    assert write(tmp_path, frames).stat().st_size < frames.nbytes / 5
    again = np.array([frame.counts for frame in open_recording(tmp_path).frames()])
    assert np.square(again - frames.astype(float)).mean() < 0.1 * NOISE_COUNTS**2


@pytest.mark.parametrize("count", [0, 4095])
def test_a_frame_with_dropouts_or_clipping_comes_back_exactly(tmp_path, count):
    counts = noise_counts(0).copy()
    counts[1, 5, 20:40] = count
    write(tmp_path, [counts])
    assert np.array_equal(open_recording(tmp_path).counts[0], counts)


def test_a_power_cut_loses_only_the_last_frame(tmp_path):
    path = write(tmp_path, map(noise_counts, range(3)), finish=False)
    path.write_bytes(path.read_bytes()[:-100])
    assert len(list(open_recording(tmp_path).frames())) == 2


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda content: content[:-100], "is truncated, after 2 frames"),
        (lambda content: content[:-50] + bytes(50), "frame 2 is damaged"),
        (lambda content: content[:4] + b"\x02" + content[5:], "has version 2"),
        (lambda content: b"x" + content[1:], "does not hold the frames"),
        (lambda _: b"", "is empty"),
    ],
)
def test_a_bad_file_is_refused_in_words(tmp_path, spoil, complaint):
    path = write(tmp_path, map(noise_counts, range(3)))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=complaint):
        list(open_recording(tmp_path).frames())
