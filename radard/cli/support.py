"""radard support: one archive for a bug report."""

from __future__ import annotations

import io
from datetime import datetime
from pathlib import Path

import click

from radard.cli.options import config_option
from radard.common.errors import InputError


@click.command()
@click.argument("archive", type=Path, required=False)
@config_option
@click.option("--days", type=click.IntRange(1, 90), default=7, show_default=True, help="Of logs.")
def command(archive: Path | None, config_path: Path | None, days: int) -> None:
    """Write versions, config, health, doctor's findings and recent logs into the ZIP file ARCHIVE.

    It holds no password, carer's note or radar frame, and is sent nowhere.
    """
    from radard.config import installed_config
    from radard.recordings.recording_writer import create_private_file
    from radard.service.support.archive import build_archive

    archive = archive or Path(f"radard-support-{datetime.now():%Y%m%d-%H%M%S}.zip")
    if archive.exists() or not archive.parent.is_dir():
        raise InputError(f"{archive}: name a new file, in a folder that exists")
    content, missing = build_archive(config_path or installed_config(), days)
    with io.BufferedWriter(create_private_file(archive)) as file:
        file.write(content)
    for name, why in missing.items():
        click.echo(f"radard: it lacks {name}: {why}", err=True)
    click.echo(f"Wrote {archive} ({len(content) / 1e3:.0f} kB). Its logs show when alarms came.")
