"""Sends carers' presses to one room, again and again until the room has taken them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable

from radard.dashboard.clock import Now, stamp
from radard.dashboard.contact import Contact
from radard.dashboard.incident import Incident
from radard.dashboard.incident_book import IncidentBook
from radard.mqtt.messages import Reply

RESEND_S = 8.0
RETRACT_EVERY_S = 60.0
Send = Callable[[dict[str, Any]], bool]  # false when it could not publish


class Presses:
    def __init__(self, book: IncidentBook, contact: Contact, send: Send) -> None:
        self._book = book
        self._contact = contact
        self._send = send
        self._sent_s: dict[str, float] = {}  # by incident, since the room was last out of reach
        self._sent_blindly: set[str] = set()  # while nothing showed that the room is alive
        self._retracted_s: dict[str, float] = {}

    def press(self, incident: Incident, now: Now) -> None:
        self._sent_s.pop(incident.id, None)
        self._pursue(incident, now)
        self._book.save(incident)

    def on_tick(self, now: Now) -> bool:
        """True if anything changed."""
        owed = list(self._book.owed.values())
        self._sent_s = {each.id: self._sent_s[each.id] for each in owed if each.id in self._sent_s}
        self._sent_blindly &= self._sent_s.keys()
        self._retract(now)
        has_changed = False
        for incident in owed:
            before = replace(incident)
            self._pursue(incident, now)
            if incident != before:
                self._book.save(incident)
                has_changed = True
        return has_changed

    def on_reply(self, reply: Reply, now: Now) -> None:
        if reply.command == "missed_fall":
            return self._on_reply_to_report(reply)
        incident = self._book.owed.get(reply.incident or "")
        if incident is None or reply.accepted or reply.refusal == "too_many" or reply.command == "amend":
            return
        if reply.refusal == "unknown_incident":
            incident.lost = True
            self._book.take_carers_word(incident, now.unix_s)
            incident.request = None
        else:
            incident.refusal = f"The room refused: {reply.detail or reply.refusal}."
        self._book.save(incident)

    def _on_reply_to_report(self, reply: Reply) -> None:
        """It says whether a clip is kept. The report stands on the record, whatever the room makes of it."""
        incident = self._book.find(reply.incident or "")
        if incident and incident.type == "MISSED_FALL" and reply.refusal != "too_many":
            refused = f"no clip is kept, because the room refused the report: {reply.detail or reply.refusal}"
            incident.evidence = {"reason": reply.detail if reply.accepted else refused}
            incident.request = None if incident.is_untold_report else incident.request
            self._book.save(incident)

    def _pursue(self, incident: Incident, now: Now) -> None:
        request, sent_s = incident.request, self._sent_s.get(incident.id)
        is_reachable = not self._contact.is_out
        if self._contact.has_pulse and incident.id in self._sent_blindly:  # it may have gone nowhere
            sent_s = None
        if request is None or (is_reachable and sent_s is not None and now.monotonic_s - sent_s < RESEND_S):
            return
        awaits_reply = incident.is_untold_report and self._speaks_epochs
        if is_reachable and sent_s is not None and self._contact.has_pulse and not awaits_reply:
            listing = self._book.listing(incident)
            if listing is None or (listing.acknowledged and request.command == "acknowledge"):
                incident.request = None
                return
            incident.request = replace(request, stage="unconfirmed")
            self._book.take_rooms_word(incident, now.unix_s)
        if is_reachable and self._send(self._command(incident, now)):
            self._sent_s[incident.id] = now.monotonic_s
            (self._sent_blindly.discard if self._contact.has_pulse else self._sent_blindly.add)(incident.id)
        else:
            self._sent_s.pop(incident.id, None)
            incident.request = replace(request, stage="kept")
            if request.stage != "kept":
                self._book.take_carers_word(incident, now.unix_s)

    def _retract(self, now: Now) -> None:
        """Words that were cleared or erased here must also leave the room, and with that the broker."""
        retracted = self._book.retracted if self._contact.has_pulse else {}
        self._retracted_s = {
            key: at_s
            for key, at_s in self._retracted_s.items()
            if key in retracted and now.monotonic_s - at_s < RETRACT_EVERY_S
        }
        for key in retracted.keys() - self._retracted_s.keys():
            words = {name: value for name, value in retracted[key]._asdict().items() if value}
            if self._send({"command": "amend", "incident": key, **words}):
                self._retracted_s[key] = now.monotonic_s

    @property
    def _speaks_epochs(self) -> bool:
        """0.1.0 does not. It refuses an outcome and a note, and never replies."""
        return bool(self._book.latest and self._book.latest.epoch)

    def _command(self, incident: Incident, now: Now) -> dict[str, Any]:
        assert incident.request
        command: dict[str, Any] = {
            "command": incident.request.command,
            "incident": incident.id,
            "by": incident.request.by,
        }
        if incident.is_untold_report:
            times = {"at": stamp(incident.raised_s), "ts": stamp(now.unix_s)}
            command.update(times, command="missed_fall", note=incident.note)
        elif incident.request.command == "resolve" and self._speaks_epochs:
            command.update(outcome=incident.outcome or "", note=incident.note or "")
        return {key: value for key, value in command.items() if value}
