"""radard labels: label a recording from a table that was marked on a camera's video."""

from __future__ import annotations

import math
from pathlib import Path

import click

from radard.common.errors import InputError


@click.command()
@click.argument("folder", type=Path)
@click.argument("table", type=Path)
@click.option(
    "--offset",
    "offset_s",
    type=float,
    required=True,
    help="The video's time, in seconds, at the recording's first frame.",
)
@click.option("--tier", help="The tier or subject to take, where there are several.")
@click.option("--unit", type=click.Choice(["s", "ms"]), help="Of the times in a table with no header.")
@click.option(
    "--columns",
    type=click.IntRange(1, 1000),
    nargs=3,
    metavar="BEGIN END LABEL",
    help="Where they are in a table with no header, counting from 1.",
)
def command(
    folder: Path,
    table: Path,
    offset_s: float,
    tier: str | None,
    unit: str | None,
    columns: tuple[int, int, int] | None,
) -> None:
    """Label the recording in FOLDER from a TABLE that ELAN or BORIS exported."""
    import itertools

    from radard.common.atomic import write_atomically
    from radard.recordings.elan import Columns
    from radard.recordings.label_file import LABEL_FILE, counted_from, cut_at, labels_as_csv
    from radard.recordings.labels import LABELS
    from radard.recordings.recording import open_recording
    from radard.recordings.video_labels import read_video_labels

    from_zero = Columns(*(column - 1 for column in columns)) if columns else None
    recording, marked = open_recording(folder), read_video_labels(table, tier, unit, from_zero)
    segments = cut_at(counted_from(marked, offset_s), recording.duration_s)
    if not (segments and math.isfinite(offset_s)):
        raise InputError(
            f"with --offset {offset_s:g}, no label of {marked[0].start_s:g} to {marked[-1].end_s:g} s "
            f"falls in the recording's {recording.duration_s:g} s"
        )
    path = recording.folder / LABEL_FILE
    if path.exists():
        names = (path.with_name(f"labels.before-{serial}.csv") for serial in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        write_atomically(kept, path.read_bytes())
        click.echo(f"The earlier labels are kept as {kept}")
    write_atomically(path, labels_as_csv(segments).encode())
    click.echo(f"Wrote {len(segments)} of {len(marked)} labels to {path}")
    if own := sorted({segment.label for segment in segments}.difference(LABELS)):
        click.echo(f"Labels of your own: {', '.join(own)}")
