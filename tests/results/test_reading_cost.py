"""What reading a run asks of SQLite, counted in the steps of its virtual machine."""

import itertools
import sqlite3

import pytest

import egglob
from egglob.results.store.reader import StoredRun
from helpers import blank_charts
from made_up import answer, store_run


@pytest.fixture
def steps_to(tmp_path):
    def steps(read, puzzles):
        played = {"legal": [answer("CAT")] * puzzles, "refused": [answer("SCAT")] * puzzles}
        folder, counter = store_run(tmp_path / str(puzzles), played), itertools.count()
        connect = sqlite3.connect

        def counted(*arguments, **options):
            database = connect(*arguments, **options)
            database.set_progress_handler(lambda: next(counter) < 0, 1)
            return database

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sqlite3, "connect", counted)
            read(folder)
        return next(counter)

    return steps


@blank_charts
def test_a_reports_reading_grows_no_faster_than_the_contest(steps_to):
    def report(folder):
        egglob.load(folder).report()

    assert steps_to(report, 200) < 10 * steps_to(report, 20)


def test_the_first_answer_comes_before_the_rest_are_read(steps_to):
    def first_answer(folder):
        next(StoredRun(folder).evidence())

    assert steps_to(first_answer, 200) == steps_to(first_answer, 20)
