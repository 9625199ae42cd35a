"""From a survey to a calibration, with a verdict on each step."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace
from datetime import date
from typing import Sequence

import numpy as np
from scipy.ndimage import median_filter

from radard.config import Config
from radard.decisions.calibration import WALL_BEYOND_M, Calibration, Check, Ignored
from radard.decisions.falls import Falls
from radard.decisions.places import Area
from radard.decisions.site_plan import open_watch, places_of
from radard.decisions.watch import RoomWatch
from radard.dsp import grid
from radard.dsp.profiles import as_for
from radard.model.opening import choose_bundle
from radard.sensor.placement import Placement
from radard.sensor.profile import PROFILES
from radard.setup.coverage import Coverage
from radard.setup.detections import Detection, locate
from radard.setup.fit import fit_placement
from radard.setup.floor import Floor, outline_of
from radard.setup.steps import PLACES
from radard.setup.store import may_replace_profile
from radard.setup.survey import Survey

CLEAR_DB = 20.0
IGNORED_GRID_M = 0.2
MOST_IGNORED = 200
LEAST_SEEN_SHARE = 0.4
HIGHEST_LYING_M = 0.5
FIXED_MOVER_M_S = 0.3  # what is as fast and as strong as the walker, for seconds, is somebody
ZONE_RADIUS_M = 0.45  # about the chest; more would excuse a fall beside the bath


@dataclass(frozen=True)
class Assessment:
    checks: list[Check]
    calibration: Calibration | None = None  # None where the mounting could not be found
    coverage: Coverage | None = None


def assess(survey: Survey, config: Config, board_id: str | None, typed: Placement) -> Assessment:
    """`typed` is where the search starts."""
    survey.require_whole()
    fit = fit_placement(survey, typed)
    if fit.doubt:
        return Assessment([Check(name="mounting", passed=False, detail=fit.doubt)])
    seen = _Seen(survey, fit.placement)
    walking = [each for each in seen.during("walk") if each.is_moving]
    floor_m = outline_of(seen.trodden_m())
    reach_m = max(math.hypot(math.hypot(*at_m) + WALL_BEYOND_M, fit.placement.height_m) for at_m in floor_m)
    # The survey may have been made under an earlier calibration's profile, which must then stay.
    shortest_reach_m = min(survey.profile.reach_m, config.radar.to_profile().reach_m)
    changes_profile = shortest_reach_m < reach_m and may_replace_profile(config)
    movers, empty_check = _fixed_movers(seen, walking)
    outside = [
        e for e in seen.during("outside") if Floor(floor_m).beyond_m(np.array(e.at_m[:2])) > WALL_BEYOND_M
    ]
    zones = {survey.steps[step].place: seen.typical(step) for step in survey.indices("zone")}
    calibration = Calibration(
        date=date.today().isoformat(),
        board_id=board_id,
        declared=config.mounting.to_placement(),
        placement=fit.placement,
        profile="room" if changes_profile else None,
        noise_counts=round(survey.noise_counts, 2),
        reach_m=round(reach_m, 2),
        floor_m=floor_m,
        movers=_thinned(movers),
        outside=_thinned(outside),
        zones={name: _area_about(body) for name, body in zones.items() if body},
        scenery=survey.scenery.picture,
        checks=[],
    )
    bundle = choose_bundle(config.model, config.state_dir).bundle
    watch = open_watch(Config(), bundle, fit.placement, survey.profile)
    watch.view.use_site(calibration, places_of(config, calibration))
    alarmed = _alarmed_steps(survey, watch, fit.placement)
    checks = [
        _mounting_check(fit.knows_sides),
        _reach_check(reach_m, (PROFILES["room"] if changes_profile else survey.profile).reach_m),
        empty_check,
        _sitting_check(seen, alarmed),
        *(_lying_check(seen, step, alarmed) for step in survey.indices("lie")),
        *(_zone_check(seen, step) for step in survey.indices("zone")),
    ]
    lying = [body for step in survey.indices("lie") if (body := seen.typical(step, HIGHEST_LYING_M))]
    coverage = Coverage(fit.placement, floor_m, walking, lying)
    return Assessment(
        checks, calibration.model_copy(update={"checks": checks, "network_id": watch.network.id}), coverage
    )


class _Seen:
    """The leading echo of each map, in its place."""

    def __init__(self, survey: Survey, placement: Placement) -> None:
        self.survey = survey
        self.by_step = [survey.leading(step) for step in range(len(survey.steps))]
        for detections in filter(None, self.by_step):
            locate(detections, placement, survey.profile.reach_m)

    def during(self, kind: str) -> list[Detection]:
        return [each for step in self.survey.indices(kind) for each in self.by_step[step]]

    def typical(self, step: int, below_m: float = math.inf) -> Detection | None:
        """None unless somebody was seen for much of the step."""
        seen = [each for each in self.by_step[step] if each.at_m[2] < below_m]
        return _median(seen) if len(seen) > LEAST_SEEN_SHARE * len(self.survey.profiles[step]) else None

    def verdict(self, step: int, passed: bool, detail: str, body: Detection | None) -> Check:
        at_m = (round(body.at_m[0], 2), round(body.at_m[1], 2)) if body else None
        return Check(name=self.survey.steps[step].check_name, passed=passed, detail=detail, at_m=at_m)

    def trodden_m(self) -> np.ndarray:
        """(n, xy) of the installer, from the walk on. The median of a second leaves out passing ghosts."""
        seen = [each for step in self.by_step[self.survey.indices("walk")[0] :] for each in step]
        places_m = [each.at_m[:2] for each in seen if each.level_db >= CLEAR_DB]
        return median_filter(np.array(places_m).reshape(-1, 2), (7, 1))


def _median(seen: Sequence[Detection]) -> Detection:
    x_m, y_m, z_m, range_m, level_db = np.median(
        [(*e.at_m, e.range_m, e.level_db) for e in seen], axis=0
    ).tolist()
    return replace(seen[0], at_m=(x_m, y_m, z_m), range_m=range_m, level_db=level_db)


def _alarmed_steps(survey: Survey, watch: RoomWatch, placement: Placement) -> set[int]:
    """By the daemon's own network and waits."""
    alarmed: set[int] = set()
    times_s = itertools.count(0.0, grid.STEP_S)
    for step, maps in enumerate(survey.range_profiles):
        if survey.steps[step - 2].kind == "lie":  # so that the next place is judged afresh
            watch.falls = Falls()
        for rows in maps:
            changes = watch.on_map(as_for(rows, placement, Placement()), next(times_s))
            alarmed |= {step for change in changes if change.is_down}
    return alarmed


