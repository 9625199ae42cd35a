"""The export of episodes, which writes its lines by itself for speed."""

from contextlib import closing
from datetime import datetime, timezone

import numpy as np
import pytest

pytest.importorskip("tzlocal")

from radard.common.spreadsheet import as_csv
from radard.dashboard.clock import DAY_S, home_zone, local_times
from radard.dashboard.database import Database
from radard.dashboard.export import to_csv
from radard.dashboard.history import RoomHistory
from radard.dashboard.journal import Journal
from tests.support.dashboard import dashboard

HEADS = ("label", "what", "start", "zone", "duration_s", "site", "room")
CLOCKS_GO_BACK_S = datetime(2026, 10, 25, 1, tzinfo=timezone.utc).timestamp()


@pytest.mark.parametrize("name", ["UTC", "Europe/London", "America/St_Johns", "Australia/Lord_Howe"])
def test_local_times_are_those_of_datetime_all_year(name):
    zone, halves_s = home_zone(name), CLOCKS_GO_BACK_S + np.arange(0, 365 * DAY_S, 1800)
    times_s = [*halves_s, *(halves_s - 0.4)]
    moments = [datetime.fromtimestamp(each, zone) for each in times_s]
    texts, offsets_s = local_times(times_s, zone)
    assert texts == [f"{each:%Y-%m-%d %H:%M:%S}" for each in moments]
    assert offsets_s == [each.utcoffset().total_seconds() for each in moments]


def test_episodes_are_written_as_any_other_table(tmp_path):
    database, odd = Database(tmp_path), '=A1;"é"\r\n'
    with closing(Journal(database)) as journal:
        journal.save_episode("b", "1", "REST", CLOCKS_GO_BACK_S - 0.5, CLOCKS_GO_BACK_S + 61.74)
        journal.save_episode("b", "2", odd, CLOCKS_GO_BACK_S, CLOCKS_GO_BACK_S + 3)
    with database.transaction() as connection:
        zone, now_s = home_zone("Europe/London"), CLOCKS_GO_BACK_S + DAY_S
        rooms = [(odd, RoomHistory(connection, site, zone, now_s, 90)) for site in "ab"]
        written = b"".join(to_csv(rooms, "episodes", 90))
    rows = [
        ("REST", "Seated", "2026-10-25 01:59:59", "UTC+0100", 62.2, "b", odd),
        (odd, odd, "2026-10-25 01:00:00", "UTC+0000", 3.0, "b", odd),
    ]
    assert written == as_csv([HEADS, *rows])


def test_no_rooms_give_the_headings_and_an_unknown_room_is_refused(broker, tmp_path):
    with dashboard(broker.config, tmp_path) as client:
        assert client.get("/api/export?table=episodes").content == as_csv([HEADS])
        assert client.get("/api/export?table=episodes&site=flat-9").status_code == 404
