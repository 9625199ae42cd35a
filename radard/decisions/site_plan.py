"""A room's watch and its places, from the config and a calibration."""

from __future__ import annotations

from radard.config import Config
from radard.decisions.calibration import Calibration
from radard.decisions.evidence import Waits
from radard.decisions.places import Area, Places, Zone
from radard.decisions.watch import RoomWatch
from radard.model.bundle import Bundle, open_lesson, open_room_state
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile


def open_watch(config: Config, bundle: Bundle, placement: Placement, profile: RadarProfile) -> RoomWatch:
    waits = Waits(confirm_s=config.alerts.confirm_s, recheck_s=config.alerts.resolve_recheck_s)
    watch = RoomWatch(open_room_state(bundle), placement, profile, waits, open_lesson(bundle))
    watch.view.use_site(None, places_of(config, None))
    return watch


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
