import pytest

from radard.common.errors import InputError
from radard.recordings.label_file import labels_as_csv, read_labels
from radard.recordings.labels import Segment

EXPECTED = (Segment(0, 1.5, "WALK"), Segment(1.5, 1250, "LYD"))
HEADER = "start_s,end_s,label\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return read_labels(tmp_path / "labels.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        labels_as_csv(EXPECTED),
        HEADER + '0.00,1.50,WALK\n1.50,"1,250.00",LYD',
        "start_s;end_s;label\n0,00;1,50;WALK\n1,50;1.250,00;LYD",
        "\ufeffstart_s,end_s,label\r\n0,1.5,WALK\r\n1.5,1250,LYD\r\n,,\r\n",
        "sep=;\nstart_s;end_s;label\n0;1,5;WALK\n1,500;1250;LYD",
        'start_s,end_s,label\r"0","1,5","WALK"\r"1,5","1250","LYD"\r',
        "My labels\n\nLabel\tStart (s)\tEnd (s)\tNotes\n lyd \t1.500\t1.25E+03\tslow\nWalk\t0\t1.5\n",
        ",start_s, end_s, label\n0,0, 1.5, WALK\n\n# checked\n1,1.5, 1250, LYD\n1,1.5, 1250, LYD\n",
    ],
)
def test_as_spreadsheets_save_it(read, text):
    assert read(text) == EXPECTED


def test_notes_in_a_windows_encoding_do_no_harm(read):
    assert read("start_s,end_s,label,note\n0,1.5,WALK,Küche\n", "cp1252") == EXPECTED[:1]


def test_utf16_is_named(read):
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        read(HEADER, "utf-16")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,1,WALK\n", "needs a header row"),
        ("start_s,end_s,label,label\n", "the column label once"),
        (HEADER + "0,1,WLAK\n", "line 2: 'WLAK' is not a label: did you mean WALK?"),
        (HEADER + "#VALUE!,1,WALK\n", "'#VALUE!' is not a time"),
        (HEADER + "0,1\n", "line 2: '' is not a label"),
        (HEADER + "0,1:30,WALK\n", "'1:30' is not a time"),
        (HEADER + "-1,nan,WALK\n", "'-1' is not a time"),
        (HEADER + '0.5,"1,250",WALK\n', "could be thousands or decimals"),
        ("start_s;end_s;label\n0;1.250;WALK\n", "could be thousands or decimals"),
        (HEADER + "2,1,WALK\n", "end_s 1 must be after start_s 2"),
        (HEADER + "0,5,WALK\n4,6,SIT\n", "line 3 starts at 4 s, before line 2 ends at 5 s"),
        (HEADER[:-1] + ',note\n0,5,WALK,"open\n5,6,SIT\n', "unexpected end of data"),
    ],
)
def test_what_is_doubtful_is_refused_with_its_line(read, text, expected):
    with pytest.raises(InputError) as caught:
        read(text)
    assert expected in str(caught.value)
