"""A changed contest plays what is fair, and loses nothing."""

import contextlib
import os
import shutil
import sqlite3

import pytest

import egglob
from helpers import (
    CATS,
    EGGLOB,
    FINDS_CAT,
    FINDS_CATS,
    blank_charts,
    c_entry,
    gated,
    json_output,
    open_gates,
    output,
    python_entry,
    started,
    wait_until,
)

pytestmark = blank_charts

SCAT, ACTS = "SCAT" + "X" * 12, "CATSA" + "X" * 11
TWO = {"a.py": FINDS_CAT, "b.py": FINDS_CATS}
SLOW_ON_SCAT = python_entry("time.sleep(0.5 * (puzzle[0] == ord('S')))\nreturn 0")
GREEDY_ON_SCAT = python_entry("hoard = b'x' * (150 * 2**20 * (puzzle[0] == ord('S')))\nreturn 0")


def contest(arena, files=TWO, *, rules=None, rulings=None, **sequences):
    listed = [{"name": name, "puzzles": grids} for name, grids in sequences.items()]
    return arena.contest(files, sequences=listed, rules=rules, rulings=rulings)


def stored_attempts():
    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database:
        return set(database.execute("SELECT entry, heat, puzzle, verdict, wall_ns FROM attempts"))


def amend(path):
    """Returns why each entry played each sequence. The dry run must have foretold just that."""
    file = path.with_name("out") / "results.sqlite"
    content, before = file.read_bytes(), stored_attempts()
    foretold = egglob.dry_run(path, "out").plays
    assert file.read_bytes() == content
    rows = egglob.run(path, "out", amend="For a reason").results()
    assert before <= stored_attempts()
    assert len(stored_attempts() - before) == foretold.puzzles.sum()
    new = rows[rows.heat > max(heat for _, heat, *_ in before)]
    why = {(row.entry, row.sequence): row.why for row in foretold.itertuples()}
    assert set(zip(new.entry, new.sequence, strict=True)) == set(why)
    return why


def by_both(sequence, why):
    return {("a", sequence): why, ("b", sequence): why}


def test_sequences_come_and_go_and_only_new_puzzles_are_played(arena):
    run = egglob.run(contest(arena, main=[CATS], old=[ACTS]), "out")
    moved = contest(arena, first=[SCAT], practice=[CATS])
    with pytest.raises(egglob.InputError, match=r"(?s)'first' is new.*--amend REASON"):
        egglob.run(moved, "out")
    assert amend(moved) == by_both("first", "the sequence is new to it")
    rows = run.results(entry="a")  # an object from before the amendment sees it too
    assert rows[["puzzle", "sequence", "grid", "heat"]].values.tolist() == [
        [1, "first", SCAT, 3],
        [2, "practice", CATS, 1],
    ]
    assert amend(contest(arena, old=[ACTS], practice=[CATS])) == {}
    assert list(run.leaderboard().word_points) == [4, 2]
    assert "differences: 0" in output("rejudge", "out")
    assert "'old' is back" in run.record().decision.iloc[-1]


def test_a_changed_sequence_is_played_by_all_and_the_old_attempts_can_be_seen(arena):
    egglob.run(contest(arena, one=[CATS], two=[CATS, SCAT]), "out")
    changed = contest(arena, one=[CATS], two=[CATS, ACTS])
    assert amend(changed) == by_both("two", "the sequence has changed")
    assert "heat 2" in (now := output("explain", "out", "b", 3))
    assert "Verdict: ok" in now
    then = output("explain", "out", "b", 3, "--heat", 2)
    assert "no longer counts: its sequence was changed" in then
    assert "Verdict: illegal_word" in then
    assert "--heat 2 out b 3" in then
    assert amend(changed) == {}
    assert list(egglob.load("out").record().reason) == ["For a reason"]


@pytest.mark.parametrize(
    ("code", "limit", "low", "high", "verdict"),
    [
        (SLOW_ON_SCAT, "time_limit_s", 0.25, 5, "timeout"),
        (GREEDY_ON_SCAT, "memory_mb", 100, 600, "memory"),
    ],
    ids=["time", "memory"],
)
def test_an_amended_limit_replays_everything(arena, code, limit, low, high, verdict):
    def with_limit(value):
        files = {"a.py": FINDS_CAT, "b.py": code}
        return contest(arena, files, rules={limit: value}, one=[CATS], two=[CATS, SCAT])

    run = egglob.run(with_limit(low), "out")
    assert run.results().verdict.iloc[-1] == verdict
    why = f"it played under another {limit}"
    assert amend(with_limit(high)) == by_both("one", why) | by_both("two", why)
    assert set(run.results().verdict) == {"ok"}
    assert amend(with_limit(low)) == {}
    assert run.results().verdict.iloc[-1] == verdict


