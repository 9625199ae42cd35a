"""Who said what about an incident, and when. Entries are only added, and the facts are derived from them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Optional

from pydantic import Field
from typing_extensions import Annotated

from radard.dashboard.clock import stamp

LAST_DATE_S = 2e11
Date = Annotated[float, Field(ge=0, le=LAST_DATE_S)]
Via = Literal["dashboard", "mqtt"]


class Finding(NamedTuple):
    outcome: Optional[str] = None
    note: Optional[str] = None


class Entry(NamedTuple):
    """A row of the table `actions`. `resolve` and `amend` hold the whole finding as it stood after them."""

    at_s: Date
    action: str  # acknowledge, resolve or amend; or of a room, such as pause or erase
    by: Optional[str]
    via: Via = "dashboard"
    outcome: Optional[str] = None
    note: Optional[str] = None

    @property
    def finding(self) -> Finding:
        return Finding(self.outcome, self.note)

    def view(self) -> dict[str, Any]:
        fields = self._asdict()
        return {"at": stamp(fields.pop("at_s")), **fields}


@dataclass(frozen=True)
class Record:
    entries: tuple[Entry, ...] = ()

    def plus(self, entry: Entry) -> Record:
        return Record((*self.entries, entry))

    def of(self, *actions: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.action in actions]

    def names(self, by: str | None) -> bool:
        """Whether it has an entry by that carer. One with no name may be anybody's."""
        return any(by in (None, entry.by) for entry in self.entries)

    @property
    def findings(self) -> list[Entry]:
        return self.of("resolve", "amend")

    @property
    def finding(self) -> Finding:
        return self.findings[-1].finding if self.findings else Finding()

    @property
    def first_answer(self) -> Entry | None:
        return min(self.of("acknowledge", "resolve"), key=lambda entry: entry.at_s, default=None)

    @property
    def resolved_by(self) -> str | None:
        return next((entry.by for entry in self.of("resolve") if entry.by), None)

    @property
    def who_came(self) -> str | None:
        """Those who took the call. Whoever only writes it up afterwards did not come."""
        names = dict.fromkeys(entry.by for entry in self.of("acknowledge") if entry.by)
        return ", ".join(names) or self.resolved_by
