import pytest

from tests.support.bodies import DOOR, HUNG, MIDDLE, SEATED_M, Body, Watched
from tests.support.sites import calibration_with

SOON = {"no_movement_s": 40}


def stirring(level_db, place, height_m, after_s=0, seconds=120):
    return Body(level_db, breaths_hz=0).away(after_s).at(*place, height_m).stay(seconds)


def test_presence_begins_within_two_seconds_and_ends_within_thirty(seed):
    body = Body().enter().stay(20).leave()
    _, (begins_s, _), (ends_s, _) = Watched(body, seed=seed).until(body.now_s + 40).presence
    assert begins_s - 10 < 2 and 0 < ends_s - body.now_s < 30


@pytest.mark.parametrize("breathes_s", [15, 200])
def test_stillness_is_not_absence_even_when_breathing_stops(seed, breathes_s):
    body = Body().enter().move(1.5, height_m=SEATED_M).stay(breathes_s + 15)
    room = Watched(body, seed=seed, alerts={"no_movement_s": 100}).until(80).restart().until(200)
    assert room.types == ["NO_MOVEMENT"] and len(room.presence) == 2


def test_somebody_who_was_there_from_the_start_is_found_by_their_breath(seed):
    assert Watched(Body().at(*MIDDLE, SEATED_M).stay(60), seed=seed).until().presence[1:] == [
        (pytest.approx(20, abs=2), True)
    ]


@pytest.mark.parametrize("gap_s", [5, 9])
def test_leaving_during_a_gap_in_the_frames_is_leaving(seed, gap_s):
    body = Body().enter().move(1.5, height_m=SEATED_M).stay(30)
    seated_s = body.now_s
    room = Watched(body.move(1, height_m=1.1).leave(), seed=seed, alerts={"no_movement_s": 60})
    room.until(seated_s).until(seated_s + gap_s, frames=False).until(seated_s + 90)
    assert room.types == [] and not room.presence[-1][1]


@pytest.mark.parametrize(
    "fixture",
    [
        pytest.param(stirring(-13, (0.6, 2.5), 0.25, after_s=15), id="a flush"),
        pytest.param(stirring(0, (0.7, 2.4), 0.45, after_s=14), id="a washer"),
        pytest.param(stirring(-5, (0.6, 2.6), 1.0), id="a curtain"),
    ],
)
def test_what_stirs_by_the_door_is_not_the_person_who_left(seed, fixture):
    room = Watched(Body().enter().leave(), fixture, seed=seed, alerts=SOON).until()
    assert room.types == [] and [present for _, present in room.presence] == [False, True, False]


@pytest.mark.parametrize("is_calibrated", [False, True])
def test_a_fixture_hides_no_stronger_person_at_its_range(seed, is_calibrated):
    mover = {"x_m": 0.0, "y_m": 2.1, "height_m": 0.3, "level_db": 22}
    calibration = calibration_with(placement=HUNG, movers=[mover], floor_m=[(-1, 0.4), (1, 0.4), (1, 3)])
    bodies = stirring(-12, (0.0, 2.1), 0.3), Body().enter(after_s=40).fall().stay(15)
    room = Watched(*bodies, seed=seed, calibration=calibration if is_calibrated else None).until()
    assert room.types == ["LYD"] and room.first("LYD")[1]["confirmed"]


def test_the_clutter_map_never_learns_a_breath(seed):
    room = Watched(Body().enter().move(1.5, height_m=SEATED_M).stay(300), seed=seed).until()
    assert room.watch.people.clutter.level.max() < 10 and room.watch.people.inside[0].life > 0.9


def neighbour(level_db):
    body = Body(level_db).away(10).at(1.0, 3.7, 1.1).walk((-0.5, 3.6))
    return body.move(3, height_m=0.5).stay(80)


def test_people_beyond_the_room_are_not_present(seed):
    room = Watched(neighbour(0), seed=seed, room={"x_m": [-1.2, 1.2], "y_m": [0, 3]}).until()
    assert (room.types, room.presence) == ([], [(0, False)])


def test_no_outline_drops_a_track_that_began_inside_it(seed):
    body = Body().away(10).at(0, 1.2, 1.1).walk((0.3, 3.2)).fall().stay(10)
    assert Watched(body, seed=seed, room={"x_m": [-1, 1], "y_m": [0, 2]}).until().types == ["LYD"]


def test_without_a_room_it_learns_where_people_come_and_go(seed):
    resident = Body().enter()
    for _ in range(4):
        resident.walk((-0.9, 2.6)).walk((-0.7, 1.0)).walk((0.8, 1.1)).walk(DOOR)
    behind_the_wall = Body(-8).away(resident.leave().now_s + 20)
    behind_the_wall.steps += neighbour(-8).steps
    room = Watched(resident, behind_the_wall, seed=seed).until()
    assert room.types == [] and len(room.presence) == 3
    assert room.watch.outline.y_m[1] == pytest.approx(3.0, abs=0.25)
