"""The `alerts` section."""

from radard.config.section import Section


class AlertsConfig(Section):
    pass
