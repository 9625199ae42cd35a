"""A first visit, before walkers have shown which way up the board hangs."""

import pytest

from tests.support.bodies import DOOR, SEATED_M, UPRIGHT_M, Body, Watched, hung


def first_fall():
    """After three steps, which are too few to tell the turn by."""
    body = Body().away(10).at(0.0, 2.4, UPRIGHT_M).walk((0.0, 1.4)).fall()
    return body, body.now_s


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_first_fall_alarms_in_time_under_any_turn(seed, turns):
    body, floor_s = first_fall()
    room = Watched(body.stay(30), seed=seed, truly=hung(quarter_turns=turns)).until()
    alarm_s, evidence = room.first("LYD")
    assert floor_s < alarm_s < floor_s + 10 and evidence["descent_seen"]
    assert room.types == ["LYD"]


@pytest.mark.parametrize("restarts", [False, True])
def test_the_body_is_followed_until_it_is_up_and_then_the_walkers_decide_again(seed, restarts):
    body, _ = first_fall()
    room = Watched(body.stay(20), seed=seed, truly=hung(quarter_turns=2)).until()
    assert room.watch.placement.quarter_turns == 2
    (room.restart() if restarts else room).until(body.stay(15).now_s)
    assert room.types == ["LYD"]
    room.until(body.rise().stay(8).now_s)
    assert room.types == ["LYD", "GTU"] and room.watch.people.learning.suspected is None


@pytest.mark.parametrize("side", [-1, 1])
def test_on_an_upright_board_sitting_down_at_the_side_is_no_fall(seed, side):
    body = Body().away(10).at(*DOOR, UPRIGHT_M).walk((-0.3 * side, 1.2)).walk((1.1 * side, 1.8))
    room = Watched(body.move(2, height_m=SEATED_M).stay(90), seed=seed).until()
    assert room.types == [] and room.watch.placement.quarter_turns == 0
