import pytest

from tests.support.bodies import DOOR, MIDDLE, SEATED_M, Body, Watched


def fallen(**how):
    """A body that has just gone down, and when."""
    body = Body().enter().fall(**how)
    return body, body.now_s


@pytest.mark.parametrize("label", [None, "WALK", "EMPTY"])
def test_flat_on_the_floor_alarms_within_seconds_whatever_the_classifier_says(seed, label):
    body, floor_s = fallen()
    standing_s = body.stay(20).rise().now_s
    room = Watched(body.stay(12), seed=seed).until(label=label)
    assert room.types == ["LYD", "GTU"]
    assert room.first("LYD")[0] - floor_s < (10 if label else 5)
    assert 0 < room.first("GTU")[0] - standing_s < 10


def test_the_evidence_has_the_place_and_the_way_down(seed):
    body, _ = fallen()
    _, evidence = Watched(body.stay(10), seed=seed).until().first("LYD")
    assert [evidence[key] for key in ("x_m", "y_m", "height_m")] == pytest.approx(body.steps[-1], abs=0.12)
    assert (evidence["witness"], evidence["confirmed"], evidence["descent_seen"]) == ("track", True, True)
    times_s, heights_m = zip(*evidence["trace"])
    assert len(times_s) >= 20 and times_s[-1] == 0 and list(times_s) == sorted(times_s)
    assert heights_m[0] > 0.9 > 0.3 > heights_m[-1]


@pytest.mark.parametrize(
    "height_m, held_s, alarms", [(0.54, 30, False), (0.54, 45, True), (SEATED_M, 300, False)]
)
def test_doubt_costs_time(seed, height_m, held_s, alarms):
    body, _ = fallen(height_m=height_m, seconds=2)
    assert ("LYD" in Watched(body.stay(held_s), seed=seed).until().types) == alarms


@pytest.mark.parametrize("label, least_s, most_s", [("FLOOR", 0, 15), ("OTHER", 30, 45)])
def test_as_low_as_all_fours_the_classifier_says_how_long_to_wait(seed, label, least_s, most_s):
    body, floor_s = fallen(height_m=0.42, seconds=2)
    room = Watched(body.stay(50), seed=seed).until(floor_s - 2, label="WALK").until(floor_s, label="LYD")
    assert least_s < room.until(label=label).first("LYD")[0] - floor_s < most_s


def test_a_fall_from_a_wheelchair(seed):
    """In a first visit, when so low a walker may also mean that the board reads low."""
    body = Body().enter(height_m=0.78).fall().stay(15)
    assert Watched(body, seed=seed).until().types == ["LYD"]


@pytest.mark.parametrize("confirm_s", [20, 120])
def test_confirm_s_is_the_least_time_down(confirm_s):
    body, floor_s = fallen()
    room = Watched(body.stay(130), alerts={"confirm_s": confirm_s}).until()
    assert room.first("LYD")[0] - floor_s == pytest.approx(confirm_s, abs=1)


@pytest.mark.parametrize("frames", [True, False])
def test_a_descent_and_then_silence_is_an_unconfirmed_alarm_that_never_ends(seed, frames):
    body, floor_s = fallen()
    room = Watched(body.stay(1), seed=seed).until().until(floor_s + 200, frames=frames)
    at_s, evidence = room.first("LYD")
    assert room.types == ["LYD"] and at_s - floor_s < 15 and not evidence["confirmed"]
    assert room.presence[-1][1]


@pytest.mark.parametrize("after_s", [0, 60])
def test_breathing_on_the_floor_alarms_within_a_minute_whatever_came_before(seed, after_s):
    body = Body(level_db=2).away(after_s).at(*MIDDLE, 0.2).stay(65)
    at_s, evidence = Watched(body, seed=seed).until().first("LYD")
    assert at_s - after_s < 60 and not evidence["descent_seen"]


def test_somebody_who_crawls_in_alarms_within_a_minute(seed):
    body = Body().away(20).at(*DOOR, 0.4).walk(MIDDLE, 0.2).move(1, height_m=0.2).stay(60)
    assert Watched(body, seed=seed).until().first("LYD")[0] < 80


def test_sitting_up_and_kneeling_are_not_getting_up(seed):
    body, _ = fallen()
    body.stay(10).move(2, height_m=0.5).stay(30).move(2, height_m=0.78).stay(12).move(2, height_m=0.2).stay(
        10
    )
    assert Watched(body, seed=seed).until().types == ["LYD"]


def test_a_fall_beside_a_carer_alarms_and_the_carers_rising_is_no_gtu(seed):
    resident = Body().enter((-0.6, 0.9)).stay(6).fall().stay(50)
    carer = Body().enter((0.3, 2.5), after_s=14).stay(15).move(2, height_m=0.7).stay(6).rise().stay(8).leave()
    assert Watched(resident, carer, seed=seed).until().types == ["LYD"]


def test_a_slump_straight_after_getting_up_is_a_second_fall(seed):
    body, _ = fallen()
    body.stay(10).rise().stay(5).move(3, height_m=0.45).stay(45)
    assert Watched(body, seed=seed).until().types == ["LYD", "GTU", "LYD"]


