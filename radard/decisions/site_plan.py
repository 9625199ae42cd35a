"""The tracker's settings, from the config and a calibration."""

from __future__ import annotations

from radard.config import Config
from radard.tracking.calibration import Calibration
from radard.tracking.people import Parameters
from radard.tracking.places import Area, Places, Zone


def tracking_parameters(config: Config) -> Parameters:
    return Parameters(confirm_s=config.alerts.confirm_s, recheck_s=config.alerts.resolve_recheck_s)


def zone_areas(config: Config, calibration: Calibration | None) -> dict[str, Area]:
    """Where each zone lies: as typed, or else as calibration found."""
    found = calibration.zones if calibration else {}
    areas = {z.name: Area(z.x_m, z.y_m) if z.x_m and z.y_m else found.get(z.name) for z in config.zones}
    return {name: area for name, area in areas.items() if area}


def places_of(config: Config, calibration: Calibration | None) -> Places:
    areas = zone_areas(config, calibration)
    zones = tuple(Zone(z.kind, areas[z.name], z.longest_lying_s) for z in config.zones if z.name in areas)
    if config.room:
        return Places(Area(config.room.x_m, config.room.y_m), zones)
    return Places(calibration.room if calibration else None, zones)
