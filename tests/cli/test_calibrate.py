import json
import math
from dataclasses import replace

import pytest
from click.testing import CliRunner

from radard.cli import calibrate, replay
from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.library import open_pipeline
from radard.recordings.recording import open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.placement import Placement
from radard.setup.assess import assess
from radard.setup.fit import fit_placement
from radard.setup.rehearsal import routine_scene
from radard.setup.routine import follow_routine
from radard.setup.steps import routine_steps
from radard.setup.store import fitting_calibration, load_calibration
from radard.setup.survey import Survey
from radard.sim.echoes.render import render
from radard.sim.scenes.scene import make_scene
from tests.support.sites import LIGHT_PROFILE, plain_site

TRUTH = Placement(1.4, 20, quarter_turns=1, mirrored=True, right_phase_rad=-0.15, up_phase_rad=-1.6)
SITE = plain_site(TRUTH, fixtures=("towel",))


def write(folder, frames, profile=LIGHT_PROFILE):
    with RecordingWriter(folder, profile, board_id="board-1") as writer:
        for frame in frames:
            writer.write(frame)
    return folder


def configured(folder, lines=""):
    (folder / "config.yaml").write_text(f"state_dir: state\nmounting: {{height_m: 1.4}}\n{lines}")
    return ["--config", str(folder / "config.yaml")]


