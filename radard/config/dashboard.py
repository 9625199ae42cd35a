"""The `dashboard` section. The daemon reads the same file, and ignores it."""

from pathlib import Path
from typing import Any, Dict, Literal, Optional, Tuple

from pydantic import Field, SecretStr, field_validator, model_validator
from typing_extensions import Annotated

from radard.config.section import Section

Site = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(min_length=1, max_length=100)]


class DashboardTls(Section):
    cert_file: Path
    key_file: Path


class NotifyConfig(Section):
    """One rung of the ladder. A bare URL is one too."""

    url: SecretStr  # Apprise's, which holds a token
    name: Optional[Name] = None  # in reports
    after_s: Optional[float] = Field(default=None, ge=0, le=3600)
    priorities: Tuple[Literal["high", "medium", "low"], ...] = Field(("high", "medium", "low"), min_length=1)
    rooms: Optional[Tuple[Site, ...]] = Field(default=None, min_length=1)
    can_acknowledge: bool = True  # from the page itself, on ntfy and Pushover

    def name_as(self, number: int) -> str:
        return self.name or f"entry {number}"

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_bare_url(cls, entry: Any) -> Any:
        return {"url": entry} if isinstance(entry, (str, SecretStr)) else entry


class DashboardConfig(Section):
    host: str = Field(default="127.0.0.1", min_length=1)  # beyond loopback it needs `tls` and a login
    port: int = Field(default=8080, ge=0, le=65535)
    tls: Optional[DashboardTls] = None
    rooms: Tuple[Site, ...] = ()  # those that must be there; others appear when they are first heard
    timezone: Optional[str] = None  # the home's, such as Europe/London; by default this machine's
    history_days: int = Field(default=90, ge=1, le=3660)
    names: Dict[Site, Name] = Field(default_factory=dict)  # shown instead of a site's
    heartbeat_url: Optional[SecretStr] = None
    notify: Tuple[NotifyConfig, ...] = ()
    notify_after_s: float = Field(default=60, ge=0, le=3600)
    no_visit_after_h: float = Field(default=24, ge=0, le=24 * 31)  # of watched time; 0 is never
    silent_after_s: float = Field(default=60, ge=1, le=3600)

    @field_validator("heartbeat_url")
    @classmethod
    def _is_a_web_address(cls, url: Optional[SecretStr]) -> Optional[SecretStr]:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("must start with https:// or http://")
        return url

    @field_validator("notify")
    @classmethod
    def _names_differ(cls, entries: Tuple[NotifyConfig, ...]) -> Tuple[NotifyConfig, ...]:
        names = [entry.name_as(number) for number, entry in enumerate(entries, start=1)]
        if len(set(names)) < len(names):
            raise ValueError("gives one name to two entries")
        return entries
