"""All that the pipeline knows of its site: the placement, the self-check, the screen and the zones."""

from __future__ import annotations

from typing import Any

from radard.config import Config
from radard.dsp.placement import Placement
from radard.dsp.track import Track
from radard.radar.profile import RadarProfile
from radard.site.calibration import Calibration
from radard.site.screen import Screen
from radard.site.self_check import SelfCheck
from radard.site.zones import Zones


class SiteWatch:
    """Places hold only while the sensor hangs as it did when they were measured."""

    def __init__(
        self, config: Config, profile: RadarProfile, placement: Placement, calibration: Calibration | None
    ) -> None:
        self.calibration = calibration
        if calibration:
            self.check = SelfCheck(calibration.placement, profile, calibration.scenery)
        else:
            self.check = SelfCheck(placement, profile)
        self._screen = Screen(calibration) if calibration else None
        self.zones = Zones(config.zones, calibration.zones if calibration else {})

    @property
    def lying_in(self) -> str | None:
        """The kind of zone that somebody rightly lies in."""
        zone = self.zones.excusing
        return zone.kind if zone and not (self.check.has_moved or self.check.fault) else None

    def screened(self, track: Track, now_s: float, somebody_down: bool) -> Track:
        """The track that alerts should see."""
        if self.check.has_moved or self.check.fault:
            return track
        if self._screen:
            track = self._screen(track, now_s, somebody_down)
        return self.zones(track, now_s, somebody_down)

    def problems(self) -> list[str]:
        """What works less well than it could. A fault is told as MOUNTING."""
        problems = [f"zone {name} has no place yet: run radard calibrate" for name in self.zones.unplaced]
        if self.check.has_moved and not self.check.fault:
            turns = self.check.placement.quarter_turns
            problems.append(
                f"the sensor or its view is not as it was set up; quarter_turns is taken to be {turns}, "
                "and zones are off: run radard calibrate"
            )
        return problems

    def snapshot(self) -> dict[str, Any]:
        return {"check": self.check.snapshot(), "lain_s": self.zones.lain_s}

    def restore(self, saved: dict[str, Any]) -> None:
        self.check.restore(saved["check"])
        self.zones.lain_s = float(saved["lain_s"])
