"""What a release stored opens whole. The fixtures never change."""

import contextlib
import hashlib
import re
import shutil
import sqlite3

import pytest
import yaml

import clock
import egglob
from egglob.api import runs
from egglob.baselines.file import read_baseline
from egglob.output.tables import records
from egglob.results.store.reader import StoredRun
from egglob_reports.view import View
from helpers import CATS, FINDS_CAT, FIXTURES, SOON, blank_charts, json_output, output
from made_up import answer, store_run


@pytest.mark.parametrize("fixture", ["run-v1", "run-v4", "run-v5"])
@blank_charts
def test_a_results_file_opens_whole_and_is_not_changed(arena, fixture):
    shutil.copytree(FIXTURES / fixture, "run")
    board = [
        (row["rank"], row["entry"], row["word_points"], row["failures"])
        for row in json_output("leaderboard", "run")
    ]
    assert board == [(1, "finder", 4, 0), (2, "cheat", 0, 3), (None, "broken", 0, 0)]
    assert "differences: 0" in output("rejudge", "run")
    assert "Log:\n  guessing" in output("explain", "run", "cheat", 1)
    assert egglob.load("run").report().exists()
    stored = (folder / "results.sqlite" for folder in (arena.folder / "run", FIXTURES / fixture))
    assert next(stored).read_bytes() == next(stored).read_bytes()


def test_a_baseline_of_format_1_opens_whole():
    baseline = read_baseline(FIXTURES / "baseline-v1.json")
    assert baseline.entry == "finder"
    assert [attempt.word_points for attempt in baseline.attempts] == [2, 2, 0]
    found = egglob.compare(FIXTURES / "baseline-v1.json", f"{FIXTURES}/run-v1:finder")
    rows = found.puzzles.sort_values("puzzle")
    assert list(rows.word_points_old) == list(rows.word_points_new) == [2, 2, 0]
    assert list(rows.time_ms_old) == pytest.approx(list(rows.time_ms_new), abs=0.001)
    against_a_cheat = egglob.compare(FIXTURES / "baseline-v1.json", f"{FIXTURES}/run-v1:cheat")
    assert not against_a_cheat.ok
    assert len(against_a_cheat.new_failures) == 3


def test_a_baseline_of_format_2_opens_whole_and_plays_again():
    path = FIXTURES / "baseline-v2.json"
    stored, again = read_baseline(path), egglob.compare(path, path)
    assert again.ok
    assert again.stored == {}
    rows = again.puzzles.sort_values("puzzle")
    assert list(rows.grid) == [attempt.grid for attempt in stored.attempts]
    assert list(rows.word_points_old) == [attempt.word_points for attempt in stored.attempts]


def contest_of_the_fixture(arena, *more, **rules):
    """Its contest file, made again from what it stores."""
    shutil.copytree(FIXTURES / "run-v1", "run", dirs_exist_ok=True)
    run = StoredRun(arena.folder / "run")
    sources = [run.entry(name).source for name, *_ in run.entries()]
    files = {name: code for source in sources for name, code in source.files.items()}
    sampled = {"grid": run.puzzles[3].grid, "dictionary": {"sample": {"min": 2, "max": 2}}}
    sequences = [
        {"name": "one", "puzzles": [run.puzzles[1].grid, run.puzzles[2].grid]},
        {"name": "two", "puzzles": [sampled]},
    ]
    return arena.contest(files | dict.fromkeys(more, FINDS_CAT), sequences=sequences, rules=rules)


