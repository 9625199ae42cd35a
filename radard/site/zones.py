"""In a bath or a bed, lying counts as sitting, until it has gone on for too long."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping, Sequence

from radard.config.zones import ZoneConfig
from radard.dsp.track import Echo, Track
from radard.site.calibration import Area

SEATED_M, FLOOR_M = 0.8, 0.1
ELSEWHERE_S = 1.0
LEFT_AFTER_S = 5.0  # seen up, or elsewhere, for this long
MAX_STEP_S = 1.0


def areas_of(zones: Sequence[ZoneConfig], found: Mapping[str, Area]) -> dict[str, Area]:
    """Where each zone lies: as typed, or else as calibration found."""
    typed = {zone.name: Area(x_m=zone.x_m, y_m=zone.y_m) for zone in zones if zone.x_m and zone.y_m}
    return {**{zone.name: found[zone.name] for zone in zones if zone.name in found}, **typed}


class Zones:
    """Rolling out of a zone, or outstaying it, then looks like any other descent."""

    def __init__(self, zones: Sequence[ZoneConfig], found: Mapping[str, Area]) -> None:
        areas = areas_of(zones, found)
        self._zones = [(zone, areas[zone.name]) for zone in zones if zone.name in areas]
        self.unplaced = [zone.name for zone in zones if zone.name not in areas]
        self.lain_s = 0.0
        self._in_use: ZoneConfig | None = None
        self._away_s = 0.0
        self._last_s: float | None = None

    @property
    def excusing(self) -> ZoneConfig | None:
        """The zone that somebody was last seen lying in, within its time."""
        zone = self._in_use
        return zone if zone and self._away_s < ELSEWHERE_S and self.lain_s < zone.longest_lying_s else None

    def __call__(self, track: Track, now_s: float, somebody_down: bool) -> Track:
        """Somebody who is down stays down: crawling into a zone is no getting up."""
        if not self._zones:
            return track
        self._keep_time(track.body, now_s)
        if somebody_down or self._in_use is None:
            return track
        is_overdue = self.lain_s >= self._in_use.longest_lying_s
        body, mover, breath = (
            replace(echo, height_m=FLOOR_M if is_overdue else SEATED_M)
            if echo and self._lies_in(echo)
            else echo
            for echo in (track.body, track.mover, track.breath)
        )
        low_breath = None if self._lies_in(track.low_breath) else track.low_breath
        echoes = replace(track, body=body, mover=mover, breath=breath, low_breath=low_breath)
        return replace(echoes, is_excused=self.excusing is not None)

    def _keep_time(self, body: Echo | None, now_s: float) -> None:
        step_s = 0.0 if self._last_s is None else min(now_s - self._last_s, MAX_STEP_S)
        self._last_s = now_s
        if zone := self._lies_in(body):
            self._in_use, self._away_s = zone, 0.0
        elif body:  # silence is not leaving
            self._away_s += step_s
        if self._away_s >= LEFT_AFTER_S:
            self._in_use, self.lain_s = None, 0.0
        self.lain_s += step_s if self._in_use else 0.0

    def _lies_in(self, echo: Echo | None) -> ZoneConfig | None:
        if echo is None or echo.height_m is None or echo.height_m >= SEATED_M:
            return None
        return next((zone for zone, area in self._zones if area.holds(echo.x_m, echo.y_m)), None)
