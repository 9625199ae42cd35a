"""The broker, and Home Assistant's discovery."""

from __future__ import annotations

import ipaddress
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from radard.config.section import Section


class TlsConfig(Section):
    ca_file: Optional[Path] = None  # by default, the system's authorities
    cert_file: Optional[Path] = None
    key_file: Optional[Path] = None  # by default, the key is inside cert_file

    @model_validator(mode="after")
    def _key_needs_certificate(self) -> TlsConfig:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file too")
        return self


class MqttConfig(Section):
    host: str = "localhost"
    port: int = Field(1883, ge=1, le=65535)  # 8883 with tls
    username: Optional[str] = Field(None, min_length=1)
    password_file: Optional[Path] = None
    tls: Optional[TlsConfig] = None
    allow_plaintext: bool = False
    keepalive_s: int = Field(10, ge=1, le=300)

    @model_validator(mode="before")
    @classmethod
    def _tls_may_be_a_switch_and_has_its_own_port(cls, values: Any) -> Any:
        if not isinstance(values, dict) or values.get("tls") is None:
            return values
        tls = values["tls"]
        with suppress(ValidationError):
            tls = {} if TypeAdapter(bool).validate_python(tls) else None
        return {"port": 1883 if tls is None else 8883, **values, "tls": tls}

    @field_validator("host")
    @classmethod
    def _host_stands_alone(cls, host: str) -> str:
        if not host or host.count(":") == 1 or any(char in "/@[" or char.isspace() for char in host):
            raise ValueError("should be a host name or address alone, with no scheme, login or port")
        host.encode("idna")  # as the resolver will; its UnicodeError is a ValueError
        return host

    @model_validator(mode="after")
    def _is_private(self) -> MqttConfig:
        if self.password_file and not self.username:
            raise ValueError("password_file needs username too")
        if not (self.tls or self.allow_plaintext or _is_loopback(self.host)):
            raise ValueError(
                "the broker is not on loopback, so it needs TLS: set mqtt.tls.ca_file, "
                "or mqtt.allow_plaintext: true to let the network read what happens in the room"
            )
        return self


class HomeAssistantConfig(Section):
    enabled: bool = False
    discovery_prefix: str = Field("homeassistant", pattern=r"^[\w-]+(/[\w-]+)*$", max_length=100)


def _is_loopback(host: str) -> bool:
    """By spelling alone: DNS may be down at boot, and may answer differently later."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
