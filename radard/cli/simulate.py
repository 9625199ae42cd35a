"""radard simulate: labelled recordings of simulated people, in Infineon's format."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from radard.cli.options import json_option
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES

if TYPE_CHECKING:
    from radard.sim.scenes.scene import Scene

MAX_MINUTES = 120


@click.command()
@click.argument("out", type=Path)
@click.option(
    "--people", type=click.IntRange(1, 1000), default=1, show_default=True, help="One recording each."
)
@click.option("--minutes", type=float, help="About how long each is.  [default: the script's own length]")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@click.option(
    "--script", default="balanced", show_default=True, help="What happens: daily, fall, hard, routine..."
)
@click.option("--profile", type=click.Choice(["default", *PROFILES]), default="default", show_default=True)
@click.option("--motion", type=Path, metavar="FOLDER", help="Motion capture to mix in: BVH or joint clips.")
@json_option
def command(
    out: Path,
    people: int,
    minutes: float | None,
    seed: int,
    script: str,
    profile: str,
    motion: Path | None,
    as_json: bool,
) -> None:
    """Write labelled recordings of simulated people.

    With one person OUT is the recording; with several it holds a recording for each.
    """
    from radard.recordings.recording_writer import refuse_to_overwrite, require_room_for
    from radard.setup.rehearsal import routine_scene
    from radard.sim.motion.capture import MotionLibrary
    from radard.sim.scenes.scene import make_scene

    if minutes is not None and not 0 < minutes <= MAX_MINUTES:
        raise click.BadParameter(f"must be above 0 and at most {MAX_MINUTES}", param_hint="--minutes")
    refuse_to_overwrite(out)
    library = MotionLibrary(motion, "train") if motion else None
    written = []
    radar = PROFILES.get(profile, DEFAULT_PROFILE)
    for index in range(people):
        person = seed * 1000 + index + 1  # other seeds have other people, so ids never mislead a split
        duration_s = minutes and 60 * minutes
        if script == "routine":
            scene = routine_scene(seed, person, profile=radar)
        else:
            scene = make_scene(script, seed, person, library=library, profile=radar, duration_s=duration_s)
        require_room_for(out, scene.site.profile, scene.visit.duration_s * (people - index))
        written.append(_write(scene, out if people == 1 else out / f"person-{person:02d}", person))
        if not as_json:
            click.echo("{folder}: {duration_s:.0f} s of simulated person {person}".format(**written[-1]))
    if as_json:
        click.echo(json.dumps({"simulated": True, "recordings": written}))


def _write(scene: Scene, folder: Path, person: int) -> dict[str, Any]:
    from radard.recordings.recording_writer import RecordingWriter
    from radard.sim.source import SimulatedSource

    name, site = f"sim-{person}", scene.site
    with RecordingWriter(
        folder, site.profile, person=name, simulated=True, placement=site.declared
    ) as writer:
        writer.add_labels(scene.visit.segments)
        for frame in iter(SimulatedSource(scene).read, None):
            writer.write(frame)
    return {
        "folder": str(folder),
        "person": name,
        "frames": writer.frames,
        "duration_s": round(writer.duration_s, 2),
    }
