"""Asks again in the place of a room that can't: a high alarm is never quiet for over five minutes."""

from __future__ import annotations

from radard.alerts.incidents import ASK_AGAIN_S
from radard.dashboard.incident import Incident
from radard.dashboard.incident_book import IncidentBook

ROOMS_HEAD_START_S = 15.0
CLOCK_SLACK_S = 5.0


def remind(
    book: IncidentBook, is_room_steady: bool, is_paused: bool, is_in_shadow: bool, now_s: float
) -> bool:
    """True if anything changed."""
    due = []
    for incident in book.open.values():
        is_left_to_us = not is_room_steady or incident.lost or not incident.listed
        if incident.local or not incident.active:
            continue
        if incident.staged:
            if is_left_to_us and not (is_in_shadow or (is_paused and not incident.shadow)):
                due.append(incident)
        elif _has_been_quiet_too_long(incident, is_left_to_us, now_s):
            due.append(incident)
    for incident in due:
        incident.unstaged |= incident.staged
        incident.overdue = incident.acknowledged
        incident.asks += (
            incident.staged and not incident.acknowledged
        )  # so that its wait for a page starts now
        incident.staged = False
        incident.ask_again()
        if incident.request and incident.request.command == "acknowledge":
            incident.request = None  # or it would quieten the room when that returns
        book.save(incident)
    return bool(due)


def _has_been_quiet_too_long(incident: Incident, is_left_to_us: bool, now_s: float) -> bool:
    """Every release repeats a fall, at the pace that the room is set to. Of other types, some never do."""
    if not (incident.is_emergency and incident.acknowledged) or (
        incident.type == "LYD" and not is_left_to_us
    ):
        return False
    wait_s = ASK_AGAIN_S + (0 if is_left_to_us else ROOMS_HEAD_START_S)
    return not -CLOCK_SLACK_S <= now_s - (incident.quiet_from_s or 0) < wait_s  # the date may have gone back