def test_a_lowered_limit_replays_an_entry_that_was_withdrawn_meanwhile(arena):
    both = {"a.py": FINDS_CAT, "b.py": SLOW_ON_SCAT}
    egglob.run(contest(arena, both, one=[CATS], two=[SCAT]), "out")
    lower = {"rules": {"time_limit_s": 0.25}, "one": [CATS], "two": [SCAT]}
    amend(contest(arena, {"a.py": FINDS_CAT}, **lower))
    assert set(amend(contest(arena, both, **lower))) == {("b", "one"), ("b", "two")}


def test_a_penalty_needs_only_scoring_and_a_price_needs_play(arena):
    run = egglob.run(contest(arena, one=[SCAT]), "out")
    assert amend(contest(arena, rules={"penalty": 7, "time_rounding": "floor"}, one=[SCAT])) == {}
    assert list(run.leaderboard().penalties) == [0, 7]
    dearer = contest(arena, rules={"ms_per_point": 5}, one=[SCAT])
    assert amend(dearer) == by_both("one", "it played under another ms_per_point")
    first, second = run.record().decision
    assert "penalty was unset and is now 7, which needs only scoring" in first
    assert "ms_per_point was 20 and is now 5, which needs play" in second


def test_a_dry_run_makes_no_folder_and_an_amendment_needs_a_run_and_a_reason(arena):
    path = contest(arena, one=[CATS])
    assert "Attempts to play: 2." in output("run", path, "--out", "out", "--dry-run")
    with pytest.raises(egglob.InputError, match="no run here to amend"):
        egglob.run(path, "out", amend="Why not")
    with pytest.raises(egglob.InputError, match="a reason needs"):
        egglob.run(path, "out", amend=" ")
    assert not (arena.folder / "out").exists()


def test_a_kill_during_an_amendment_loses_nothing(arena):
    files = {"a.py": FINDS_CAT, "b.py": gated("puzzle[0] == ord('S')", "return 0")}
    run = egglob.run(contest(arena, files, one=[CATS], two=[ACTS]), "out")
    before, first = stored_attempts(), run.results()
    path = contest(arena, files, one=[CATS], two=[ACTS, SCAT, SCAT])
    amending = [*EGGLOB, "run", path, "--out", "out", "--amend", "Longer", "--no-report"]
    with started(amending) as judge:
        wait_until(lambda: stored_attempts() - before)
        judge.kill()
    assert before < stored_attempts()
    assert set(run.leaderboard().status) == {"incomplete"}
    with started(amending) as judge:
        assert open_gates(judge) == 0
    assert list(run.leaderboard().puzzles) == [4, 4]
    assert list(run.record().reason) == ["Longer"]
    egglob.run(contest(arena, files, one=[CATS], two=[ACTS]), "out", amend="As it was")
    assert run.results().equals(first)


def test_a_build_error_is_stored_once_however_often_it_is_tried(arena):
    path = contest(arena, {"a.c": "#error " + "long " * 500}, one=[CATS] * 200, two=[SCAT] * 200)
    sizes = []
    for _ in range(3):
        rows = egglob.run(path, "out").results()
        sizes.append(len(stored := (arena.folder / "out/results.sqlite").read_bytes()))
    assert (len(rows), rows.detail.nunique(), "error: #error long" in rows.detail[0]) == (400, 1, 1)
    assert "#error long" in output("explain", "out", "a", 400)
    assert stored.count(b"error: #error") == 1
    assert sizes[-1] < sizes[0] + 10_000


def wanting_3_gb(otherwise):
    wanted = f"void *volatile block = malloc(3L << 30); if (!block) {{ {otherwise} }}"
    return c_entry(f"{wanted} wordsFound[0] = (char *)dictionary[0]; return 1;")


