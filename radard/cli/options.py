"""Options that several commands share."""

from pathlib import Path

import click

config_option = click.option(
    "--config", "config_path", type=Path, help="The daemon's config.  [default: the installed service's]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
