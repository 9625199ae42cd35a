"""The `dashboard` section. The daemon reads the same file, and ignores it."""

from pathlib import Path
from typing import Optional, Tuple

from pydantic import Field, SecretStr
from typing_extensions import Annotated

from radard.config.section import Section

Site = Annotated[str, Field(min_length=1)]


class DashboardTls(Section):
    cert_file: Path
    key_file: Path


class DashboardConfig(Section):
    host: str = Field(default="127.0.0.1", min_length=1)  # beyond loopback it needs `tls` and a login
    port: int = Field(default=8080, ge=0, le=65535)
    tls: Optional[DashboardTls] = None
    rooms: Tuple[Site, ...] = ()  # those that must be there; others appear when they are first heard
    timezone: Optional[str] = None  # the home's, such as Europe/London; by default this machine's
    history_days: int = Field(default=90, ge=1, le=3660)
    notify: Tuple[SecretStr, ...] = ()  # Apprise URLs, which hold tokens
    notify_after_s: float = Field(default=60, ge=0, le=3600)
    silent_after_s: float = Field(default=60, ge=1, le=3600)