def run(command, *arguments):
    return CliRunner().invoke(command.command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def routine(tmp_path_factory):
    scene = routine_scene(0, 3, site=SITE)
    return write(tmp_path_factory.mktemp("routine") / "take", render(scene.visit, SITE))


@pytest.fixture(scope="module")
def calibrated(routine, tmp_path_factory):
    """Live, from a source that plays the routine."""
    folder = tmp_path_factory.mktemp("site")
    config = configured(folder, f"source: {{type: replay, path: {routine}, speed: 1e6}}")
    return folder, config, run(calibrate, *config, "--record", folder / "kept")


@pytest.fixture(scope="module")
def survey(routine):
    recording, steps = open_recording(routine), routine_steps()
    survey = Survey(steps, recording.profile)
    for moment in follow_routine(steps, recording.frames()):
        survey.add(moment)
    return survey


@pytest.fixture(scope="module")
def fit(survey):
    """With the reach that the echoes were made with, whatever a test then calls the profile."""
    return fit_placement(survey, Placement(1.4))


def test_the_routine_takes_five_minutes():
    assert sum(step.duration_s for step in routine_steps()) == 300


def test_it_prompts_finds_the_mounting_and_reports_each_place(calibrated):
    folder, _, result = calibrated
    assert "Lie down beside the toilet" in result.output
    assert "PASS  lying: middle" in result.output
    assert "a quarter turn, mirrored" in result.output
    calibration = load_calibration(folder / "state")
    assert result.exit_code == (0 if calibration.passed else 1)
    assert calibration.board_id == "board-1"
    assert calibration.placement.tilt_deg == pytest.approx(TRUTH.tilt_deg, abs=8)
    assert calibration.noise_counts == pytest.approx(SITE.noise_counts, rel=0.2)
    assert 3 < calibration.reach_m < 4
    assert calibration.movers and calibration.outside
    pipeline = open_pipeline(LIGHT_PROFILE)
    pipeline.use_calibration(calibration)
    assert pipeline.site_problems() == []
    assert (folder / "state/coverage.png").read_bytes().startswith(b"\x89PNG")
    assert open_recording(folder / "kept").duration_s == pytest.approx(300)


def replayed(folder, config):
    lines = run(replay, folder, *config, "--json").output.splitlines()
    return [(line["topic"].split("/")[-1], line["payload"]) for line in map(json.loads, lines)]


def test_with_it_a_fall_is_an_alarm_at_the_right_heights(calibrated, tmp_path):
    scene = make_scene("demo", 1, 5, site=SITE)
    messages = replayed(write(tmp_path / "fall", render(scene.visit, SITE)), calibrated[1])
    alarms = [payload for topic, payload in messages if topic == "alarm"]
    assert [alarm["type"] for alarm in alarms] == ["LYD", "GTU"]
    assert [alarm["evidence"]["height_m"] for alarm in alarms] == pytest.approx([0.2, 1.05], abs=0.2)


def test_with_it_neither_a_towel_nor_a_passer_by_is_somebody(calibrated, tmp_path, monkeypatch):
    monkeypatch.setattr("radard.setup.rehearsal.SEEN_BEYOND_DOOR", (0.9, 1.0))  # it stands wide open
    frames = render(routine_scene(1, 5, site=SITE).visit, SITE)
    folder = write(tmp_path / "outside", (next(frames) for _ in range(540)))
    with_it = replayed(folder, calibrated[1])
    assert [payload["present"] for topic, payload in with_it if topic == "presence"] == [False]
    assert any(payload["range_m"] for topic, payload in with_it if topic == "activity")  # both were seen


def test_a_simulated_routine_holds_for_simulated_recordings_and_for_no_board(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(calibrate, "_survey_recording", lambda *_: survey)
    frames = render(make_scene("empty", 0, 0, site=SITE, duration_s=1).visit, SITE)
    with RecordingWriter(tmp_path / "rehearsal", LIGHT_PROFILE, simulated=True) as writer:
        writer.write(next(frames))
    config = configured(tmp_path, "source: {type: spi}")
    run(calibrate, tmp_path / "rehearsal", *config)
    assert "is not used" not in run(replay, tmp_path / "rehearsal", *config).output
    with pytest.raises(InputError, match="it is of a simulated room"):
        fitting_calibration(load_config(tmp_path / "config.yaml"), None)


def test_a_zone_is_where_the_installer_lay(survey, monkeypatch):
    last_lie = survey.indices("lie")[-2]
    steps = [
        replace(s, kind="zone", place="bath") if i == last_lie else s for i, s in enumerate(survey.steps)
    ]
    monkeypatch.setattr(survey, "steps", steps)
    bath = assess(survey, Config(), None, Placement(1.4)).calibration.zones["bath"]
    # A zone is in measured places, and an echo comes from the nearest part of a body, not from its chest.
    centre_m = sum(bath.x_m) / 2, sum(bath.y_m) / 2
    assert math.dist(centre_m, (SITE.room.shower.x_m, SITE.room.shower.y_m)) < 0.6
    assert not bath.holds(0.3, 1.4)


@pytest.mark.parametrize(
    "radar, profile, passed",
    [({"profile": "study"}, "room", True), ({"profile": "study", "chirps_per_frame": 64}, None, False)],
)
def test_a_profile_that_falls_short_is_replaced_unless_it_was_tailored(
    survey, fit, monkeypatch, radar, profile, passed
):
    monkeypatch.setattr("radard.setup.assess.fit_placement", lambda *_: fit)
    monkeypatch.setattr(survey, "profile", replace(LIGHT_PROFILE, end_frequency_hz=62.9e9))
    calibration = assess(survey, Config(radar=radar), None, Placement(1.4)).calibration
    assert calibration.profile == profile
    assert {check.name: check.passed for check in calibration.checks}["reach"] == passed


def test_calibrating_again_under_the_replaced_profile_keeps_it(survey, fit, monkeypatch):
    monkeypatch.setattr("radard.setup.assess.fit_placement", lambda *_: fit)
    monkeypatch.setattr("radard.setup.assess._alarmed_steps", lambda *_: set())
    assert (
        assess(survey, Config(radar={"profile": "study"}), None, Placement(1.4)).calibration.profile == "room"
    )


def test_ghosts_by_way_of_the_ceiling_in_half_the_places_leave_the_way_up_found(survey, monkeypatch):
    seen, unlit = survey.leading, survey.indices("lie")[:2]
    overhead = [
        replace(each, range_m=each.range_m + 2.5, phases_rad=tuple(rad + 1.5 for rad in each.phases_rad))
        for each in seen(survey.indices("ahead")[0])
    ]
    monkeypatch.setattr(survey, "leading", lambda step: overhead if step in unlit else seen(step))
    fit = fit_placement(survey, Placement(1.4))
    assert fit.doubt is None
    assert (fit.placement.quarter_turns, fit.placement.mirrored) == (1, True)
    assert fit.placement.tilt_deg == pytest.approx(TRUTH.tilt_deg, abs=8)


def test_a_routine_that_was_not_followed_stores_nothing(survey, monkeypatch):
    swapped = {"walk": "lie", "lie": "walk"}
    monkeypatch.setattr(survey, "steps", [replace(s, kind=swapped.get(s.kind, s.kind)) for s in survey.steps])
    assessment = assess(survey, Config(), None, Placement(1.4))
    assert assessment.calibration is None
    assert [(check.name, check.passed) for check in assessment.checks] == [("mounting", False)]


@pytest.mark.parametrize("antennas, complaint", [((1, 2, 3), "end after 1 s"), ((1,), "all three antennas")])
def test_a_recording_that_cannot_serve_is_refused(tmp_path, antennas, complaint):
    site = replace(SITE, profile=replace(LIGHT_PROFILE, rx_antennas=antennas))
    frames = render(make_scene("empty", 0, 0, site=site, duration_s=1.2).visit, site)
    with pytest.raises(InputError, match=complaint):
        run(calibrate, write(tmp_path / "short", frames, site.profile), *configured(tmp_path))
    assert list((tmp_path / "state").iterdir()) == []


def test_a_newer_calibration_is_refused_before_the_routine_and_kept(routine, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/calibration.json").write_text('{"version": 3}')
    with pytest.raises(InputError, match="upgrade radard"):
        run(calibrate, routine, *configured(tmp_path))
    assert (tmp_path / "state/calibration.json").read_text() == '{"version": 3}'
