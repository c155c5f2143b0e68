"""A ruling stays on its person, or the run refuses before it changes anything."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

import egglob
from egglob.results.store.reader import StoredRun
from helpers import FINDS_CAT, FINDS_CATS, FIXTURES, blank_charts, c_entry, output

pytestmark = blank_charts

ROSTER = "id,name\ns01,Ann\ns02,Bob\n"


def hold(arena, files, *rulings, roster=None):
    """The inbox holds just `files`. Returns each competitor's status and adjustment."""
    shutil.rmtree("inbox", ignore_errors=True)
    for name, code in files.items():
        arena.write(f"inbox/{name}", code)
    arena.write("class.csv", roster or "")
    keys = {"roster": roster and "class.csv", "rulings": list(rulings)}
    board = arena.run(entries=["inbox/*"], **keys).leaderboard()
    return {row.entry: row.adjustment or row.status for row in board.itertuples()}


def refused(arena, cause, *arguments, **keys):
    before = Path("out/results.sqlite").read_bytes()
    with pytest.raises(egglob.InputError, match=rf"contest\.yaml:\d+: .*{cause}"):
        hold(arena, *arguments, **keys)
    assert Path("out/results.sqlite").read_bytes() == before


def out(name, **more):
    return {"disqualify": name, "reason": "Copied"} | more


def late(name, **more):
    return {"adjust": name, "points": -5, "reason": "Late"} | more


def test_it_follows_through_a_late_roster_and_a_corrected_name(arena):
    files = {"hw_s01.py": FINDS_CATS, "hw_s02.py": FINDS_CAT}
    rulings = (out("hw_s01"), late("hw_s02"))
    hold(arena, files, *rulings)
    assert hold(arena, files, *rulings, roster=ROSTER) == {"Ann": "disqualified", "Bob": -5}
    corrected = ROSTER.replace("Ann", "Anne")
    assert hold(arena, files, *rulings, roster=corrected) == {"Anne": "disqualified", "Bob": -5}
    assert hold(arena, files, out("s01"), late("Bob"), roster=corrected)["Anne"] == "disqualified"
    assert list(egglob.load("out").record().decision) == [
        "Anne is disqualified.",
        "The score of Bob is adjusted by -5.",
    ]


def test_it_passes_from_any_of_a_persons_files_to_the_person(arena):
    files = {"s01_a.py": FINDS_CAT, "s01_b.py": FINDS_CATS}
    hold(arena, files, out("s01_a"))
    found = hold(arena, files, out("s01_a"), roster=ROSTER)
    assert found == {"Ann": "disqualified", "Bob": "missing"}


def test_a_second_file_of_the_same_name_is_asked_about(arena):
    hold(arena, {"bob.py": FINDS_CAT}, out("bob"))
    both = {"bob.py": FINDS_CAT, "bob.c": c_entry("return 0;")}
    refused(arena, r"may also mean bob\.c\. Write `disqualify: inbox/bob\.py`", both, out("bob"))
    assert hold(arena, both, out("inbox/bob.py")) == {"bob.c": "finished", "bob.py": "disqualified"}
    assert list(egglob.load("out").record().kind) == ["disqualify"]


def test_a_new_name_in_entry_yaml_does_not_shake_it_off(arena):
    hold(arena, {"bob/main.py": FINDS_CAT}, out("bob"))
    renamed = {"bob/main.py": FINDS_CATS, "bob/entry.yaml": "name: Innocent"}
    assert hold(arena, renamed, out("bob")) == {"Innocent": "disqualified"}


def test_a_renamed_file_is_asked_about_until_the_ruling_says_which_it_is(arena):
    hold(arena, {"ann.py": FINDS_CAT}, late("ann"))
    renamed = {"ann_v2.py": FINDS_CATS}
    refused(
        arena,
        "may be back as ann_v2.*`adjust: inbox/ann_v2.py`.*removed: true",
        renamed,
        late("ann"),
    )
    assert hold(arena, renamed, late("ann_v2")) == {"ann_v2": -5}
    assert hold(arena, {"zed.py": FINDS_CAT}, late("ann_v2", removed=True)) == {"zed": "finished"}


def test_after_its_entry_has_left_only_the_same_code_is_asked_about(arena):
    hold(arena, {"a.py": FINDS_CAT, "cheat.py": FINDS_CATS}, out("cheat"))
    hold(arena, {"a.py": FINDS_CAT}, out("cheat"))
    files = {"a.py": FINDS_CAT, "b.py": FINDS_CAT}
    assert hold(arena, files, out("cheat"))["cheat"] == "disqualified"
    refused(arena, "may be back as c\\.", files | {"c.py": FINDS_CATS}, out("cheat"))


def test_an_id_means_the_person_and_not_a_former_file_of_that_name(arena):
    hold(arena, {"s01.py": FINDS_CAT})
    files = {"s01_final.py": FINDS_CATS}
    hold(arena, files)
    hold(arena, files, roster=ROSTER)
    assert hold(arena, files, out("s01"), roster=ROSTER) == {
        "Ann": "disqualified",
        "Bob": "missing",
    }
    assert list(egglob.load("out").results(entry="s01").words) == [2]


