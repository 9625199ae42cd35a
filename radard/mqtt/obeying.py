"""What each valid command does to the alerts, and how it is answered."""

from __future__ import annotations

from radard.alerts.closures import MAX_MISSED_FALLS_A_DAY
from radard.alerts.engine import AlertEngine
from radard.alerts.maintenance import MAX_MAINTENANCE_S
from radard.mqtt.commands import Answer
from radard.mqtt.messages import EVERY_INCIDENT, Command, ReportMissedFall
from radard.mqtt.payloads import MessageWriter

CLOCKS_MAY_DIFFER_S = 120.0
OLDEST_REPORT_DAYS = 90


def obey(command: Command, alerts: AlertEngine, writer: MessageWriter, now_s: float) -> Answer:
    if command.command == "missed_fall":
        return _record_missed_fall(command, alerts, writer, now_s)
    if command.command == "test":
        alerts.test(command.by, now_s)
    elif command.command == "maintenance":
        alerts.start_maintenance(60 * command.minutes, command.by, now_s)
        if 60 * command.minutes > MAX_MAINTENANCE_S:
            detail = f"maintenance lasts {MAX_MAINTENANCE_S / 60:g} minutes at most, so it ends then"
            return Answer.to(command, detail=detail)
    elif command.command == "acknowledge" and command.incident == EVERY_INCIDENT:
        for incident in list(alerts.incidents):
            alerts.acknowledge(incident.id, command.by, now_s)
    elif command.command == "amend":
        if not alerts.amend(command.incident, command.by, command.outcome, command.note):
            return Answer.to(command, "unknown_incident", "this room has closed no such incident lately")
    elif not alerts.knows(command.incident):
        return Answer.to(command, "unknown_incident", "this room has no such incident, open or closed lately")
    elif command.command == "acknowledge":
        alerts.acknowledge(command.incident, command.by, now_s)
    else:
        alerts.resolve(command.incident, command.by, now_s, command.outcome, command.note)
    return Answer.to(command)


def _record_missed_fall(
    command: ReportMissedFall, alerts: AlertEngine, writer: MessageWriter, now_s: float
) -> Answer:
    now_unix_s = writer.unix_time(now_s)
    at_unix_s = command.at_unix_s(now_unix_s)
    if not -CLOCKS_MAY_DIFFER_S <= now_unix_s - at_unix_s <= OLDEST_REPORT_DAYS * 86_400:
        return Answer.to(command, "malformed", f"its time must lie within the last {OLDEST_REPORT_DAYS} days")
    incident_id = command.incident or writer.new_id()
    if alerts.knows(incident_id):
        earlier = alerts.closures.get(incident_id)
        if earlier is None or earlier.type != "MISSED_FALL":
            return Answer.to(command, "malformed", "its incident is the id of an alarm")
    elif not alerts.record_missed_fall(incident_id, at_unix_s, command.by, command.note, now_s):
        return Answer.to(command, "too_many", f"a room takes {MAX_MISSED_FALLS_A_DAY} reports a day")
    return Answer.to(command)._replace(incident=incident_id)
