import pytest

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.decisions.places import Area
from radard.decisions.site_plan import zone_areas
from tests.support.sites import calibration_with
from tests.support.watched import Watched


def zone(kind, **more):
    return {"zones": [{"name": "here", "kind": kind, "x_m": [-0.6, 0.5], "y_m": [1.2, 2.5], **more}]}


def test_lying_in_a_bath_alarms_only_when_its_time_is_up_and_each_bath_has_its_own():
    room = Watched(**zone("bath", lying_s=100)).walks().falls(70).rises().falls(110)
    assert room.types == ["LYD"] and room.delay_s() == pytest.approx(100, abs=1)
    assert room.rises().types == ["LYD", "GTU"]


def test_a_fall_out_of_a_bath_alarms_at_once_and_crawling_back_is_no_getting_up():
    room = Watched(**zone("bath")).walks().falls(40).sees(5, "flat", "down", at_m=(1.1, 2.0))
    assert room.types == room.sees(20, "low", "down", "moving").types == ["LYD"]


@pytest.mark.parametrize("kind, expected", [("bed", []), ("bath", ["NO_MOVEMENT", "LONG_STAY"])])
def test_only_a_bed_excuses_keeping_still(kind, expected):
    room = Watched(alerts={"no_movement_s": 40, "long_stay_s": 80}, **zone(kind))
    assert room.walks().sees(200, "low", height_m=0.55).types == expected


def test_a_bed_too_has_its_longest_time():
    room = Watched(**zone("bed", lying_s=100)).walks().sees(110, "seated", height_m=0.7)
    assert room.types == ["LYD"] and room.walks().types == ["LYD", "GTU"]


@pytest.mark.parametrize("kind", ["bed", "ignore"])
def test_a_faint_to_the_floor_alarms_in_a_bed_or_an_ignored_zone(kind):
    assert Watched(**zone(kind)).walks(at_m=(1, 1)).falls(8).types == ["LYD"]


def test_nobody_is_first_seen_in_an_ignored_zone():
    room = Watched(**zone("ignore")).sees(200, "flat", "down")
    assert room.types == [] and not room.watch.present


def test_a_zone_is_placed_by_the_config_or_by_calibration():
    config = Config(
        zones=[{"name": "typed", "x_m": [1, 0], "y_m": [1, 2]}, {"name": "found"}, {"name": "none"}]
    )
    found = dict.fromkeys(("typed", "found"), Area((2, 3), (2, 3)))
    areas = zone_areas(config, calibration_with(zones=found))
    assert areas == {"typed": Area((0, 1), (1, 2)), "found": found["found"]}


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("zones: [{name: a, x_m: [0, 1]}]", "both x_m and y_m"),
        ("zones: [{name: a, x_m: [0, 40], y_m: [0, 1]}]", "at most 3 apart"),
        ("zones: [{name: a}, {name: a}]", "one name to two"),
        ("zones: [{name: a, kind: ignore}]", "needs x_m and y_m"),
        ("room: {x_m: [-120, 130], y_m: [0, 280]}", "in metres"),
        ("room: {x_m: [1, 3], y_m: [0, 2.8]}", "measured from the sensor"),
        ("alerts: {confirm_s: 121}", "120"),
    ],
)
def test_a_bad_place_is_refused_with_its_cause(tmp_path, line, complaint):
    (tmp_path / "config.yaml").write_text(line)
    with pytest.raises(InputError, match=complaint):
        load_config(tmp_path / "config.yaml")
