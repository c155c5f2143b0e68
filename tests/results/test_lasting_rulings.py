"""A ruling stays on its key, or the run refuses before it changes anything."""

import contextlib
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
import yaml

import egglob
from helpers import CATS, FINDS_CAT, FINDS_CATS, FIXTURES, blank_charts, c_entry, output

pytestmark = blank_charts

ROSTER = "id,name\ns01,Ann\ns02,Bob\n"


def run(arena, files, *rulings, roster=None, entries=("inbox/*",)):
    """The inbox holds just `files`. Returns each competitor's status or adjustment."""
    shutil.rmtree("inbox", ignore_errors=True)
    for name, code in files.items():
        arena.write(f"inbox/{name}", code)
    arena.write("class.csv", roster or "")
    keys = {"roster": roster and "class.csv", "rulings": list(rulings)}
    board = arena.run(entries=list(entries), **keys).leaderboard()
    return {row.entry: row.adjustment or row.status for row in board.itertuples()}


def refused(arena, cause, *arguments, **keys):
    """Returns the lines that the refusal offers."""
    before = Path("out/results.sqlite").read_bytes()
    with pytest.raises(egglob.InputError, match=rf"contest\.yaml:\d+: .*{cause}") as refusal:
        run(arena, *arguments, **keys)
    assert Path("out/results.sqlite").read_bytes() == before
    lines = re.findall(r"`(\{.*?\})`", str(refusal.value))
    return [yaml.load(line, yaml.BaseLoader) for line in lines]


def out(name, **more):
    return {"disqualify": name, "reason": "Copied"} | more


def late(name, **more):
    return {"adjust": name, "points": "-5", "reason": "Late, again"} | more


def record():
    return list(egglob.load("out").record().decision)


def heats():
    return set(egglob.load("out").results().heat)


@pytest.mark.parametrize("code", [FINDS_CAT, FINDS_CATS], ids=["same code", "other code"])
def test_it_does_not_pass_to_whoever_is_next_named_at_its_path(arena, code):
    def slot(name):
        return {"entries": [{"name": name, "path": "inbox/slot.py"}]}

    run(arena, {"slot.py": FINDS_CAT}, out("alice"), **slot("alice"))
    files = {"slot.py": code}
    *_, left = refused(
        arena, "on alice .*, but 'alice' now fits nobody", files, out("alice"), **slot("bob")
    )
    assert left == out("alice", removed="true")
    assert run(arena, files, left, **slot("bob")) == {"alice": "disqualified", "bob": "finished"}
    assert run(arena, files, **slot("bob")) == {"bob": "finished"}
    assert record() == ["alice is disqualified.", "No longer: alice is disqualified."]


def test_a_late_roster_is_asked_about_and_plays_nothing(arena):
    files = {"hw_s01.py": FINDS_CATS, "s02.py": FINDS_CAT}
    rulings = (out("hw_s01"), late("s02"))
    run(arena, files, *rulings)
    before = record()
    ann, _, bob, _ = refused(arena, "now fits", files, *rulings, roster=ROSTER)
    assert (ann, bob) == (out("s01"), late("inbox/s02.py"))
    assert run(arena, files, ann, bob, roster=ROSTER) == {"Ann": "disqualified", "Bob": -5}
    assert heats() == {1}
    assert [line for line in record() if line in before] == before
    assert list(egglob.load("out").results(entry="s02").words) == [1]
    page = egglob.load("out").report().read_text()
    assert not re.search("s0[12]", page)


def test_a_corrected_name_is_asked_about_and_leaves_the_record_as_it_was(arena):
    files, corrected = {"s01.py": FINDS_CAT}, ROSTER.replace("Ann", "Anne")
    run(arena, files, out("Ann"), late("S02"), roster=ROSTER)
    before = egglob.load("out").record()
    [line] = refused(arena, r"on Anne \(s01\)", files, out("Ann"), late("S02"), roster=corrected)
    assert run(arena, files, line, late("Bob"), roster=corrected)["Anne"] == "disqualified"
    assert egglob.load("out").record().equals(before)
    assert record()[0] == "Ann is disqualified."


def test_a_second_file_of_the_same_name_is_asked_about(arena):
    run(arena, {"bob.py": FINDS_CAT}, out("bob"))
    both = {"bob.py": FINDS_CAT, "bob.c": c_entry("return 0;")}
    line, _ = refused(arena, "fits nobody", both, out("bob"))
    assert run(arena, both, line) == {"bob.c": "finished", "bob.py": "disqualified"}