def _fixed_movers(seen: _Seen, walking: Sequence[Detection]) -> tuple[list[Detection], Check]:
    """A person must never be learnt as a fixture."""
    empty, maps = seen.during("empty"), len(seen.survey.profiles[seen.survey.indices("empty")[0]])
    walker_db = float(np.percentile([each.level_db for each in walking], 25))
    if sum(each.level_db > walker_db and each.speed_m_s > FIXED_MOVER_M_S for each in empty) > maps / 10:
        detail = "somebody or something moved about: keep people and pets out"
        return [], Check(name="empty room", passed=False, detail=detail)
    stirred = sum(each.level_db >= CLEAR_DB for each in empty)
    detail = f"something fixed stirs {stirred / maps:.0%} of the time" if stirred else "quiet"
    return empty, Check(name="empty room", passed=True, detail=detail)


def _thinned(seen: Sequence[Detection]) -> list[Ignored]:
    """The strongest in each small cube."""
    cubes: dict[tuple[int, ...], Ignored] = {}
    for each in sorted(seen, key=lambda each: -each.level_db):
        x_m, y_m, height_m = (round(value, 2) for value in each.at_m)
        cube = tuple(round(value / IGNORED_GRID_M) for value in each.at_m)
        cubes.setdefault(cube, Ignored(x_m=x_m, y_m=y_m, height_m=height_m, level_db=round(each.level_db, 1)))
    return list(cubes.values())[:MOST_IGNORED]


def _area_about(body: Detection) -> Area:
    return Area(*((round(at_m - ZONE_RADIUS_M, 2), round(at_m + ZONE_RADIUS_M, 2)) for at_m in body.at_m[:2]))


def _mounting_check(knows_sides: bool) -> Check:
    unsure = "the way up is found; left and right were not told apart, so the picture may be mirrored"
    return Check(name="mounting", passed=True, detail="the way up is found" if knows_sides else unsure)


def _reach_check(needed_m: float, profile_reach_m: float) -> Check:
    reach_m = min(profile_reach_m, float(grid.RANGES_M[-1]))
    detail = f"the farthest floor is about {needed_m:.1f} m away, and the profile reaches {reach_m:.1f} m"
    if needed_m > reach_m:
        is_longest = reach_m >= grid.RANGES_M[-1]
        detail += ": hang the sensor on a longer wall" if is_longest else ": set radar to {profile: room}"
    return Check(name="reach", passed=needed_m <= reach_m, detail=detail)


def _sitting_check(seen: _Seen, alarmed: set[int]) -> Check:
    (step,) = seen.survey.indices("sit")
    body, passed = seen.typical(step), not alarmed & {step - 1, step}
    if body is None:
        return seen.verdict(step, False, "not seen on the toilet: point the sensor more that way", None)
    detail = _describe(body) + ("" if passed else ", which would raise a false alarm")
    return seen.verdict(step, passed, detail, body)


def _lying_check(seen: _Seen, step: int, alarmed: set[int]) -> Check:
    place, passed = seen.survey.steps[step].place, bool(alarmed & {step - 1, step})
    if body := seen.typical(step, HIGHEST_LYING_M):
        detail = _describe(body) + (", and the alarm came" if passed else ", but no alarm came in time")
    else:
        last_seen = [each for each in seen.by_step[step - 1] if each.is_moving][-10:]
        body = _median(last_seen) if last_seen else None
        if passed:
            detail = "the descent raised the alarm, but somebody lying still there is hardly seen"
        elif other := seen.typical(step):
            detail = f"no alarm came, and an echo was {_describe(other)}: stop whatever moves there"
        else:
            detail = f"not seen {PLACES[place]}, and no alarm came: turn or tilt the sensor that way"
    return seen.verdict(step, passed, detail, body)


def _zone_check(seen: _Seen, step: int) -> Check:
    body = seen.typical(step)
    detail = _describe(body) if body else "nobody was seen there: give its x_m and y_m in the config"
    return seen.verdict(step, body is not None, detail, body)


def _describe(body: Detection) -> str:
    return f"{body.range_m:.1f} m away, {body.at_m[2]:.2f} m high, {body.level_db:.0f} dB over the noise"