@pytest.mark.parametrize("into_s", [2, 20, 30, 40])
def test_a_restart_during_a_slump_loses_neither_the_alarm_nor_its_time(seed, into_s):
    body, floor_s = fallen(height_m=0.52, seconds=2)
    room = Watched(body.stay(60), seed=seed).until(floor_s + into_s).restart().until()
    assert room.types == ["LYD"] and room.first("LYD")[0] - floor_s < 45


@pytest.mark.parametrize("killed_s", [12, 15.5, 16.2, 17, 22, 33, 37])
def test_a_restart_at_any_moment_leaves_one_down_and_one_up(killed_s):
    body, _ = fallen()
    room = Watched(body.stay(15).rise().stay(12)).until(killed_s).restart().until()
    assert room.types == ["LYD", "GTU"]


@pytest.mark.parametrize("gap_s", [5, 9, 30])
def test_a_fall_during_a_gap_in_the_frames_is_a_descent(seed, gap_s):
    body, floor_s = fallen()
    room = (
        Watched(body.stay(50), seed=seed).until(floor_s - 2).until(floor_s - 2 + gap_s, frames=False).until()
    )
    at_s, evidence = room.first("LYD")
    assert at_s - floor_s - gap_s < 10 and evidence["descent_seen"]


def test_somebody_who_still_lies_there_alarms_again_a_minute_after_resolve(seed):
    body, floor_s = fallen()
    room = (
        Watched(body.stay(100), seed=seed).until(floor_s + 10).resolve().until(floor_s + 30).restart().until()
    )
    assert [at_s - floor_s for at_s, _ in room.alarms][1:] == pytest.approx([70], abs=1)


def test_a_new_descent_after_resolve_does_not_wait(seed):
    body, floor_s = fallen()
    again_s = body.stay(12).rise().stay(3).fall().now_s
    room = Watched(body.stay(10), seed=seed).until(floor_s + 10).resolve().until()
    assert room.types == ["LYD", "LYD"] and room.alarms[1][0] - again_s < 6


def test_after_resolve_a_room_in_which_nothing_breathes_is_empty(seed):
    body, floor_s = fallen()
    room = Watched(body.stay(10), seed=seed, alerts={"no_movement_s": 60, "long_stay_s": 90})
    room.until(floor_s + 20).resolve().until(200)
    assert room.types == ["LYD"] and not room.presence[-1][1]


def test_while_one_body_is_down_another_who_falls_out_of_sight_alarms_too(seed):
    first = Body().enter((-0.9, 3.0)).fall().stay(60)
    second = Body().enter((0.5, 1.0), after_s=35).fall().stay(1)
    assert Watched(first, second, seed=seed).until().types == ["LYD", "LYD"]


@pytest.mark.parametrize("level_db, height_m", [(-14, 0.2), (-7, 0.45)])
@pytest.mark.parametrize("after_s", [10, 21, 40])
def test_a_pet_that_comes_in_and_sleeps_is_no_fall(seed, level_db, height_m, after_s):
    visitor = Body().enter().leave()
    pet = (
        Body(level_db, 0.4)
        .away(after_s)
        .at(*DOOR, height_m)
        .walk((0.5, 1.0), 0.8)
        .move(1, height_m=0.12)
        .stay(90)
    )
    room = Watched(visitor, pet, seed=seed).until()
    assert room.types == [] and not room.presence[-1][1]


@pytest.mark.parametrize("label, alarms", [(None, True), ("REST", True), ("OTHER", True), ("EMPTY", False)])
def test_a_faint_body_after_a_broken_descent_is_dropped_only_if_the_room_looks_empty(seed, label, alarms):
    upright = Body().enter().move(0.6, height_m=0.9)
    low = Body(-7).away(upright.now_s + 2).at(*MIDDLE, 0.3).move(0.6, height_m=0.15).stay(45)
    assert ("LYD" in Watched(upright, low, seed=seed).until(label=label).types) == alarms


def test_without_heights_the_classifier_alarms_and_says_so(seed):
    body, floor_s = fallen()
    room = Watched(body.stay(40), seed=seed, has_angles=False).until(floor_s - 1, label="WALK")
    room.until(floor_s + 2, label="LYD").until(floor_s + 20, label="FLOOR")
    at_s, evidence = room.first("LYD")
    assert at_s - floor_s < 10 and (evidence["witness"], evidence["degraded"]) == ("classifier", True)
    assert room.until(floor_s + 24, label="GTU").until(floor_s + 30, label="OTHER").types == ["LYD", "GTU"]


def test_the_classifier_raises_nothing_of_a_body_that_is_seen_to_crouch_or_of_an_empty_room(seed):
    body, floor_s = fallen(height_m=0.7)
    for bodies in ([body.stay(30)], []):
        room = Watched(*bodies, seed=seed).until(floor_s - 1, label="WALK")
        assert room.until(floor_s + 2, label="LYD").until(floor_s + 25, label="FLOOR").types == []
