"""Which topics the test page refuses. Nothing is sent."""

import pytest

pytest.importorskip("tzlocal")

from radard.config.dashboard import DashboardConfig
from radard.dashboard.paging_trial import GUESSABLE, try_paging
from radard.dashboard.recipient import Delivery, Recipient

RANDOM = "9f86d081884c7d659a2feaa0c55ad015"


@pytest.mark.parametrize(
    ("url", "failures"),
    [
        ("ntfys://ntfy.sh/YOUR-TOPIC", [GUESSABLE]),
        ("ntfys://ntfy.sh/A-LONG-RANDOM-TOPIC", [GUESSABLE]),
        ("ntfy://GrandmasBathroomAlarms1941", [GUESSABLE]),
        ("https://ntfy.sh/a1b2c3d4", [GUESSABLE]),
        ("ntfys://ann:password@NTFY.sh:443/?to=a1a1a1a1a1a1a1a1a1", [GUESSABLE]),
        (f"ntfys://ntfy.sh/{RANDOM}/family", [None, GUESSABLE]),
        ("ntfys://ntfy.sh/q7XbT2mKd9LwZr4H", [None]),
        ("ntfys://ntfy.example.org/family", [None]),
    ],
)
def test_only_a_random_topic_is_tried_on_the_public_server(monkeypatch, url, failures):
    sent = []
    monkeypatch.setattr(Recipient, "send", lambda *_: sent.append(url) or Delivery(True, []))
    found = [failure for _, failure in try_paging(DashboardConfig(notify=[url]))]
    assert (sorted(found, key=bool), len(sent)) == (failures, failures.count(None))
