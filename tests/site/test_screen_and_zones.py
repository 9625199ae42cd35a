import numpy as np
import pytest

from radard.alerts.falls import Down, FallWatch
from radard.config import Config, load_config
from radard.config.zones import ZoneConfig
from radard.dsp.placement import Placement
from radard.errors import InputError
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.sim.render import render
from radard.sim.scenes import make_scene
from radard.site.calibration import Area, Ignored
from radard.site.screen import Screen
from radard.site.zones import Zones
from tests.support.sites import LIGHT_PROFILE, calibration_with, plain_site, track_at

DOOR = [Ignored(x_m=0.8, y_m=2.0, height_m=height_m, level_db=40) for height_m in (0.2, 0.5, 0.8, 1.1)]
CORRIDOR = [Ignored(x_m=0.8, y_m=3.0, height_m=1.1, level_db=30)]
BATH = ZoneConfig(name="bath", x_m=(-1, -0.3), y_m=(1, 2.5), lying_s=60)


def spell(start_s, end_s, *where, **options):
    return [track_at(t_s, *where, **options) for t_s in np.arange(start_s, end_s, 0.2).tolist()]


def goes_down(x_m, y_m, lying_s=20, start_s=0.0, level_db=35.0):
    """Walks up from the middle of the room, stands, and lies there."""
    walk = [track_at(start_s + i / 5, x_m * i / 10, y_m, 1.1, level_db, moving=True) for i in range(10)]
    standing = spell(start_s + 2, start_s + 5, x_m, y_m, 1.1, level_db)
    return [*walk, *standing, *spell(start_s + 5, start_s + 5 + lying_s, x_m, y_m, 0.2, level_db)]


def alarm_times_s(tracks, sift):
    watch, times_s = FallWatch(), []
    for track in tracks:
        events = watch.on_track(sift(track, track.t_s, watch.down), track.t_s) + watch.on_tick(track.t_s)
        times_s += [track.t_s for event in events if isinstance(event, Down)]
    return times_s


@pytest.fixture
def screen():
    return Screen(calibration_with(movers=DOOR, outside=CORRIDOR))


def test_a_fixed_mover_and_a_passer_by_are_taken_out(screen):
    assert screen(track_at(0, 0.8, 2.0, 1.0, moving=True), 0, False).body is None
    assert screen(track_at(1, 0.3, 3.1, 1.2, 50, moving=True), 1, False).body is None
    assert screen(track_at(40, 0.8, 2.0, 0.2), 40, False).body is None


@pytest.mark.parametrize(
    "where",
    [(0.8, 2.0, 1.0, 50), (0.2, 2.0, 1.0, 20), (0.8, 2.4, 1.5, 30), (-2.0, 1.0, 1.1, 30)],
    ids=["stronger", "beside it", "in the doorway", "a corner that the walk missed"],
)
def test_anything_else_is_kept(screen, where):
    track = track_at(0, *where, moving=True)
    assert screen(track, 0, False) == track


def test_a_faint_descent_right_at_a_fixed_mover_alarms_as_soon_as_without_the_screen(screen):
    tracks = [*spell(0, 40, 0.8, 2.0, 1.0, moving=True), *goes_down(0.8, 2.0, 90, start_s=40, level_db=25)]
    (screened_s,), (unscreened_s,) = (alarm_times_s(tracks, sift) for sift in (screen, lambda t, *_: t))
    assert screened_s <= unscreened_s + 1
    assert screen(tracks[-1], tracks[-1].t_s, True) == tracks[-1]


def test_lying_in_a_bath_alarms_only_when_its_time_is_up():
    (alarm_s,) = alarm_times_s(goes_down(-0.6, 1.5, lying_s=90), Zones([BATH], {}))
    assert 65 < alarm_s < 65 + 15


def test_a_fall_beside_the_bath_or_out_of_it_alarms_at_once():
    assert alarm_times_s(goes_down(0.0, 1.5), Zones([BATH], {}))[0] < 5 + 15
    rolls_out = [*goes_down(-0.6, 1.5, lying_s=25), *spell(30, 50, 0.0, 1.5, 0.2)]
    assert 30 < alarm_times_s(rolls_out, Zones([BATH], {}))[0] < 30 + 15


def test_a_second_bath_gets_its_full_time():
    tracks = [*goes_down(-0.6, 1.5, 50), *spell(55, 65, 0, 1.5, 1.1), *goes_down(-0.6, 1.5, 50, start_s=65)]
    assert alarm_times_s(tracks, Zones([BATH], {})) == []


def test_crawling_into_a_zone_is_no_getting_up():
    track = track_at(0, -0.6, 1.5, 0.2)
    assert Zones([BATH], {})(track, 0, somebody_down=True) == track


def test_a_zone_is_placed_by_the_config_or_by_calibration():
    zones = Zones(
        [BATH, ZoneConfig(name="bed"), ZoneConfig(name="cot")], {"bed": Area(x_m=(0, 1), y_m=(0, 1))}
    )
    assert zones.unplaced == ["cot"]
    assert zones(track_at(0, 0.5, 0.5, 0.3), 0, False).height_m == 0.8


@pytest.mark.parametrize("kind, expected", [("bath", {"NO_MOVEMENT"}), ("bed", set())])
def test_through_the_pipeline_only_a_bed_excuses_keeping_still(kind, expected):
    site = plain_site(Placement())
    scene = make_scene("demo", 0, 3, site=site)
    zone = {"name": "here", "kind": kind, "x_m": (-1.3, 1.3), "y_m": (0.5, 3.2)}
    config = Config(zones=[zone], alerts={"no_movement_s": 7})
    pipeline = Pipeline(config, LIGHT_PROFILE, Classifier(load_bundle()))
    messages = [m for frame in render(scene.visit, site) for m in pipeline.on_frame(frame, frame.t_s)]
    assert {message.payload["type"] for message in messages if message.topic == "alarm"} == expected


@pytest.mark.parametrize(
    "zones, complaint",
    [
        ("[{name: bath, x_m: [0, 1]}]", "needs both x_m and y_m"),
        ("[{name: bath, x_m: [0, 70], y_m: [1, 2]}]", "at most 3 apart"),
        ("[{name: bath}, {name: bath}]", "one name to two zones"),
        ("[{name: my bath}]", "name: must be 1 to 32"),
        ("[{name: bath, kind: tub}]", "'bath' or 'bed'"),
    ],
)
def test_a_bad_zone_is_refused_with_its_cause(tmp_path, zones, complaint):
    (tmp_path / "config.yaml").write_text(f"zones: {zones}\n")
    with pytest.raises(InputError, match=complaint):
        load_config(tmp_path / "config.yaml")


def test_a_zone_s_edges_may_come_in_either_order():
    assert ZoneConfig(name="bath", x_m=(1, -1), y_m=(1, 2)).x_m == (-1, 1)