@pytest.mark.parametrize(("old", "new"), [(256, 2048), (2048, 256)])
def test_an_amended_memory_limit_gives_the_results_of_a_fresh_run(arena, old, new):
    files = {"dies.c": wanting_3_gb('perror("malloc"); exit(1);')}
    files["copes.c"] = wanting_3_gb("return 0;")
    run = egglob.run(contest(arena, files, rules={"memory_mb": old}, one=[CATS]), "out")
    before = list(run.results().words)
    amended = contest(arena, files, rules={"memory_mb": new}, one=[CATS])
    assert set(amend(amended)) == {("copes", "one"), ("dies", "one")}
    fresh = egglob.run(amended, "fresh").results()
    assert run.results()[["verdict", "words"]].equals(fresh[["verdict", "words"]])
    assert list(fresh.words) != before


def test_a_lowered_load_limit_holds_though_the_build_and_the_jit_are_cached(arena, monkeypatch):
    slow = 'case "$*" in *slow.c*) (ulimit -t 1; while :; do :; done);; esac'
    arena.write("bin/cc", f'#!/bin/sh\n{slow}\nexec {shutil.which("cc")} "$@"').chmod(0o755)
    monkeypatch.setenv("PATH", str(arena.folder / "bin"), prepend=os.pathsep)
    compiles = """
        note = os.environ["NUMBA_CACHE_DIR"] + "/any-settings"
        if not os.path.exists(note):
            time.sleep(1)
            os.makedirs(os.path.dirname(note), exist_ok=True) or open(note, "w").close()"""
    files = {"slow.c": c_entry("return 0;"), "jit.py": python_entry("return 0", compiles)}
    run = egglob.run(contest(arena, files, one=[CATS]), "out")
    assert set(run.results().verdict) == {"ok"}
    amend(contest(arena, files, rules={"load_limit_s": 0.3}, one=[CATS]))
    assert list(run.results().verdict) == ["build_error"] * 2


def test_a_void_may_not_pass_to_another_puzzle_unnoticed(arena):
    void = [{"void": 2, "reason": "Mistyped"}]
    egglob.run(contest(arena, rulings=void, one=[CATS, SCAT]), "out")
    with pytest.raises(egglob.InputError, match="void as number 2 is now number 3"):
        egglob.run(contest(arena, rulings=void, new=[ACTS], one=[CATS, SCAT]), "out", amend="More")
    assert egglob.load("out").results().grid.iloc[1] == SCAT
    reworded = [{"void": 2, "reason": "It was mistyped"}]
    with pytest.raises(egglob.InputError, match="void as number 2 is now number 3"):
        egglob.dry_run(contest(arena, rulings=reworded, new=[ACTS], one=[CATS, SCAT]), "out")
    with pytest.raises(egglob.InputError, match="the void puzzle 2 has been replaced"):
        egglob.dry_run(contest(arena, rulings=void, one=[CATS, ACTS]), "out")
    assert egglob.dry_run(contest(arena, rulings=reworded, one=[CATS, ACTS]), "out").needs_amend


def test_a_disqualification_outlasts_its_entry(arena):
    copied = [{"disqualify": "b", "reason": "Copied"}]
    arena.run(TWO, rulings=copied)
    run = arena.run({"a.py": FINDS_CAT}, rulings=[copied[0] | {"removed": True}])
    assert list(run.leaderboard().status) == ["finished", "disqualified"]
    assert list(run.record().kind) == ["disqualify"]
    assert "b is disqualified." in run.report().read_text()


def test_a_removed_entry_can_still_be_explained(arena):
    arena.run({"blue.py": FINDS_CAT, "glue.py": FINDS_CATS})
    arena.run({"blue.py": FINDS_CAT})
    shown = output("explain", "out", "glue", 1)
    assert "removed from the contest" in shown
    assert "2 points for 2 words" in shown
    assert [row["words"] for row in json_output("results", "out", "--entry", "glue")] == [2]


def test_places_gained_are_since_the_last_run_that_changed_the_leaderboard(arena):
    def day(**files):
        run = arena.run({f"{name}.py": code for name, code in files.items()})
        rows = json_output("leaderboard", run.folder)
        return {row["entry"]: row["places_gained"] for row in rows}

    nothing = python_entry("return 0")
    assert day(a=FINDS_CAT, b=nothing) == {"a": None, "b": None}
    labels = dict(egglob.load("out").key()[["entry", "label"]].values)
    for _ in range(2):
        assert day(a=FINDS_CAT, b=FINDS_CATS, c=nothing) == {"b": 1, "a": -1, "c": None}
    assert [line.split()[-1] for line in output("leaderboard", "out").splitlines()[2:5]] == [
        "+1",
        "-1",
        "new",
    ]
    assert dict(egglob.load("out").key()[["entry", "label"]].values) == labels | {"c": "Entry 3"}
