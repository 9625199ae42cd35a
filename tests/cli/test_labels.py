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
    "elan with descriptions": "a\t\t60.5\t62.0\twalk\tMoving about\na\t\t62.0\t70.0\tshower\n",
    "elan with a numbered participant": "a\t01\t60.5\t62.0\twalk\na\t01\t62.0\t70.0\tshower\n",
    "elan with all numbers": "1,2,60.5,62,1.5,walk\n1,2,62,70,8,shower\n",
    "elan in both units": "a\t7\t60.5\t60500\t62\t62000\twalk\na\t7\t62\t62000\t70\t70000\tshower\n",
    "elan with no tier": "60.5\t62.0\twalk\n62.0\t70.0\tshower\n",
    "elan with frames": (
        "a\t60.5\t00:01:00:12\t62.0\t00:01:02:00\twalk\na\t62.0\t00:01:02:00\t70.0\t00:01:10:00\tshower\n"
    ),
    "elan with a title and a tier of numbers": f"Take 1\n{ELAN}people\t\t1.5\t2.5\t1\n",
    "elan with a trailing tab": ELAN.replace("\n", "\t\n"),
    "elan with an open quote": ELAN.replace("walk", 'walk\t"slowly'),
    "elan with its file": ELAN.replace("\n", "\ta.eaf\tC:\\study\\a.eaf\n"),
    "elan in french": (
        "Temps de départ - msec\ttemps de fin - msec\tDurée - msec\tActivité\tFichier\t\n"
        "60500.0\t62000.0\t1500.0\twalk\ta.eaf\t\n"
        "62000.0\t70000.0\t8000.0\tshower\ta.eaf\t\n"
    ),
    "boris with an offset and two videos": (
        "Observation id,Source,Time offset (s),FPS,Subject,Behavior,Behavior type,Time,Comment\n"
        'v,player #1:a.mp4;b.mp4,3,25.000;25.000,p,walk,START,63.500,"two\nlines"\n'
        "v,player #1:a.mp4;b.mp4,3,25.000;25.000,p,walk,STOP,65.000,\n"
        "v,player #1:a.mp4;b.mp4,3,25.000;25.000,p,shower,START,65.000,\n"
        "v,player #1:a.mp4;b.mp4,3,25.000;25.000,p,shower,STOP,73.000,\n"
    ),
    "boris with a negative offset": (
        "Time offset (s),Behavior,Start (s),Stop (s)\n-61.1,walk,-0.600,0.900\n-61.1,shower,0.900,8.900\n"
    ),
    "boris 7 with an offset": (
        "Time offset (s)\t-60.0\n\nTime\tBehavior\tStatus\n"
        "0.5\twalk\tSTART\n2\twalk\tSTOP\n2\tshower\tSTART\n10\tshower\tSTOP\n"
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
    labels = read_video_labels(tmp_path / "table", unit="ms" if name == "elan in milliseconds" else None)
    assert labels == (Segment(60.5, 62, "WALK"), Segment(62, 70, "SHOWER"))


def test_whole_numbers_beyond_a_day_of_seconds_are_milliseconds(tmp_path):
    (tmp_path / "table").write_text("a\t01\t1250.0\t90000.0\twalk\nnotes\t\t5\t7\tdark\n")
    assert read_video_labels(tmp_path / "table", tier="a") == (Segment(1.25, 90, "WALK"),)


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
        ("a\t\t1250.0\t3000.0\twalk\n", "3000.0 could be seconds or milliseconds: give --unit"),
        ("a\t01\t5.5\t\twalk\n", "line 1 has no clear begin, later end and label"),
        ("walk\t5.5\t7\n", "has no labels after its times: give --columns"),
        ("a\t\t5\t7\twalk\n", "give --unit"),
        ("a\t500\t900\twalk\na\t1,250\t2,000\tsit\n", "give --unit"),
        ("a\t\t5.5\t7\t9\twalk\n", "give --columns BEGIN END LABEL"),
        ("Begin Time - msec\tEnd Time - msec\ta\n500\t1,250\twalk\n", "line 2: 1,250 is not whole milli"),
        ("Temps de départ - msec\tDurée - msec\ta\n500\t900\twalk\n", "needs begin and end times"),
        ("a\t1.5\t2\twalk\ta.eaf\na\t3\t4\tsit\tb.eaf\n", "several ELAN files, 'a.eaf', 'b.eaf'"),
        (TABLES["boris aggregated"] + "w,p,sit,STATE,80,81\n", "several observations, 'v', 'w'"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "table").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_video_labels(tmp_path / "table")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "recording"
    with RecordingWriter(folder, DEFAULT_PROFILE) as writer:
        writer.add_labels([Segment(0, 1, "REST")])
        for index in range(60):
            writer.write(Frame(index / 20, noise_counts(index)))
    return folder


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a\t\t1000.0\t2000.0\twalk\n", "--unit ms"),
        ("a\t01\t1\t2\twalk\n", "--unit s"),
        ("What,Until,From\nwalk,2,1\n", "--unit s --columns 3 2 1"),
    ],
)
def test_options_settle_a_table_with_no_header(tmp_path, folder, text, options):
    (tmp_path / "table").write_text(text)
    arguments = [str(folder), str(tmp_path / "table"), "--offset", "0", *options.split()]
    CliRunner().invoke(labels.command, arguments, catch_exceptions=False)
    assert open_recording(folder).segments == (Segment(1, 2, "WALK"),)


def test_the_offset_moves_them_onto_the_recording_and_earlier_labels_are_kept(tmp_path, folder):
    (tmp_path / "table").write_text(ELAN)

    def run(offset):
        arguments = [str(folder), str(tmp_path / "table"), "--offset", offset]
        return CliRunner().invoke(labels.command, arguments, catch_exceptions=False).stdout

    with pytest.raises(InputError, match="no label"):
        run("0")
    assert "Labels of your own: SHOWER" in run("61")
    assert open_recording(folder).segments == (Segment(0, 1, "WALK"), Segment(1, 3, "SHOWER"))
    assert "REST" in (folder / "labels.before-1.csv").read_text()
