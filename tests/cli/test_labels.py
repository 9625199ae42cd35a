import pytest
from click.testing import CliRunner

from radard.cli import labels
from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.recordings.recording import open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.recordings.video_labels import read_video_labels
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sensor.source import Frame
from tests.support.daemon import noise_counts

ELAN = (
    "default\t\t00:01:00.500\t60.5\t00:01:02.000\t62.0\t00:00:01.500\t1.5\twalk\n"
    "default\t\t00:01:02.000\t62.0\t00:01:10.000\t70.0\t00:00:08.000\t8.0\tShower\n"
)
TABLES = {
    "elan": ELAN,
    "elan in milliseconds": (
        '"#file:///a.mp4 -- offset: 0"\n'
        "\n"
        "a\tp1\t60500\t62000\twalk\n"
        "a\tp1\t62000\t70000\tshower\n"
        "a\tp1\t70000\t71000\t\n"
    ),
    "elan by column": (
        "Begin Time - ss.msec;End Time - ss.msec;Duration - ss.msec;Doing\n60,5;62;1,5;walk\n62;70;8;shower\n"
    ),
    "boris aggregated": (
        "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s)\n"
        "v,p,walk,STATE,60.500,62.000\n"
        "v,p,clap,POINT,61,61\n"
        "v,p,shower,STATE,62.000,70.000\n"
    ),
    "boris events": (
        "Observation id\tv\t\t\n"
        "\n"
        "Time\tSubject\tBehavior\tStatus\n"
        "60.500\t\twalk\tSTART\n"
        "62.000\t\tshower\tSTART\n"
        "62.000\t\twalk\tSTOP\n"
        "70.000\t\tshower\tSTOP\n"
    ),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n"])
def test_each_export_gives_the_same_labels(tmp_path, name, saved):
    (tmp_path / "table").write_bytes(saved(TABLES[name]).encode())
    assert read_video_labels(tmp_path / "table") == (Segment(60.5, 62, "WALK"), Segment(62, 70, "SHOWER"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no labels"),
        ("hello\n", "line 1 is not from ELAN or BORIS"),
        (
            ELAN + "notes\t\t00:00:01.000\t00:00:02.000\tnice light\n",
            "give --tier, as one of 'default', 'notes'",
        ),
        (ELAN.replace("walk", "wlak"), "line 1: 'wlak' is not a label: did you mean WALK"),
        (ELAN.replace("00:01:02.000\t62.0\t00:00:01", "00:01:03.000\t63.0\t00:00:01"), "before line 1 ends"),
        (TABLES["boris events"] + "71\t\tsit\tSTART\n", "'sit' has no STOP"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "table").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_video_labels(tmp_path / "table")


def test_the_offset_moves_them_onto_the_recording_and_earlier_labels_are_kept(tmp_path):
    folder = tmp_path / "recording"
    with RecordingWriter(folder, DEFAULT_PROFILE) as writer:
        writer.add_labels([Segment(0, 1, "REST")])
        for index in range(60):
            writer.write(Frame(index / 20, noise_counts(index)))
    (tmp_path / "table").write_text(ELAN)

    def run(offset):
        arguments = [str(folder), str(tmp_path / "table"), "--offset", offset]
        return CliRunner().invoke(labels.command, arguments, catch_exceptions=False).stdout

    with pytest.raises(InputError, match="no label"):
        run("0")
    assert "Labels of your own: SHOWER" in run("61")
    assert open_recording(folder).segments == (Segment(0, 1, "WALK"), Segment(1, 3, "SHOWER"))
    assert "REST" in (folder / "labels.before-1.csv").read_text()