def test_it_stays_on_a_path_whatever_its_ending_its_own_name_and_its_covering_letter(arena):
    run(arena, {"bob.py": FINDS_CAT}, out("bob"))
    files = {"bob.c": c_entry("return 0;"), "bob.pdf": ""}
    assert run(arena, files, out("bob")) == {"bob": "disqualified", "bob.pdf": "build_error"}
    renamed = {"bob/main.py": FINDS_CATS, "bob/entry.yaml": "name: Innocent"}
    [line] = refused(arena, "on Innocent", renamed, out("bob"))
    assert run(arena, renamed, line) == {"Innocent": "disqualified"}
    assert record() == ["bob is disqualified."]


def test_a_stranger_who_takes_its_name_does_not_get_it(arena):
    def folder(name, code):
        return {f"{name}/main.py": code, f"{name}/entry.yaml": "name: Solver"}

    run(arena, folder("ann", FINDS_CAT), out("Solver"))
    files = folder("bob", FINDS_CATS)
    other, left = refused(arena, "now fits Solver", files, out("Solver", reason="Copied."))
    assert other == out("inbox/bob", reason="Copied.")
    assert run(arena, files, left) == {"Solver": "finished", "Solver (former, 1)": "disqualified"}


def test_two_names_that_swap_are_asked_about(arena):
    run(arena, {"s01.py": FINDS_CAT}, out("Ann"), roster=ROSTER)
    swapped = "id,name\ns01,Bob\ns02,Ann\n"
    lines = refused(arena, r"fits Ann \(s02\)", {"s01.py": FINDS_CAT}, out("Ann"), roster=swapped)
    assert lines == [out("s01"), out("s02")]


def test_a_name_that_fits_two_is_refused_and_a_key_fits_one(arena):
    files = {
        "bob/main.py": FINDS_CAT,
        "eve/main.py": FINDS_CATS,
        "eve/entry.yaml": "name: inbox/bob",
    }
    run(arena, files)
    bob, _ = refused(arena, "'inbox/bob' fits bob .*inbox/eve", files, out("inbox/bob"))
    assert run(arena, files, bob) == {"bob": "disqualified", "inbox/bob": "finished"}
    assert run(arena, files, out("path:inbox/bob"))["bob"] == "disqualified"


def test_removed_never_lands_on_one_who_is_there(arena):
    with pytest.raises(egglob.InputError, match=r"bob .* is in the contest"):
        run(arena, {"bob.py": FINDS_CAT}, out("bob", removed=True))
    assert run(arena, {"bob.py": FINDS_CAT}, late("bob"), out("zed", removed=True)) == {"bob": -5}
    run(arena, {"ann.py": FINDS_CAT}, late("bob", removed=True))
    refused(arena, "take out `removed`", {"bob.c": ""}, late("bob", removed=True))


def test_of_equal_entries_that_are_renamed_all_are_offered_and_none_takes_a_label(arena):
    run(arena, {"al/s.py": FINDS_CAT, "bo/s.py": FINDS_CAT}, out("bo"))
    renamed = {"young_al/s.py": FINDS_CAT, "adams_bo/s.py": FINDS_CAT}
    bo, al, _ = refused(arena, "fits nobody", renamed, out("bo"))
    assert (bo, al) == (out("inbox/adams_bo"), out("inbox/young_al"))
    assert run(arena, renamed, bo) == {"young_al": "finished", "adams_bo": "disqualified"}
    key = egglob.load("out").key().set_index("entry").label
    assert ({*key[["young_al", "adams_bo"]]}, heats()) == ({"Entry 3", "Entry 4"}, {1})


def test_a_provisional_rank_passes_on_with_the_results(arena):
    def ranks(folder):
        shutil.rmtree("inbox", ignore_errors=True)
        arena.write(f"inbox/{folder}/s.py", FINDS_CATS)
        sequences = [{"name": n, "final": n == "final", "puzzles": [CATS]} for n in ("a", "final")]
        keys = {"closes": "2001-03-15 17:00+01:00", "sequences": sequences}
        board = arena.run(entries=["inbox/*"], rulings=[late(folder)], **keys).leaderboard()
        return dict(board[["entry", "provisional_rank"]].values)

    assert (ranks("ann"), ranks("anne")) == ({"ann": 1}, {"anne": 1})


