"""Finds the slips in `dashboard.notify` that would silently page nobody."""

from __future__ import annotations

from contextlib import suppress

from radard.config.dashboard import DashboardConfig
from radard.dashboard.ward import NotFound, Ward


class PagingGaps:
    def __init__(self, config: DashboardConfig, ward: Ward) -> None:
        self.unknown_rooms: list[str] = []  # that an entry names
        self._entries = config.notify
        self._named = {site for entry in config.notify for site in entry.rooms or ()}
        self._ward = ward
        self._checked: set[str] = set()

    def review(self) -> None:
        sites = set(self._ward.sites())
        self.unknown_rooms = sorted(self._named - sites)
        for site in sites - self._checked:
            with suppress(NotFound):  # it has just been removed
                self._ward.set_problem(site, "NOT_PAGED", self._complaint(site))
        self._checked = sites

    def _complaint(self, site: str) -> str | None:
        """With no entry at all, a banner says so once for every room."""
        urgent = [entry for entry in self._entries if "high" in entry.priorities]
        if not self._entries or any(entry.rooms is None or site in entry.rooms for entry in urgent):
            return None
        return f"No entry of dashboard.notify takes high alarms from {site}."
