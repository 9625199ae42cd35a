"""`radard dashboard --test-paging`: tries each way out once, with no incident and no broker."""

from __future__ import annotations

from radard.config.dashboard import DashboardConfig
from radard.dashboard import heartbeat
from radard.dashboard.open_topics import is_open_to_strangers
from radard.dashboard.recipient import Recipient, Words, recipients_of

TRIAL = Words("radard: test page", "Alarms will arrive here. This one needs no answer.", False, {})
GUESSABLE = "not sent, as strangers could guess this topic: name it with what `openssl rand -hex 16` prints"


def try_paging(config: DashboardConfig) -> list[tuple[str, str | None]]:
    """What was tried, and why it failed."""
    trials = [
        (entry.name_as(number), _try(recipient))
        for number, entry in enumerate(config.notify, start=1)
        for recipient in recipients_of(number, entry.url.get_secret_value())
    ]
    if config.heartbeat_url:
        trials.append(("heartbeat_url", heartbeat.fetch(config.heartbeat_url)))
    return trials


def _try(recipient: Recipient) -> str | None:
    if is_open_to_strangers(recipient):
        return GUESSABLE
    delivery = recipient.send([TRIAL])
    if delivery.succeeded:
        return None
    return f"refused with HTTP {delivery.responses[-1].status_code}" if delivery.responses else "not reached"
