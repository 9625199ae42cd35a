"""What the playbook makes of a room's config. `make check-install` runs the playbook itself."""

import runpy
from pathlib import Path

import pytest

from radard.config import load_config
from radard.config.plan import Plan, save_plan

FILTERS = runpy.run_path(str(Path(__file__).parents[2] / "deploy/filter_plugins/room_config.py"))
INVENTORY = "site: '012'\nalerts: {no_movement_s: 900}\nmounting: {height_m: 1.5, tilt_deg: 15}\n"
SAVED = Plan.checked(
    {
        "mounting": {"height_m": 1.62, "tilt_deg": 15},
        "room": {"x_m": [-1, 1.5], "y_m": [0, 2.8]},
        "zones": [{"name": "bath"}],
    }
)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("mounting: {height_m: 1.27, tilt_deg: 0}\n")  # the installer's
    return path


def play(path, inventory):
    path.write_text(FILTERS["with_inventory"](path.read_text(), inventory))
    return load_config(path)


def test_what_the_set_up_page_saved_stays_until_the_inventory_changes_that_key(path):
    first = play(path, INVENTORY)
    assert (first.site, first.mounting.height_m) == ("012", 1.5)
    save_plan(path, SAVED, Plan.of(first))
    saved = path.read_text()
    play(path, INVENTORY)
    assert path.read_text() == saved
    assert Plan.of(play(path, INVENTORY.replace("900", "800"))).as_json() == SAVED.as_json()
    tilted = play(path, INVENTORY.replace("15}", "20}"))
    assert (tilted.mounting.height_m, tilted.mounting.tilt_deg, tilted.room) == (1.62, 20, SAVED.room)


def test_a_key_that_leaves_the_inventory_leaves_the_room_unless_the_page_has_changed_it(path):
    first = play(path, INVENTORY + "zones: [{name: bath}]\n")
    save_plan(path, SAVED, Plan.of(first))
    left = play(path, "site: a\n")
    assert (left.mounting.height_m, left.mounting.tilt_deg, left.zones) == (1.62, 0, ())
    assert "alerts" not in path.read_text()


def test_an_edit_by_hand_stays_as_it_is_spelt_unless_the_inventory_gives_that_key(path):
    play(path, INVENTORY + "mqtt: {username: secret}\n")
    edited = path.read_text().replace("900", "700\n  confirm_s: 7")
    path.write_text(edited + "zones: [{name: no}, {name: 010}, {name: 'null'}]\nroom: null\n")
    config = play(path, INVENTORY + "mqtt: {username: secret}\n")
    assert (config.alerts.no_movement_s, config.alerts.confirm_s) == (900, 7)
    assert [zone.name for zone in config.zones] == ["no", "010", "null"]
    assert path.read_text().count("secret") == 1


def test_a_config_that_0_2_0s_playbook_wrote_keeps_its_plan_and_follows_the_inventory(path):
    path.write_text(
        "# Written by rooms.yml: change the inventory.\nclips: {keep: true}\nzones: [{name: bath}]\n"
    )
    config = play(path, INVENTORY)
    assert (config.clips.keep, len(config.zones)) == (False, 1)


def test_a_config_that_cannot_be_read_is_not_overwritten(path):
    path.write_text("zones: [{name: bath}\n")
    with pytest.raises(ValueError, match="mend it"):
        play(path, INVENTORY)
