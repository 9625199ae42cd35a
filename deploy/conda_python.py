"""Usage: conda_python.py FOLDER CACHE. Installs conda-forge's newest Python 3.11 that runs on this system."""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path

import rattler

SYSTEM_AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")


async def install(folder: Path, cache: Path, mirror: str | None) -> None:
    source = rattler.ChannelConfig(mirror) if mirror else rattler.ChannelConfig()
    available = await rattler.fetch_repo_data(
        channels=[rattler.Channel("conda-forge", source)],
        platforms=[rattler.Platform.current(), rattler.Platform("noarch")],
        cache_path=cache,
        callback=None,
    )
    system = [each.into_generic() for each in rattler.VirtualPackage.current()]
    wanted = rattler.MatchSpec("python 3.11.* *_cpython")
    await rattler.link(rattler.solve([wanted], available, virtual_packages=system), folder, cache)
    # Its own list would never be updated, and lacks any authority that the administrator has added.
    (folder / "ssl/cert.pem").unlink(missing_ok=True)
    (folder / "ssl/cert.pem").symlink_to(SYSTEM_AUTHORITIES)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), os.environ.get("CONDA_CHANNEL_ALIAS")))
