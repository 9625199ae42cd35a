"""radard run: the daemon."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path

import click

from radard.cli.options import config_option


@click.command()
@config_option
def command(config_path: Path | None) -> None:
    """Watch the room, and publish labels and alarms over MQTT."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until there is something to stop cleanly

    from radard.config import installed_config, load_config
    from radard.model.opening import open_classifier
    from radard.service.daemon import Daemon
    from radard.service.open_source import open_source
    from radard.service.systemd import start_logging
    from radard.setup.store import with_calibrated_profile

    config_path = config_path or installed_config()
    config = with_calibrated_profile(load_config(config_path))
    start_logging()
    source = open_source(config)
    classifier = open_classifier(config.model, config.state_dir)
    daemon = Daemon(config, source, classifier, config_path)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: daemon.stop())
    try:
        exit_code = 0 if daemon.run() else 1
    finally:
        if not daemon.has_stuck_threads:
            classifier.close()
    if daemon.has_stuck_threads:
        os._exit(exit_code)  # a thread that hangs in a native library could hang its clean-up too
    sys.exit(exit_code)
