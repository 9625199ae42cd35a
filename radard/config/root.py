"""The top level of the config."""

import re
import socket
from pathlib import Path
from typing import Optional, Tuple

from pydantic import Field, ValidationInfo, field_validator

from radard.config.alerts import AlertsConfig
from radard.config.clips import ClipsConfig
from radard.config.dashboard import DashboardConfig
from radard.config.model import ModelConfig
from radard.config.mqtt import HomeAssistantConfig, MqttConfig
from radard.config.outputs import OutputsConfig
from radard.config.pull_cord import PullCordConfig
from radard.config.section import Section
from radard.config.sensor import MountingConfig, RadarConfig
from radard.config.source import SourceConfig
from radard.config.zones import RoomConfig, ZoneConfig, check_zones

SERVICE_STATE_DIR = Path("/var/lib/radard")
MAX_SITE_LENGTH = 64
# The site is one level of an MQTT topic and part of Home Assistant's ids, which allow no more than this.
_NOT_IN_A_SITE = re.compile(r"[^A-Za-z0-9_-]+")


def _site_from_host_name() -> str:
    host = socket.gethostname().split(".")[0]
    return _NOT_IN_A_SITE.sub("-", host).strip("-")[:MAX_SITE_LENGTH] or "bathroom"


def _default_state_dir() -> Path:
    return SERVICE_STATE_DIR if SERVICE_STATE_DIR.is_dir() else Path.home() / ".local/state/radard"


class Config(Section):
    site: str = Field(default_factory=_site_from_host_name)
    source: SourceConfig = SourceConfig.model_validate({})
    mounting: MountingConfig = MountingConfig.model_validate({})
    radar: RadarConfig = RadarConfig.model_validate({})
    model: ModelConfig = ModelConfig.model_validate({})
    mqtt: MqttConfig = MqttConfig.model_validate({})
    alerts: AlertsConfig = AlertsConfig.model_validate({})
    room: Optional[RoomConfig] = None
    zones: Tuple[ZoneConfig, ...] = ()
    pull_cord: Optional[PullCordConfig] = None
    outputs: OutputsConfig = OutputsConfig.model_validate({})
    clips: ClipsConfig = ClipsConfig.model_validate({})
    home_assistant: HomeAssistantConfig = HomeAssistantConfig.model_validate({})
    dashboard: DashboardConfig = DashboardConfig.model_validate({})
    state_dir: Path = Field(default_factory=_default_state_dir)

    _check_zones = field_validator("zones")(check_zones)

    @field_validator("outputs")
    @classmethod
    def _leaves_the_cords_line_alone(cls, outputs: OutputsConfig, info: ValidationInfo) -> OutputsConfig:
        cord, gpio = info.data.get("pull_cord"), outputs.gpio
        if cord and gpio and (cord.chip, cord.line) == (gpio.chip, gpio.line):
            raise ValueError("gpio has the same line as pull_cord: give each its own")
        return outputs

    @field_validator("site")
    @classmethod
    def _fits_in_a_topic(cls, site: str) -> str:
        if not 1 <= len(site) <= MAX_SITE_LENGTH or _NOT_IN_A_SITE.search(site):
            raise ValueError(f"must be 1 to {MAX_SITE_LENGTH} of A-Z, a-z, 0-9, - and _, such as flat-12")
        return site
