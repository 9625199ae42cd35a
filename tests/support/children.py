"""Puts made-up hardware where the sensor's reader runs."""

from functools import partial

from radard.sensor import reader_process

_ReaderProcess = reader_process.ReaderProcess


def in_this_process(make_reader, *_, **__):
    """Stands in for ReaderProcess, so that a test can reach the board."""
    return make_reader()


def prepare_children(prepare, monkeypatch=None):
    """Each reader's process first calls `prepare`, which is pickled, so it can't live in `__main__`.

    What it returns, if a dict, is passed on to the reader as keywords.
    """

    def start(make_reader, *arguments, **keywords):
        return _ReaderProcess(partial(_prepared, prepare, make_reader), *arguments, **keywords)

    (monkeypatch.setattr if monkeypatch else setattr)(reader_process, "ReaderProcess", start)


def _prepared(prepare, make_reader):
    keywords = prepare()
    return make_reader(**keywords if isinstance(keywords, dict) else {})
