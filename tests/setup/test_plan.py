import os

import pytest

from radard.common.errors import InputError
from radard.config import load_config
from radard.config.plan import Plan, save_plan

BATH = {"name": "bath", "kind": "bath", "x_m": [0.2, 0.9], "y_m": [1.0, 2.5]}
BED = {"name": "no", "kind": "bed", "x_m": [-1.0, 0.0], "y_m": [1.0, 3.0]}
ROOM = {"x_m": [-1.2, 1.5], "y_m": [0.0, 2.8]}
WRITTEN = """\
# Flat 12
site: 012   # as on the door
mounting:
  height_m: 1.27     # measured
  # tilt_deg: 5

zones:
  # the tub
  - name: bath   # cast iron
    lying_s: 900
  - {name: washer, kind: ignore, x_m: [1, 1.5], y_m: [2, 2.5]}  # noisy

# The broker
mqtt: {username: 'no'}
"""


def save(path, **changes):
    before = Plan.of(load_config(path))
    plan = Plan.checked({**before.as_json(), **changes})
    save_plan(path, plan, before)
    assert Plan.of(load_config(path)).as_json() == plan.as_json()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "config.yaml").write_text(WRITTEN)
    return tmp_path / "config.yaml"


def test_only_what_changed_is_written(path):
    save(path, mounting={"height_m": 2, "tilt_deg": 35}, room=ROOM, zones=[{**BATH, "lying_s": 900}, BED])
    assert path.read_text() == (
        """\
# Flat 12
site: 012   # as on the door
mounting:
  height_m: 2.0     # measured
  tilt_deg: 35.0
  # tilt_deg: 5

zones:
  # the tub
  - name: bath   # cast iron
    lying_s: 900
    x_m: [0.2, 0.9]
    y_m: [1.0, 2.5]
  - {name: 'no', kind: bed, x_m: [-1.0, 0.0], y_m: [1.0, 3.0]}
  # noisy

# The broker
mqtt: {username: 'no'}
room: {x_m: [-1.2, 1.5], y_m: [0.0, 2.8]}
"""
    )


LAYOUTS = {
    "empty": b"",
    "a comment alone": b"# nothing yet",
    "markers": b"---\nsite: a\n...\n",
    "empty sections": b"mounting:\nroom:  # later\nzones: []\n",
    "JSON": b'{"site": "a", "zones": [{"name": "bath"}, {"name": "b"}], "mounting": {}}',
    "flow over lines": b"zones: [\n  {name: b},  # first\n  {name: bath},\n]\n",
    "dumped": b"room:\n  x_m:\n  - -1 # left\n  - 1\n  y_m:\n  - 0\n  - 2\nzones:\n- name: b\n- name: bath",
    "indented": b"  site: a\n  mounting: {height_m: '1.5'}\n",
    "Notepad's": WRITTEN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": WRITTEN.encode("utf-16"),
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_takes_any_change_and_keeps_its_comments(path, content):
    path.write_bytes(content)
    site = load_config(path).site
    save(path, mounting={"height_m": 2, "tilt_deg": 35}, room=ROOM, zones=[BATH])
    save(path, zones=[BATH, BED])
    save(path, room=None, zones=[BED])
    save(path, zones=[])
    assert load_config(path).site == site
    assert path.read_bytes().count(b"#") == content.count(b"#")
    assert b"\r\n" not in content or path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")


def test_the_file_keeps_its_link_its_mode_its_group_and_a_date_that_the_clock_has_not_reached(path):
    link, group = path.with_name("link.yaml"), 4321 if os.geteuid() == 0 else os.getegid()
    link.symlink_to(path)
    os.chown(path, -1, group)
    path.chmod(0o640)
    os.utime(path, (4e9, 4e9))
    save(link, room=ROOM)
    assert path.stat().st_mtime == 4e9
    assert (link.is_symlink(), path.stat().st_mode & 0o777, path.stat().st_gid) == (True, 0o640, group)


@pytest.mark.parametrize(
    "changes, complaint",
    [
        ({"mounting": {"height_m": 20}}, "mounting.height_m: must be less than or equal to 4"),
        ({"zones": [{**BATH, "name": "a\nsite: b"}]}, "zones.0.name: must be 1 to 32"),
        ({"zones": [{**BATH, "x_m": [-2, 2]}]}, "at most 3 apart"),
        ({"zones": [BATH, BATH]}, "one name to two zones"),
        ({"room": {**ROOM, "x_m": [1, 3]}}, "is measured from the sensor"),
        ({"outputs": {"command": "reboot"}}, "outputs: unknown key"),
    ],
)
def test_a_bad_plan_is_explained(path, changes, complaint):
    with pytest.raises(InputError, match=complaint):
        save(path, **changes)
    assert path.read_text() == WRITTEN


def test_an_edit_made_meanwhile_is_kept(path):
    seen = Plan.of(load_config(path))
    path.write_text(edited := WRITTEN.replace("900", "600"))
    with pytest.raises(InputError, match="changed meanwhile"):
        save_plan(path, Plan.checked({**seen.as_json(), "room": ROOM}), seen)
    assert path.read_text() == edited
