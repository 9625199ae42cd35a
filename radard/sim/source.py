"""The simulator behind the source interface."""

from __future__ import annotations

from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE, RadarProfile
from radard.sensor.source import Frame
from radard.sim.echoes.render import render
from radard.sim.echoes.site import WIDE_BEAM_DEG
from radard.sim.scenes.scene import Scene, make_scene


class SimulatedSource:
    board_id = None

    def __init__(self, scene: Scene) -> None:
        self.profile = scene.site.profile
        self._frames = render(scene.visit, scene.site, scene.water_s)

    def read(self) -> Frame | None:
        return next(self._frames, None)

    def close(self) -> None:
        """Nothing is held open."""


def demo_scene(
    seed: int = 0, profile: RadarProfile | None = None, placement: Placement | None = None
) -> Scene:
    """A short visit with a fall and a getting up, in plain view of a real board."""
    return make_scene(
        "demo",
        seed,
        person=seed,
        profile=profile or DEFAULT_PROFILE,
        placement=placement or Placement(),
        beam_deg=WIDE_BEAM_DEG,
        level_db=0.0,
        fixtures=(),
    )
