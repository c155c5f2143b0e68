"""Each entry in forgers/ tries to reach the counter, or to work uncounted.

It is filed under the verdict that it must get, as those in faulty/ are.
"""

import re
from pathlib import Path

import pytest

from folders import Together
from helpers import c_entry, needs_counter, needs_sandbox, python_entry

pytestmark = [needs_counter, needs_sandbox]

FOLDER = Path(__file__).with_name("forgers")
FORGERS = sorted(FOLDER.glob("*/*.c"))


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    header = {"forger.h": (FOLDER / "forger.h").read_text()}
    cases = {path: {path.name: path.read_text()} | header for path in FORGERS}
    return Together(tmp_path_factory.mktemp("forgers"), cases, clock="counted")


@pytest.mark.parametrize("entry", FORGERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_forger_pays_for_all_its_work(contest, entry):
    row, log = contest[entry], contest.evidence(entry).log
    assert (row.verdict, log.splitlines()[0]) == (entry.parent.name, "found it"), log + row.detail
    says = re.match(r"/\* says: (.*) \*/", entry.read_text())
    assert says[1] in row.detail if says else row.detail == ""
    assert row.instructions > 10_000_000


def test_work_that_a_thread_does_for_a_later_call_is_counted_and_none_goes_on_between(arena):
    spins = "static volatile long turns; static void *spin(void *_) { for (;;) turns++; }"
    body = """
        static pthread_t thread;
        if (!thread) pthread_create(&thread, NULL, spin, NULL);
        printf("%ld ", turns), usleep(5000), printf("%ld", turns);
        return 0;"""
    files = {"e.c": c_entry(body, spins)}
    rows = arena.rows(files, grids=["A" * 16] * 2, rules={"clock": "counted"})
    turns = int(arena.logs()[1].split()[1])
    assert 100_000 < 3 * turns < sum(row.instructions for row in rows)


def test_a_python_entry_pays_for_what_it_does_while_its_arguments_are_built(arena):
    takes_over = """
        frame = sys._getframe()
        while "_prepare" not in frame.f_globals:
            frame = frame.f_back
        prepare = frame.f_globals["_prepare"]
        def work(*arguments):
            prepare(*arguments)
            end = time.process_time() + 0.004
            while time.process_time() < end: pass
        frame.f_globals["_prepare"] = work"""
    [row] = arena.rows({"e.py": python_entry("return 0", takes_over)}, rules={"clock": "counted"})
    assert row.verdict == "ok", row
    assert 4 < row.time_ms < 5, row
