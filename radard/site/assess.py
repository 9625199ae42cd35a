"""From a survey to a calibration, with a verdict on each step."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date
from typing import Sequence

import numpy as np
from scipy.ndimage import median_filter

from radard.alerts.falls import Down, FallWatch
from radard.alerts.history import typical
from radard.config import Config
from radard.dsp import grid
from radard.dsp.placement import Placement
from radard.dsp.track import Echo, Track
from radard.radar.profile import PROFILES
from radard.site.calibration import Area, Calibration, Check, Ignored
from radard.site.coverage import Coverage
from radard.site.fit import fit_placement
from radard.site.floor import WALL_BEYOND_M, Floor, outline_of
from radard.site.screen import OUTSIDE_BEYOND_M, Screen
from radard.site.sighting import CLEAR_DB
from radard.site.steps import PLACES
from radard.site.store import may_replace_profile
from radard.site.survey import Survey
from radard.site.zones import Zones

IGNORED_GRID_M = 0.2
MOST_IGNORED = 200
LEAST_SEEN_SHARE = 0.5
STANDING_MAPS = 15  # that end the step before a lie-down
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
    seen = _Seen(survey, survey.tracks(fit.placement))
    walking = [track.mover for track in seen.during("walk") if track.moving and track.mover]
    if not walking:
        return Assessment([Check(name="mounting", passed=False, detail="nobody was seen walking")])
    lying = [typical(bodies) for step in survey.indices("lie") if (bodies := seen.lying_bodies(step))]
    floor_m = outline_of(seen.trodden_m())
    reach_m = max(math.hypot(math.hypot(*at_m) + WALL_BEYOND_M, fit.placement.height_m) for at_m in floor_m)
    changes_profile = survey.profile.reach_m < reach_m and may_replace_profile(config)
    movers, empty_check = _fixed_movers(seen.during("empty"), walking)
    outside = [
        echo
        for echo in _echoes(seen.during("outside"))
        if Floor(floor_m).beyond_m(np.array([echo.x_m, echo.y_m])) > OUTSIDE_BEYOND_M
    ]
    zones = {survey.steps[step].place: seen.typical_body(step) for step in survey.indices("zone")}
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
    checks = [
        _mounting_check(fit.knows_sides),
        _reach_check(reach_m, (PROFILES["room"] if changes_profile else survey.profile).reach_m),
        empty_check,
        _sitting_check(seen),
        *(_lying_check(seen, step, config, calibration) for step in survey.indices("lie")),
        *(_zone_check(name, body) for name, body in zones.items()),
    ]
    coverage = Coverage(fit.placement, floor_m, walking, lying)
    return Assessment(checks, calibration.model_copy(update={"checks": checks}), coverage)


class _Seen:
    def __init__(self, survey: Survey, tracks: list[list[Track]]) -> None:
        self.survey, self.tracks = survey, tracks

    def during(self, kind: str) -> list[Track]:
        return [track for step in self.survey.indices(kind) for track in self.tracks[step]]

    def typical_body(self, step: int) -> Echo | None:
        return self._typical([track.body for track in self.tracks[step] if track.body], step)

    def lying_bodies(self, step: int) -> list[Echo]:
        """Empty unless somebody was seen on the floor for much of the step."""
        low = [track.low_breath or track.body for track in self.tracks[step]]
        bodies = [echo for echo in low if echo and (echo.height_m or 0) < HIGHEST_LYING_M]
        return bodies if self._typical(bodies, step) else []

    def trodden_m(self) -> np.ndarray:
        """(n, xy) of the installer, from the walk on. The median of a second leaves out passing ghosts."""
        tracks = [track for step in self.tracks[self.survey.indices("walk")[0] :] for track in step]
        bodies = [track.body for track in tracks if track.body and track.body.level_db >= CLEAR_DB]
        return median_filter(np.array([(body.x_m, body.y_m) for body in bodies]).reshape(-1, 2), (7, 1))

    def _typical(self, bodies: Sequence[Echo], step: int) -> Echo | None:
        return typical(bodies) if len(bodies) > LEAST_SEEN_SHARE * len(self.tracks[step]) else None


def _echoes(tracks: Sequence[Track]) -> list[Echo]:
    return [
        echo for track in tracks for echo in (track.body, track.mover, track.breath, track.low_breath) if echo
    ]


def _fixed_movers(empty: Sequence[Track], walking: Sequence[Echo]) -> tuple[list[Echo], Check]:
    """A person must never be learnt as a fixture."""
    walker_db = float(np.percentile([echo.level_db for echo in walking], 25))
    brisk = [
        t for t in empty if t.body and t.body.level_db > walker_db and t.body.speed_m_s > FIXED_MOVER_M_S
    ]
    if len(brisk) > len(empty) / 10:
        detail = "somebody or something moved about, so nothing is ignored: keep people and pets out"
        return [], Check(name="empty room", passed=False, detail=detail)
    stirred = sum(bool(track.body and track.body.level_db >= CLEAR_DB) for track in empty)
    detail = (
        f"something fixed stirs {stirred / len(empty):.0%} of the time, and is ignored"
        if stirred
        else "quiet"
    )
    return _echoes(empty), Check(name="empty room", passed=True, detail=detail)


def _thinned(echoes: Sequence[Echo]) -> list[Ignored]:
    """The strongest in each small cube."""
    cubes: dict[tuple[int, ...], Ignored] = {}
    for echo in sorted(echoes, key=lambda echo: -echo.level_db):
        x_m, y_m, height_m = (round(value or 0.0, 2) for value in (echo.x_m, echo.y_m, echo.height_m))
        cube = tuple(round(value / IGNORED_GRID_M) for value in (x_m, y_m, height_m))
        cubes.setdefault(cube, Ignored(x_m=x_m, y_m=y_m, height_m=height_m, level_db=round(echo.level_db, 1)))
    return list(cubes.values())[:MOST_IGNORED]


def _area_about(body: Echo) -> Area:
    x_m, y_m = (
        (round(at_m - ZONE_RADIUS_M, 2), round(at_m + ZONE_RADIUS_M, 2)) for at_m in (body.x_m, body.y_m)
    )
    return Area(x_m=x_m, y_m=y_m)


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


def _place_of(body: Echo | None) -> tuple[float, float] | None:
    return (round(body.x_m, 2), round(body.y_m, 2)) if body else None


def _sitting_check(seen: _Seen) -> Check:
    (step,) = seen.survey.indices("sit")
    body = seen.typical_body(step)
    if body is None:
        return Check(
            name="seated", passed=False, detail="not seen on the toilet: point the sensor more that way"
        )
    passed = not _alarms([*seen.tracks[step - 1], *seen.tracks[step]])
    detail = _describe(body) + ("" if passed else ", which would raise a false alarm")
    return Check(name="seated", passed=passed, detail=detail, at_m=_place_of(body))


def _lying_check(seen: _Seen, step: int, config: Config, calibration: Calibration) -> Check:
    """Judged by the daemon's own fall watch, without the classifier's help."""
    place = seen.survey.steps[step].place
    screen, zones = Screen(calibration), Zones(config.zones, calibration.zones)
    tracks = [*seen.tracks[step - 2][-STANDING_MAPS:], *seen.tracks[step - 1], *seen.tracks[step]]
    alarmed = _alarms([zones(screen(track, track.t_s, False), track.t_s, False) for track in tracks])
    if bodies := seen.lying_bodies(step):
        body: Echo | None = typical(bodies)
        detail = _describe(typical(bodies)) + (
            ", and the alarm came" if alarmed else ", but no alarm came in time"
        )
    else:
        last_seen = [track.body for track in seen.tracks[step - 1] if track.body and track.moving][-10:]
        body = typical(last_seen) if last_seen else None
        if alarmed:
            detail = "the descent raised the alarm, but somebody lying still there is hardly seen"
        elif other := seen.typical_body(step):
            detail = f"no alarm came, and an echo was {_describe(other)}: stop whatever moves there"
        else:
            detail = f"not seen {PLACES[place]}, and no alarm came: turn or tilt the sensor that way"
    return Check(name=f"lying: {place}", passed=alarmed, detail=detail, at_m=_place_of(body))


def _zone_check(name: str, body: Echo | None) -> Check:
    detail = _describe(body) if body else "nobody was seen there: give its x_m and y_m in the config"
    return Check(name=f"zone: {name}", passed=body is not None, detail=detail, at_m=_place_of(body))


def _alarms(tracks: Sequence[Track]) -> bool:
    watch = FallWatch()
    events = (event for t in tracks for event in [*watch.on_track(t, t.t_s), *watch.on_tick(t.t_s)])
    return any(isinstance(event, Down) for event in events)


def _describe(body: Echo) -> str:
    return f"{body.range_m:.1f} m away, {body.height_m:.2f} m high, {body.level_db:.0f} dB over the noise"
