"""`radard dashboard --test-paging`: tries each way out once, with no incident and no broker."""

from __future__ import annotations

from radard.config.dashboard import DashboardConfig
from radard.dashboard import heartbeat
from radard.dashboard.recipient import Delivery, Words, recipients_of

TRIAL = Words("radard: test page", "Alarms will arrive here. This one needs no answer.", False, {})


def try_paging(config: DashboardConfig) -> list[tuple[str, str | None]]:
    """What was tried, and why it failed."""
    trials = [
        (entry.name_as(number), _failure(recipient.send([TRIAL])))
        for number, entry in enumerate(config.notify, start=1)
        for recipient in recipients_of(number, entry.url.get_secret_value())
    ]
    if config.heartbeat_url:
        trials.append(("heartbeat_url", heartbeat.fetch(config.heartbeat_url)))
    return trials


def _failure(delivery: Delivery) -> str | None:
    if delivery.succeeded:
        return None
    return f"refused with HTTP {delivery.responses[-1].status_code}" if delivery.responses else "not reached"
