import onnx
import pytest

from radard.model.operators import tensorrt_problems

pytest.importorskip("torch")

import numpy as np
import torch

from radard.dsp import profiles
from radard.model import room_state as layout
from radard.model.bundle import load_bundle, open_room_state
from radard.sensor.placement import Placement
from radard.sim.scenes.truth import map_truth
from radard.training.room_state import fit, pool, streams, targets
from radard.training.room_state.export import TOLD_TURN_LOG_ODDS, Step, export_into, import_from
from radard.training.room_state.mounting import MountingNet
from radard.training.room_state.network import RoomStateNet
from tests.support.bundles import make_bundle
from tests.support.days import plain_day


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            pool, "training_day", lambda number, _: plain_day("fall:trip", number, floor_s=15, empty_s=10)
        )
        found = pool.Pool(tmp_path_factory.mktemp("pool"))
        found.add(0, None)
        found.add(1, None)
    return found


def test_the_pool_rolls_on_past_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "training_day", lambda *_: plain_day("brief", duration_s=3, empty_s=1))
    rolling = pool.Pool(tmp_path)
    rolling.add(0, None)
    monkeypatch.setattr(pool, "MOST_BYTES", 2.5 * rolling.read(0).profiles.nbytes)
    rolling.add(1, None)
    rolling.add(2, None)
    assert rolling.numbers() == [1, 2] and len(list(rolling.folder.iterdir())) == 4


def test_events_are_taught_only_after_they_happen():
    day = plain_day("fall:trip", floor_s=20)
    times_s, (descent,) = np.arange(0.1, day.visit.duration_s, 0.2), day.visit.descents
    wanted = targets.targets_of(map_truth(day.visit, day.site, times_s))
    for name, at_s in (
        ("went_down", descent.floor_s),
        ("rose", descent.standing_s),
        ("left", day.stays[0].leaves_s),
    ):
        true_s = times_s[wanted[:, layout.FLAGS.index(name)] == 1]
        assert (true_s[0], true_s[-1]) == pytest.approx((at_s, at_s + layout.EVENT_S), abs=0.3)
        if name != "went_down":
            doubtful_s = times_s[np.isnan(wanted[:, layout.FLAGS.index(name)])]
            assert doubtful_s[0] == pytest.approx(at_s - targets.NEAR_S, abs=0.4)
            assert doubtful_s[-1] < at_s + targets.FADING_S + 0.4


def test_without_angles_a_pet_may_pass_for_somebody_but_never_for_somebody_who_is_down():
    columns = [layout.FLAGS.index(name) for name in ("pet", "present", "moving", "down")]
    rows = np.zeros((3, targets.HEIGHT_ERROR + 1))
    rows[:, columns] = [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 0]]
    targets.without_angles(rows)
    np.testing.assert_array_equal(rows[:, columns], [[0, 0, 0, 0], [1, np.nan, np.nan, 0], [1, 1, 1, 0]])


def test_the_network_says_the_same_while_it_learns():
    torch.manual_seed(0)
    network, rows = RoomStateNet(), torch.rand(profiles.SHAPE[0], 8, 2, profiles.SHAPE[1]) * 0.5
    setting = torch.from_numpy(layout.setting_of(Placement(), 4.0, True)).expand(8, 2, -1)
    inputs = rows, setting, torch.rand(2, network.STATE_SIZE)
    torch.testing.assert_close(network.train()(*inputs), network.eval()(*inputs))


@pytest.mark.parametrize("turns", range(4))
def test_the_tilt_that_is_taught_makes_up_for_the_boards_phases(turns):
    site = plain_day("brief", placement=Placement(2.0, 30, turns, True, -0.1, -1.7)).site
    ahead = site.placement.directions(np.exp(1j * np.array([[-0.1], [-1.7]])))
    assert pool.as_it_reads(site).directions(np.exp(1j * np.array([[-0.1], [-1.7]])))[2] == pytest.approx(
        ahead[2], abs=0.01
    )


