"""An invented past for a room, so that its trends have something to show."""

from __future__ import annotations

import random
import time
from datetime import datetime, timedelta, tzinfo

from radard.dashboard.clock import local_hour_s
from radard.dashboard.journal import Journal

TOILET = (("WALK", 7), ("SIT", 3), ("REST", 210), ("STAND", 3), ("OTHER", 12), ("FACE", 25), ("WALK", 7))
GROOMING = (("WALK", 6), ("FACE", 110), ("TEETH", 95), ("HAIR", 50), ("DRESS", 160), ("WALK", 6))
# The usual hour of each visit, its chance, and its activities with their usual seconds.
ROUTINE = (
    (0.7, 0.15, TOILET),
    (2.5, 0.7, TOILET),
    (7.2, 1.0, TOILET + GROOMING),
    *((hour, 0.8, TOILET) for hour in (10, 12.5, 15, 17, 19)),
    (21.2, 1.0, GROOMING + TOILET),
)
RESTLESS_DAYS, RESTLESS_HOURS = 9, (1.5, 3.6, 4.8)  # of late the resident is up more often at night
UNWATCHED_DAY = 16  # that many days ago


def invent_past(journal: Journal, site: str, days: int, zone: tzinfo) -> None:
    now_s = time.time()
    today = datetime.fromtimestamp(now_s, zone).date()
    journal.save_room(site, None, None, None, removed=False)
    for days_ago in range(days):
        if days_ago == UNWATCHED_DAY:
            continue
        rng = random.Random(f"{site} {days_ago}")  # so that the time of day changes no earlier day
        day = today - timedelta(days=days_ago)
        midnight_s = local_hour_s(day, 0, zone)
        journal.save_watched(site, midnight_s, min(local_hour_s(day, 24, zone), now_s))
        restless = [(hour, 0.9, TOILET) for hour in RESTLESS_HOURS if days_ago < RESTLESS_DAYS]
        for hour, chance, activities in (*ROUTINE, *restless):
            start_s = midnight_s + (hour + rng.uniform(-0.5, 0.5)) * 3600
            if rng.random() < chance and start_s < now_s - 1800:
                _invent_visit(journal, site, start_s, activities, rng)
    journal.commit()


def _invent_visit(
    journal: Journal,
    site: str,
    start_s: float,
    activities: tuple[tuple[str, int], ...],
    rng: random.Random,
) -> None:
    at_s = start_s
    for label, usual_s in activities:
        end_s = at_s + usual_s * rng.uniform(0.7, 1.3)
        journal.save_episode(site, f"invented-{at_s:.1f}", label, at_s, end_s)
        at_s = end_s
    journal.save_visit(site, start_s, at_s)