def format_and_tables(folder):
    with contextlib.closing(sqlite3.connect(f"{folder}/results.sqlite")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE sql IS NOT NULL")
        columns = {
            n: database.execute(f"PRAGMA table_info({n})").fetchall() for (n,) in list(tables)
        }
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        return database.execute("PRAGMA user_version").fetchone()[0], columns


def test_a_run_of_format_1_is_migrated_when_it_resumes(arena):
    contest = contest_of_the_fixture(arena, "late.py")
    before = egglob.load("run").results().query("entry != 'broken'")
    after = egglob.run(contest, "run").results()
    assert records(after[after.entry.isin(before.entry)]) == records(before)
    assert (after.entry == "late").sum() == 3
    assert "Log:\n  guessing" in output("explain", "run", "cheat", 1)
    shutil.copytree(FIXTURES / "run-v4", "released")
    egglob.run(contest, "released", amend="Other rules")
    shutil.copytree(FIXTURES / "run-v5", "last")
    egglob.run(contest, "last")
    new = format_and_tables(egglob.run(contest, "new").folder)
    assert [format_and_tables(folder) for folder in ("run", "released", "last")] == [new] * 3


def test_a_format_that_no_release_wrote_is_refused(arena):
    shutil.copytree(FIXTURES / "run-v4", "run")
    with contextlib.closing(sqlite3.connect("run/results.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(egglob.InputError, match="no release of egglob wrote results format 3"):
        egglob.load("run")


def test_of_the_entries_that_format_4_stored_only_those_that_are_read_anew_play_again(arena):
    shutil.unpack_archive(FIXTURES / "shapes-v4.zip", arena.folder)
    assert set(egglob.dry_run("contest.yaml", "run").plays.entry) == {"raises", "tested", "twins"}
    rows = egglob.load("run").results().set_index("entry")
    assert (rows.phase["raises"], rows.phase["aborts"], rows.phase["lone"]) == (
        "loading",
        "playing",
        "judging",
    )
    anonymous = View(runs.standings([arena.folder / "run"], anonymous=True)).results().detail
    assert {"killed by SIGABRT", "(the reason is withheld, since it may name an entry)", ""} == set(
        anonymous
    )


def whole_report(run, named=False):
    files = run.report(named=named).parent.iterdir()
    return "".join(path.read_text() for path in files if path.suffix != ".png")


@blank_charts
def test_an_open_run_of_format_5_keeps_its_secrets_and_goes_on(arena):
    shutil.unpack_archive(FIXTURES / "stages-v5.zip", arena.folder)
    run = egglob.load("open")
    clock.go_past(SOON)
    assert run.stage == "open"
    assert list(run.results().query("void").puzzle) == [3] * 3
    assert not re.search("CATSQWER|Ann|Li\\b", whole_report(run))
    named = whole_report(run, named=True)
    assert "Li (B)" in named
    assert not re.search("CATSQWER|s770|hospital|Absent", named)

    assert set(egglob.dry_run("contest.yaml", "open").plays.query("sequence != 'final'").entry) == {
        "s7705"
    }
    board = egglob.run("contest.yaml", "open").leaderboard().set_index("id")
    assert board.word_points["s7703"] == 1  # by her upload
    assert "CATSQWER" not in whole_report(run)


@blank_charts
def test_a_closed_run_of_format_5_is_released_and_keeps_its_provisional_ranks(arena):
    def ranks():
        return run.leaderboard().set_index("id").provisional_rank.dropna().to_dict()

    shutil.unpack_archive(FIXTURES / "stages-v5.zip", arena.folder)
    run, as_published = egglob.load("closed"), {"s7705": 1, "s7701": 2, "s7702": 3, "s7703": 4}
    assert (run.stage, ranks()) == ("over", as_published)
    page = whole_report(run, named=True)
    assert "CATSQWER" in page
    assert "CATSMNBVYG" in page
    assert "s770" not in page

    contest = yaml.safe_load(arena.folder.joinpath("closed.yaml").read_text())
    contest["rulings"].append({"adjust": "s7703", "points": 300, "reason": "Appeal"})
    egglob.run(arena.write("closed.yaml", yaml.safe_dump(contest)), "closed")
    assert ranks() == as_published
    assert run.release() == []
    with pytest.raises(egglob.InputError, match="Give it new puzzles"):
        egglob.run("contest.yaml", "closed", amend="More time")


@blank_charts
def test_a_run_of_format_5_that_reopened_needs_another_final_and_keeps_reasons_private(arena):
    shutil.unpack_archive(FIXTURES / "stages-v5.zip", arena.folder)
    amendments = {
        "Was ill": '["New or changed entries: 1."]',
        "More time": '["The final had begun, so its puzzles may be known. It no longer counts."]',
    }
    with contextlib.closing(sqlite3.connect("closed/results.sqlite")) as database, database:
        database.execute("UPDATE contest SET closes = ?, has_closed = 0, in_final = 0", [SOON])
        insert = "INSERT INTO amendments (made, reason, changes) VALUES (?, ?, ?)"
        database.executemany(insert, ((SOON, *item) for item in amendments.items()))
    report = whole_report(egglob.load("closed"), named=True)
    assert [reason for reason in amendments if reason in report] == ["More time"]
    with pytest.raises(egglob.InputError, match="Give it new puzzles"):
        egglob.run("contest.yaml", "closed")


def test_what_format_5_let_count_through_an_amended_limit_still_counts(arena):
    contest = contest_of_the_fixture(arena, penalty=0)
    shutil.copytree(FIXTURES / "run-v5", "last")
    with contextlib.closing(sqlite3.connect("last/results.sqlite")) as database, database:
        database.execute("UPDATE sittings SET rules = json_set(rules, '$.time_limit_s', 1)")
    assert set(egglob.dry_run(contest, "last").plays.entry) == {"broken"}


def test_format_5s_token_and_upload_stay_with_an_id_that_was_saved_as_a_number(arena):
    shutil.unpack_archive(FIXTURES / "stages-v5.zip", arena.folder)
    with contextlib.closing(sqlite3.connect("open/results.sqlite")) as database, database:
        for table in ("competitors", "tokens"):
            database.execute(f"UPDATE {table} SET roster_id = '7703.0' WHERE roster_id = 's7703'")
    roster = arena.folder / yaml.safe_load((arena.folder / "contest.yaml").read_text())["roster"]
    roster.write_text(roster.read_text().replace("s7703", "7703.0"))
    assert egglob.invite("contest.yaml", "open").empty
    assert StoredRun(arena.folder / "open").uploaded(rejected=[]).keys() == {"id:7703"}


@pytest.mark.parametrize(("run", "state"), [("open", "done"), ("closed", "superseded")])
def test_what_format_5_replaced_plays_only_if_the_contest_is_still_open(arena, run, state):
    shutil.unpack_archive(FIXTURES / "stages-v5.zip", arena.folder)
    with contextlib.closing(sqlite3.connect(f"{run}/results.sqlite")) as database, database:
        database.execute(
            "INSERT INTO uploads (number, id, competitor, received, file, sha256, size,"
            " request_key, state) SELECT 99, 'replaced', competitor, received, 'a.py', '', 1, '',"
            " 'superseded' FROM uploads WHERE outcome = 'ok' LIMIT 1"
        )
        database.execute("INSERT INTO upload_files VALUES (99, ?)", [FINDS_CAT.encode()])
    contest = arena.folder / ("contest.yaml" if run == "open" else "closed.yaml")
    terms = yaml.safe_load(contest.read_text())
    terms.setdefault("rulings", []).append({"adjust": "s7703", "points": -1, "reason": "Late"})
    contest.write_text(yaml.safe_dump(terms))
    assert egglob.run(contest, run).submissions().state.iloc[-1] == state


def test_a_refused_run_is_not_migrated(arena):
    with pytest.raises(egglob.InputError, match="other rules"):
        egglob.run(contest_of_the_fixture(arena, ms_per_point=1), "run")
    assert format_and_tables("run")[0] == 1
    assert "needs play" in str(egglob.dry_run("contest.yaml", "run"))
    assert format_and_tables("run")[0] == 1


def test_a_run_of_format_1_can_be_amended_and_keeps_its_labels(arena):
    contest = contest_of_the_fixture(arena, penalty=0)
    labels = {"Entry 1": "cheat", "Entry 2": "broken", "Entry 3": "finder"}  # as in its report
    assert dict(egglob.load("run").key()[["label", "entry"]].values) == labels
    before = egglob.load("run").results().query("entry != 'broken'")
    more = yaml.safe_load(contest.read_text())
    more["sequences"].append({"name": "three", "puzzles": [CATS]})
    more["rulings"] = [{"adjust": "cheat", "points": 100, "reason": "Pity"}]
    contest.write_text(yaml.safe_dump(more))

    run = egglob.run(contest, "run", amend="One more")
    assert list(run.results().query("entry != 'broken' and puzzle < 4").wall_ms) == [
        *before.wall_ms
    ]
    board = run.leaderboard()
    assert [*zip(board.entry, board.places_gained, strict=True)][:2] == [
        ("cheat", 1),
        ("finder", -1),
    ]
    assert dict(run.key()[["label", "entry"]].values) == labels
    sha256 = hashlib.sha256((arena.folder / "finder.py").read_bytes()).hexdigest()
    assert sha256 in set(egglob.load(FIXTURES / "run-v1").key().source_sha256)


def test_format_4_holds_amendments_and_rulings():
    record = egglob.load(FIXTURES / "run-v4").record()
    assert [*zip(record.kind, record.reason, strict=True)] == [
        ("amendment", "More time"),
        ("adjust", "Late"),
    ]


@pytest.mark.parametrize("arguments", [["rejudge"], ["report"], ["explain", "a", "1"]])
def test_a_damaged_word_list_is_named_and_changes_no_verdict(tmp_path, arguments):
    store_run(tmp_path, {"a": [answer("CAT")]})
    with contextlib.closing(sqlite3.connect(tmp_path / "results.sqlite")) as database, database:
        database.execute("UPDATE word_lists SET words = substr(words, 1, 9)")
    with pytest.raises(egglob.InputError, match=r"the stored word list words\.txt is damaged"):
        output(arguments[0], tmp_path, *arguments[1:])