def test_one_who_has_left_can_be_ruled_on(arena):
    run(arena, {"ann.py": FINDS_CAT, "bob.py": FINDS_CATS})
    run(arena, {"ann.py": FINDS_CAT})
    [line] = refused(arena, "If they left", {"ann.py": FINDS_CAT}, out("bob"))
    assert run(arena, {"ann.py": FINDS_CAT}, line) == {"ann": "finished", "bob": "disqualified"}


def test_an_id_means_the_person_and_not_a_former_file_of_that_name(arena):
    run(arena, {"s01.py": FINDS_CAT})
    files = {"s01_final.py": FINDS_CATS}
    run(arena, files)
    assert run(arena, files, out("s01"), roster=ROSTER) == {"Ann": "disqualified", "Bob": "missing"}
    assert list(egglob.load("out").results(entry="s01").words) == [2]


def test_one_ruling_under_a_name_and_under_an_id_is_a_repeat(arena):
    with pytest.raises(egglob.InputError, match="repeated"):
        run(arena, {"s01.py": FINDS_CAT}, late("Ann"), late("S01"), roster=ROSTER)


def test_an_adjustment_that_counts_for_nobody_says_so_at_the_end_of_the_record(arena):
    run(arena, {"ann.py": FINDS_CAT, "bob.py": FINDS_CAT}, late("ann"))
    assert run(arena, {"bob.py": FINDS_CAT}, late("ann", removed=True)) == {"bob": "finished"}
    assert "is adjusted" not in output("leaderboard", "out")
    assert record()[0] == "The score of ann is adjusted by -5."
    assert "counts for nobody" in record()[-1]
    run(arena, {"ann.py": "(", "bob.py": FINDS_CAT}, late("ann"))
    assert "counts for nothing while ann has no score" in output("leaderboard", "out")


def test_a_rename_keeps_results_and_label_but_another_id_gets_no_label(arena):
    def labels():
        return dict(egglob.load("out").key()[["entry", "label"]].values)

    run(arena, {"ann/main.py": FINDS_CAT})
    run(arena, {"s01/main.py": FINDS_CAT})
    run(arena, {"s01/main.py": FINDS_CAT}, roster="id,name\ns01,Ann")
    assert (labels(), heats()) == ({"Ann": "Entry 1"}, {1})
    assert run(arena, {"s10/main.py": FINDS_CAT}, roster="id,name\ns10,Cy") == {"Cy": "finished"}
    assert (labels(), heats()) == ({"Ann": "Entry 1", "Cy": "Entry 2"}, {1})


def test_an_entry_that_has_a_persons_name_by_chance_is_not_theirs(arena):
    with pytest.raises(egglob.InputError, match="'Ann' is also someone on the roster"):
        run(arena, {"Ann.py": FINDS_CAT}, roster=ROSTER, entries=["inbox/Ann.py"])


@pytest.mark.parametrize("path", ["", "inbox/finder.py"], ids=["format 4", "format 5"])
def test_a_released_ruling_stays_on_its_code_or_path_and_not_on_its_name(arena, path):
    shutil.copytree(FIXTURES / ("run-v5" if path else "run-v4"), "out")
    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database, database:
        if path:
            database.execute("UPDATE competitors SET path = ? WHERE name = 'finder'", [path])
        database.execute("DELETE FROM rulings")
        database.execute(
            "INSERT INTO rulings (made, kind, reason, competitor, points)"
            " SELECT '2026', 'disqualify', 'Copied', id, 0 FROM competitors WHERE name = 'finder'"
        )
        [(code,)] = database.execute(
            "SELECT content FROM source_files WHERE path = ?", [b"finder.py"]
        )

    def changes(files):
        shutil.rmtree("inbox", ignore_errors=True)
        for name, content in files.items():
            arena.write(f"inbox/{name}", content)
        contest = arena.contest(entries=["inbox/*"], rulings=[out("finder")])
        return str(egglob.dry_run(contest, "out"))

    assert "ruling" not in changes({"finder.py": code}).lower()
    with pytest.raises(egglob.InputError, match="'finder' now fits finder"):
        changes({"eve/main.py": FINDS_CATS, "eve/entry.yaml": "name: finder"})
