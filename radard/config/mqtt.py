"""The `mqtt` and `home_assistant` sections."""

from pydantic import Field

from radard.config.section import Section


class MqttConfig(Section):
    host: str = "localhost"
    port: int = Field(1883, ge=1, le=65535)


class HomeAssistantConfig(Section):
    pass
