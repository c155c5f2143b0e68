"""Each entry in faulty/ is filed under the verdict that it must get.

A `says:` comment in its first line gives words that the detail must have. Every entry stops by
itself, and runs confined and under tight limits besides.
"""

import functools
import re
from pathlib import Path

import pytest

from egglob.execution.log import LOG_BYTES
from folders import Together
from helpers import CATS, FINDS_CAT, c_entry, needs_sandbox, python_entry

FAULTY = sorted(path for path in Path(__file__).with_name("faulty").glob("*/*") if path.is_file())


def limits_for(entry):
    """On time and on loading."""
    return 0.3 if entry.parent.name == "timeout" else 20, 1 if "hangs" in entry.name else 60


@pytest.fixture(scope="module")
def contests(tmp_path_factory):
    @functools.cache
    def contest_under(limits):
        cases = {
            path: {path.name: path.read_text()} for path in FAULTY if limits_for(path) == limits
        }
        rules = {"time_limit_s": limits[0], "load_limit_s": limits[1], "memory_mb": 150}
        return Together(tmp_path_factory.mktemp("faulty"), cases, **rules)

    return contest_under


@needs_sandbox
@pytest.mark.parametrize("entry", FAULTY, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_verdict(contests, entry):
    verdict, contest = entry.parent.name, contests(limits_for(entry))
    row = contest[entry]
    assert row.verdict == verdict, row.detail
    says = re.match(r"\W+says: (.*?)( \*/| })?\n", entry.read_text())
    assert says[1] in row.detail if says else row.detail == ""
    assert len(contest.evidence(entry).log) < 2 * LOG_BYTES
    if verdict not in ("ok", "build_error"):
        assert (row.score, row.word_points) == (-limits_for(entry)[0] * 50, 0)
    left_an_answer = verdict not in ("build_error", "crash", "memory", "timeout")
    assert (row.phase == "judging") == (row.cause == "") == left_an_answer


@needs_sandbox
@pytest.mark.parametrize(
    ("file", "phase", "cause"),
    [
        ("build_error/syntax.c", "building", "compiler_error"),
        ("build_error/hangs-compiling.cpp", "building", "compiler_limit"),
        ("build_error/no-function.c", "building", "no_function"),
        ("build_error/no-function.py", "loading", "no_function"),
        ("build_error/hangs-loading.py", "loading", "time_limit"),
        ("timeout/sleeps.py", "playing", "time_limit"),
        ("crash/aborts.c", "playing", "signal"),
        ("crash/exits-with-0.c", "playing", "exit"),
        ("crash/raises.py", "playing", "exception"),
        ("crash/overflows-the-stack.c", "playing", "stack_overflow"),
        ("crash/too-many-threads.c", "playing", "thread_limit"),
        ("crash/fills-its-scratch.py", "playing", "scratch_limit"),
        ("memory/hog.c", "playing", "memory_limit"),
        ("memory/bad-alloc.cpp", "playing", "allocation_refused"),
    ],
)
def test_a_failure_has_its_phase_and_its_cause(contests, file, phase, cause):
    entry = Path(__file__).with_name("faulty") / file
    row = contests(limits_for(entry))[entry]
    assert (row.phase, row.cause) == (phase, cause)


def test_a_failure_costs_one_puzzle_and_no_other_entry_anything(arena):
    fails_once = python_entry("assert dimension == 4\nwordsFound[0] = 'CAT'\nreturn 1")
    run = arena.run(
        {"a.py": fails_once, "b.py": FINDS_CAT, "c.py": "syntax error"},
        grids=[CATS, CATS + "X" * 9, CATS],
        rules={"time_limit_s": 300},
    )
    assert list(run.results().verdict) == ["ok", "crash", "ok"] + ["ok"] * 3 + ["build_error"] * 3
    board = run.leaderboard().set_index("entry")
    assert list(board.index) == ["b", "a", "c"]
    assert (board.penalties["a"], board.word_points["a"], board.failures["a"]) == (15000, 2, 1)
    assert list(board["rank"].isna()) == [False, False, True]


def test_a_pointer_from_an_earlier_dictionary_is_refused(arena):
    keeps = c_entry(
        "static const char *kept; if (!kept) kept = dictionary[0];"
        "wordsFound[0] = (char *)kept; return 1;"
    )
    arena.write("same-size.txt", "CAT CATS SCAN".replace(" ", "\n"))
    puzzles = [{"grid": CATS}, {"grid": CATS, "dictionary": "same-size.txt"}]
    first, second = arena.rows({"keeps.c": keeps}, puzzles=puzzles)
    assert (first.verdict, second.verdict) == ("ok", "bad_output")
    assert "earlier dictionary" in second.detail


@pytest.mark.parametrize(
    "files",
    [
        {
            "e.c": c_entry(
                "static int n; if (!n++) wordsFound[0] = (char *)dictionary[0]; return 1;"
            )
        },
        {"e.py": python_entry("if next(n): wordsFound[0] = 'CAT'\nreturn 1", "n = iter([1, 0])")},
    ],
    ids=["c", "python"],
)
def test_the_last_calls_claims_are_cleared(arena, files):
    assert [row.verdict for row in arena.rows(files, grids=[CATS] * 2)] == ["ok", "bad_output"]


def test_the_log_keeps_what_was_printed_before_a_crash(arena):
    arena.run({"e.c": c_entry('puts("so far"); abort();')})
    assert arena.logs() == ["so far\n"]


def test_a_brief_spike_of_memory_is_laid_to_its_own_call_among_quiet_ones(arena):
    spike = """
        size_t size = dimension == 5 ? 12 << 20 : 0;
        if (size) munmap(mmap(0, size, 3, MAP_PRIVATE | MAP_ANON | MAP_POPULATE, -1, 0), size);
        return 0;"""
    grids = [*[CATS] * 5, "X" * 25, CATS]
    rows = arena.rows({"e.c": c_entry(spike, "#include <sys/mman.h>")}, grids=grids)
    peaks = [row.peak_memory_mb for row in rows]
    assert peaks[4] + 10 < peaks[5] == peaks[6]


def test_a_thread_too_many_is_seen_in_its_own_call_though_it_takes_no_new_page(arena):
    top = """
        static void *rest(void *_) { for (;;) pause(); }
        static void start(char *stack) {
          pthread_t thread; pthread_attr_t how;
          pthread_attr_init(&how); pthread_attr_setstack(&how, stack, 1 << 16);
          pthread_create(&thread, &how, rest, 0);
        }"""
    entry = c_entry("static long n; start((char *)privStorage + (n++ << 16)); return 0;", top)
    rows = arena.rows({"e.c": entry}, grids=[CATS] * 64)
    assert [row.verdict for row in rows] == ["ok"] * 63 + ["crash"]
