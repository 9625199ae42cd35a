import pytest

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.decisions.site_plan import zone_areas
from radard.decisions.places import Area
from tests.support.bodies import MIDDLE, Body, Watched
from tests.support.sites import calibration_with


def zone(kind, **more):
    return {"zones": [{"name": "here", "kind": kind, "x_m": [-0.6, 0.5], "y_m": [1.2, 2.5], **more}]}


def test_lying_in_a_bath_alarms_only_when_its_time_is_up_and_each_bath_has_its_own(seed):
    body = Body().enter().fall().stay(70).rise().stay(10).move(2, height_m=0.2)
    lies_s = body.now_s
    room = Watched(body.stay(110), seed=seed, **zone("bath", lying_s=100)).until()
    assert room.types == ["LYD"] and room.first("LYD")[0] - lies_s == pytest.approx(100, abs=4)


def test_a_fall_out_of_a_bath_alarms_at_once_and_crawling_back_is_no_getting_up(seed):
    body = Body().enter().fall(0.35).stay(40).move(1.5, (1.1, 2.0), 0.18)
    floor_s = body.now_s
    room = Watched(body.stay(15).walk(MIDDLE, 0.2).stay(20), seed=seed, **zone("bath")).until()
    assert room.types == ["LYD"] and room.first("LYD")[0] - floor_s < 10


@pytest.mark.parametrize("kind, expected", [("bed", []), ("bath", ["NO_MOVEMENT", "LONG_STAY"])])
def test_only_a_bed_excuses_keeping_still(seed, kind, expected):
    body, alerts = Body().enter().fall(0.5, 3).stay(100), {"no_movement_s": 40, "long_stay_s": 80}
    assert Watched(body, seed=seed, alerts=alerts, **zone(kind)).until().types == expected


@pytest.mark.parametrize("kind", ["bed", "ignore"])
def test_a_faint_to_the_floor_alarms_in_a_bed_or_an_ignored_zone(seed, kind):
    assert Watched(Body().enter().fall().stay(8), seed=seed, **zone(kind)).until().types == ["LYD"]


def test_no_track_begins_in_an_ignored_zone(seed):
    room = Watched(Body().at(*MIDDLE, 0.2).stay(70), seed=seed, **zone("ignore")).until()
    assert (room.types, room.presence) == ([], [(0, False)])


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
