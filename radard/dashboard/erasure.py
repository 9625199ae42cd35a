"""What is left of a room's incidents when its history is erased, or grows too old to keep."""

from __future__ import annotations

from radard.dashboard.incident_book import IncidentBook
from radard.dashboard.journal import Journal
from radard.dashboard.record import Finding, Record


def erase_history(book: IncidentBook, journal: Journal, now_s: float) -> None:
    """Of an open alarm, it keeps who has acknowledged."""
    closed = journal.closed_incidents(book.site)
    book.erased_s, book.unexplained = now_s, {}
    journal.erase(book.site, now_s)
    for incident in closed:
        if incident.acknowledged and not incident.local:
            book.save(incident.bare(now_s))
    for incident in list(book.open.values()):
        kept = incident.record.of("acknowledge")
        incident.record, incident.rooms_finding = Record(), Finding()
        book.enter(incident, *kept)
        book.save(incident)


def forget_history(book: IncidentBook, journal: Journal, before_s: float) -> None:
    """One that the room has yet to be told of can't go altogether."""
    for incident in [*book.owed.values(), *book.unexplained.values()]:
        if incident.closed_s is not None and incident.closed_s < before_s:
            journal.drop_entries(book.site, incident.id)
            book.save(incident.bare(incident.closed_s))
    journal.forget(book.site, before_s)