def test_training_lowers_the_loss_resumes_and_exports_what_it_learnt(days, tmp_path, monkeypatch):
    for module in (streams, fit):
        monkeypatch.setattr(module, "RUNS", 4)
    monkeypatch.setattr(fit, "WARM_UP_STEPS", 2)
    torch.manual_seed(0)
    source, day = streams.Streams(days.readers(range(2)), np.random.default_rng(0)), days.read(0)
    rows, setting = day.profiles / np.float32(pool.STEPS), layout.setting_of(day.declared, day.reach_m, True)

    @torch.no_grad()
    def outputs_of(network):
        settings = torch.from_numpy(setting).expand(len(rows), 1, -1)
        seen = torch.from_numpy(rows).transpose(0, 1)[:, :, None]
        return network(seen, settings, torch.zeros(1, network.STATE_SIZE))[0]

    def loss_of(network):
        return sum(
            targets.losses(
                outputs_of(network), torch.from_numpy(targets.targets_of(day.truth))[:, None]
            ).values()
        )

    trained = fit.fit(RoomStateNet(), source, 25, tmp_path / "checkpoint")
    assert loss_of(trained) < 0.7 * loss_of(RoomStateNet())
    assert loss_of(fit.fit(RoomStateNet(), source, 25, tmp_path / "checkpoint")) == loss_of(trained)

    walks = streams.Streams(days.readers(range(2)), np.random.default_rng(0), of_mountings=True)
    mounting = fit.fit(MountingNet(), walks, 3, tmp_path / "mounting")
    bundle = export_into(make_bundle(tmp_path / "bundle"), Step(trained, mounting), day, {})
    assert torch.equal(outputs_of(import_from(bundle).people), outputs_of(trained))
    network, outputs = (
        open_room_state(load_bundle(tmp_path / "bundle").verified()),
        outputs_of(trained)[-1, 0],
    )
    *_, last = (network.step(each, setting, False) for each in rows)
    outputs[layout.POSTURE] = outputs[layout.POSTURE].softmax(0)
    expected = layout.RoomState.of(outputs.numpy())
    assert np.hstack([*last[:10], last.place_m]) == pytest.approx(
        np.hstack([*expected[:10], expected.place_m]), abs=0.01
    )


@pytest.mark.parametrize("moving", [5.0, -5.0])
def test_the_graph_asks_the_mountings_network_only_while_somebody_moves(days, tmp_path, moving):
    torch.manual_seed(0)
    day, step = days.read(0), Step(RoomStateNet(), MountingNet())
    with torch.no_grad():
        for name, logit in {"present": 5.0, "down": -5.0, "moving": moving}.items():
            step.people.out.bias[layout.FLAGS.index(name)] = logit
    bundle = export_into(make_bundle(tmp_path), step, day, {})
    graph, network = bundle.room_state, open_room_state(bundle)
    rows, setting = day.profiles[60] / np.float32(pool.STEPS), layout.setting_of(day.declared, 5, True)
    state = network.step(rows, setting, False)
    seen = torch.from_numpy(rows)[:, None, None], torch.from_numpy(setting)[None, None]
    hung = step.mounting(*seen, torch.zeros(1, MountingNet.STATE_SIZE))[0][0, 0].detach() * (moving > 0)
    odds = hung[layout.TURN] + torch.tensor([TOLD_TURN_LOG_ODDS, 0, 0, 0])
    assert state.turn == pytest.approx(odds.softmax(0).numpy(), abs=1e-4)
    assert state.height_error_m == pytest.approx(float(hung[layout.HEIGHT_ERROR]), abs=1e-4)
    assert network.state[-MountingNet.STATE_SIZE :].any() == (moving > 0)
    always = [node.name for node in onnx.load_from_string(graph.onnx).graph.node]
    assert not any("mounting" in name for name in always) and tensorrt_problems(graph.onnx) == []


@pytest.mark.parametrize("turns", range(4))
def test_the_mountings_network_favours_no_turn(days, turns):
    """Told wrongly, or given the same echoes on a turned board, it names the same side as upward."""
    torch.manual_seed(0)
    network, rows = MountingNet(), torch.from_numpy(days.read(0).profiles[:120] / np.float32(pool.STEPS))

    def log_odds(rows, told):
        setting = torch.from_numpy(layout.setting_of(told, 5, True)).expand(len(rows), 1, -1)
        outputs, _ = network(rows.transpose(0, 1)[:, :, None], setting, torch.zeros(1, network.STATE_SIZE))
        return outputs[-1, 0, layout.TURN].detach().numpy()

    upright, turned = Placement(2, 30), Placement(2, 30, turns)
    expected = log_odds(rows, upright)
    assert np.ptp(expected) > 0.01
    assert log_odds(rows, turned) == pytest.approx(np.roll(expected, -turns), abs=1e-3)
    to_turned = torch.from_numpy(turned.room_from_board().T @ upright.room_from_board())[::2, ::2]
    sines = rows[:, profiles.RIGHT.start : profiles.UP.stop]
    sines[:] = (to_turned @ sines.reshape(len(rows), 2, -1)).reshape_as(sines)
    assert log_odds(rows, turned) == pytest.approx(expected, abs=1e-3)
