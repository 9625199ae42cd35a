"""radard registers: what the SPI driver writes to the chip."""

from __future__ import annotations

import json
from pathlib import Path

import click

from radard.cli.options import config_option, json_option


@click.command()
@config_option
@json_option
def command(config_path: Path | None, as_json: bool) -> None:
    """Print the chip's registers for the radar settings. It needs no chip."""
    from radard.config import installed_config, load_config
    from radard.sensor.registers import ADDRESSES, achieved, registers
    from radard.setup.store import with_calibrated_profile

    config = with_calibrated_profile(load_config(config_path or installed_config()))
    values = registers(config.radar.to_profile(), config.source.clock_hz)
    if as_json:
        click.echo(json.dumps({f"0x{address:02X}": f"0x{value:06X}" for address, value in values.items()}))
        return
    for name, address in ADDRESSES.items():
        if address in values:
            click.echo(f"{name:9}  0x{address:02X}  0x{values[address]:06X}")
    profile = achieved(config.radar.to_profile())
    click.echo(
        f"\nAchieved: a chirp every {profile.chirp_period_s * 1e6:.2f} µs, "
        f"a frame every {profile.frame_period_s * 1e3:.3f} ms, "
        f"{profile.sampled_bandwidth_hz / 1e6:.1f} MHz sampled, {profile.if_gain_db} dB of gain"
    )