def test_it_is_asked_about_when_both_name_and_id_change_or_two_names_swap(arena):
    hold(arena, {"s01.py": FINDS_CAT}, out("Ann"), roster=ROSTER)
    corrected = ROSTER.replace("s01,Ann", "s10,Anne")
    refused(arena, r"back as Anne \(s10\)", {"s10.py": FINDS_CAT}, out("Ann"), roster=corrected)
    swapped = "id,name\ns01,Bob\ns02,Ann\n"
    refused(arena, "Write `disqualify: s01`", {"s01.py": FINDS_CAT}, out("Ann"), roster=swapped)


def test_a_stranger_who_takes_its_name_does_not_get_it(arena):
    def folder(name, code):
        return {f"{name}/main.py": code, f"{name}/entry.yaml": "name: Solver"}

    hold(arena, folder("ann", FINDS_CAT), out("Solver"))
    refused(arena, "`disqualify: inbox/bob`", folder("bob", FINDS_CATS), out("Solver"))
    found = hold(arena, folder("bob", FINDS_CATS), out("Solver", removed=True))
    assert found == {"Solver": "finished", "Solver (former, 1)": "disqualified"}


def test_it_stays_on_a_file_that_changes_its_language(arena):
    hold(arena, {"bob.py": FINDS_CAT}, out("bob"))
    assert hold(arena, {"bob.c": c_entry("return 0;")}, out("bob")) == {"bob": "disqualified"}


def test_a_new_reason_does_not_move_it_to_whoever_now_has_its_name(arena):
    files = {"ann/main.py": FINDS_CAT, "bob/main.py": FINDS_CATS}
    hold(arena, files, out("ann"))
    files |= {"ann/entry.yaml": "name: zed", "bob/entry.yaml": "name: ann"}
    refused(arena, "now called 'zed'", files, out("ann", reason="Copied."))


def test_a_new_ruling_on_a_name_that_two_now_share_is_asked_about(arena):
    hold(arena, {"s01.py": FINDS_CAT}, roster=ROSTER)
    namesakes = f"{ROSTER}s03,Ann"
    refused(arena, r"also mean Ann \(s03\)", {"s01.py": FINDS_CAT}, out("Ann"), roster=namesakes)


def test_a_rename_over_two_runs_is_asked_about_but_an_old_twin_is_not(arena):
    hold(arena, dict.fromkeys(["ann.py", "twin.py"], FINDS_CAT), late("ann"))
    hold(arena, dict.fromkeys(["ann.py", "twin.py", "v2.py"], FINDS_CAT), late("ann"))
    refused(arena, "back as v2\\.", dict.fromkeys(["twin.py", "v2.py"], FINDS_CAT), late("ann"))


def test_a_run_that_stored_no_paths_knows_its_competitors_by_their_code(arena):
    hold(arena, {"ann/main.py": FINDS_CAT}, out("ann"))
    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute("UPDATE competitors SET path = ''")
    files = {"ann/main.py": FINDS_CAT, "ann/entry.yaml": "name: zed", "ann.pdf": ""}
    refused(arena, "now called 'zed'", files, out("ann"))


def test_one_ruling_under_a_name_and_under_an_id_is_a_repeat(arena):
    with pytest.raises(egglob.InputError, match="repeated"):
        hold(arena, {"s01.py": FINDS_CAT}, late("Ann"), late("S01"), roster=ROSTER)


def test_an_adjustment_that_counts_for_nobody_is_not_shown_as_if_it_did(arena, caplog):
    hold(arena, {"ann.py": FINDS_CAT, "bob.py": FINDS_CAT}, late("ann"))
    assert hold(arena, {"bob.py": FINDS_CAT}, late("ann")) == {"bob": "finished"}
    page = egglob.load("out").report().read_text()
    assert "is adjusted" not in output("leaderboard", "out") + output("record", "out") + page
    assert "counts for nobody" in output("record", "out")
    assert "counts for nobody" in caplog.text
    hold(arena, {"ann.py": "(", "bob.py": FINDS_CAT}, late("ann"))
    assert "counts for nothing while ann has no score" in output("leaderboard", "out")


def test_a_ruling_that_a_release_stored_follows_too(arena):
    shutil.copytree(FIXTURES / "run-v4", "out")
    run = StoredRun(arena.folder / "out")
    [ruled] = run.events.standing_rulings()
    arena.write(f"inbox/{ruled.entry}.py", FINDS_CAT)
    arena.write("class.csv", f"id,name\n{ruled.entry},Zoë")
    ruling = {"adjust": ruled.entry, "points": ruled.points, "reason": ruled.reason}
    contest = arena.contest(entries=["inbox/*"], roster="class.csv", rulings=[ruling])
    after = egglob.run(contest, "out", amend="Other puzzles")
    assert after.leaderboard()[["entry", "adjustment"]].values.tolist() == [["Zoë", ruled.points]]
    assert list(after.record().kind).count("adjust") == 1
