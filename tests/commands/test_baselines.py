import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

import clock
import egglob
from egglob.baselines.file import read_baseline
from egglob.baselines.source import source_archive
from egglob.entries.naming import entry_named
from egglob.games.registry import game_named, game_names
from egglob.options import PlayOptions
from egglob.pytest_plugin import Judge
from egglob.session import Session
from helpers import (
    CATS,
    FINDS_CAT,
    FINDS_CATS,
    SOON,
    called,
    json_output,
    output,
    python_entry,
)
from manual import follow

FREE_TIME = {"ms_per_point": 1e6}
SECRET = "SCAT" + "Z" * 12
BY_PARAM = python_entry(
    "wordsFound[:2] = 'CAT', 'CATS'\nreturn int(os.environ.get('EGGLOB_PARAM_N', 1))  # unseen"
)


@pytest.fixture
def saved(arena):
    contest = arena.contest({"e.py": BY_PARAM}, grids=[CATS] * 6, rules=FREE_TIME)
    egglob.save_baseline("e.py", "base.json", contest=contest, params={"n": 2})


def test_it_needs_nothing_else_and_its_stored_luck_plays_no_part(arena, saved):
    for name in ("contest.yaml", "words.txt"):
        Path(name).unlink()
    lucky = Path("base.json").read_text().replace('"word_points": 2', '"word_points": 9')
    arena.write("base.json", lucky)
    same = egglob.compare("base.json", "e.py", new_params={"n": 2})
    assert same.ok
    assert same.stored == {}
    assert set(same.puzzles.word_points_old) == {2}
    worse = egglob.compare("base.json", "e.py")
    assert worse.conclusion == "worse"
    assert "the baseline plays with n=2" in worse.warnings[0]
    assert egglob.compare("base.json", "e.py", old_params={"n": 1}).ok


def test_a_contest_that_is_named_supplies_the_puzzles(arena, saved):
    contest = arena.contest(grids=[CATS] * 7, words=["CAT", "CATS"], rules=FREE_TIME)
    assert len(egglob.compare("base.json", "e.py", contest=contest).puzzles) == 7


def test_the_json_alone_has_no_code_and_is_a_target(arena, saved):
    assert "unseen" not in Path("base.json").read_text()
    Path("base.source.zip").unlink()
    found = json_output("compare", "base.json", "e.py", status=1)
    assert (found["conclusion"], found["stored"]) == ("worse", ["old"])
    assert "by its stored scores, since no .source.zip of its name is beside it" in found["summary"]
    with pytest.warns(match="stored scores"):
        Judge(arena.folder, saving=False).assert_no_worse("e.py", "base.json", params={"n": 2})
    with pytest.raises(egglob.InputError, match=r"only stored scores; it needs base\.source\.zip"):
        egglob.compare("base.json", "e.py", until_sure=True)


def test_another_archive_is_refused_and_a_users_own_is_kept(arena, saved):
    arena.write("other.py", FINDS_CAT)
    egglob.save_baseline("other.py", "other.json", contest="contest.yaml")
    shutil.copy("other.source.zip", "base.source.zip")
    with pytest.raises(egglob.InputError, match=r"not the archive that base\.json was saved with"):
        egglob.compare("base.json", "e.py")
    arena.write("mine.source.zip", "mine")
    with pytest.raises(egglob.InputError, match="will not be overwritten"):
        egglob.save_baseline("e.py", "mine.json")


@pytest.mark.parametrize("huge", ["1e308", "-1e308", "1e999", str(2**64), "9" * 400])
def test_a_number_that_would_overflow_is_refused_wherever_it_stands(arena, saved, huge):
    text = Path("base.json").read_text()
    keys = set(re.findall(r'"(\w+)": -?\d', text)) - {"version"}
    assert {"word_points", "time_ms", "puzzle", "dimension", "ms_per_point"} < keys
    for key in keys - ({"word_points"} if huge == str(2**64) else set()):  # a value may be so large
        arena.write("base.json", re.sub(rf'"{key}": [\d.e-]+', f'"{key}": {huge}', text))
        with pytest.raises(egglob.InputError, match="the baseline is damaged at"):
            egglob.compare("base.json", "e.py")


def test_the_largest_numbers_that_a_baseline_may_hold_do_not_overflow(arena, saved):
    Path("base.source.zip").unlink()
    text = Path("base.json").read_text()
    arena.write("base.json", re.sub(r'(word_points|time_ms)": [\d.e-]+', rf'\1": {10**18}', text))
    assert json_output("compare", "base.json", "e.py", status=1)["conclusion"] == "worse"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CATSX", "CATSY", "damaged at puzzle 1"),
        ('"content": "', '"content": "AAAA', "damaged at words.txt"),
        ('"attachment": 0', '"attachment": 7', "damaged at puzzle 1"),
        ('"content"', '"lost"', "saved with another words.txt"),
    ],
)
def test_puzzles_that_were_changed_are_refused(arena, saved, old, new, message):
    arena.write("base.json", Path("base.json").read_text().replace(old, new))
    with pytest.raises(egglob.InputError, match=message):
        egglob.compare("base.json", "e.py")


@pytest.mark.parametrize("game", game_names())
def test_each_games_bundled_set_is_small_and_comes_back_whole(arena, game):
    function = game_named(game).signature.name
    arena.write("e.py", f"def {function}(*_): return -1 if {game == 'alchemy'} else 0")
    egglob.save_baseline("e.py", "base.json")
    stored, bundled = read_baseline(Path("base.json")).plan(), Session(PlayOptions(game=game)).plan
    assert [puzzle.digest for puzzle in stored.puzzles] == [
        puzzle.digest for puzzle in bundled.puzzles
    ]
    assert Path("base.json").stat().st_size < 60_000


def test_a_baseline_in_the_entrys_own_folder_is_no_part_of_it(arena):
    contest = arena.contest({"mine/solver.py": FINDS_CATS}, grids=[CATS] * 5, rules=FREE_TIME)
    arena.write("mine/tests/data.txt", "kept")
    arena.write("mine/entry.yaml", "keep: [tests]")
    for _ in range(2):
        egglob.save_baseline("mine", "mine/base.json", contest=contest)
    names = zipfile.ZipFile("mine/base.source.zip").namelist()
    assert names == ["entry.yaml", "solver.py", "tests/data.txt"]
    arena.write("mine/solver.py", FINDS_CAT)
    assert egglob.compare("mine/base.json", "mine").conclusion == "worse"


def test_an_installed_solver_is_packed_as_an_ordinary_entry(arena):
    arena.write(
        "e.zip",
        source_archive(
            entry_named("builtin:reference", game_named("boggle")),
            Session(PlayOptions(game="boggle")).plan,
        ),
    )
    assert entry_named("e.zip", game_named("boggle")).source.main == "entry.py"


@pytest.mark.parametrize("side", ["e.py", "out:e"])
def test_secret_puzzles_are_never_written(arena, side, caplog):
    arena.write("hidden.txt", "CAT\nZZZ")
    sequences = [
        {"name": "hush", "puzzles": [SECRET] * 2, "dictionary": "hidden.txt"},
        {"name": "open", "puzzles": [CATS] * 5, "secret": False},
    ]
    arena.run({"e.py": FINDS_CAT}, sequences=sequences, closes=SOON, rules=FREE_TIME)
    egglob.save_baseline(side, "base.json", contest="contest.yaml" if side == "e.py" else None)
    text = Path("base.json").read_text()
    assert [word for word in (SECRET, "hush", "hidden") if word in text] == []
    assert [row["puzzle"] for row in json.loads(text)["attempts"]] == [1, 2, 3, 4, 5]
    assert "leaves out the puzzles that are secret" in caplog.text
    public = egglob.compare("base.json", "e.py")
    assert len(public.puzzles) == 5
    assert "secret" in public.warnings[0]
    assert len(egglob.compare("base.json", "e.py", contest="contest.yaml").puzzles) == 7
    Path("base.source.zip").unlink()
    assert egglob.compare("base.json", "e.py").warnings == ()
    with pytest.raises(egglob.InputError, match=r"secret puzzles, so it needs base\.source\.zip"):
        egglob.compare("base.json", "e.py", contest="contest.yaml")
    with pytest.raises(egglob.InputError, match="with secrets; give that --contest"):
        egglob.save_baseline("e.py", "base.json")


def test_with_only_secret_puzzles_it_needs_their_contest_until_those_are_released(arena):
    contest = arena.contest({"e.py": FINDS_CAT}, grids=[SECRET] * 5, closes=SOON, rules=FREE_TIME)
    output("compare", "e.py", "--contest", contest, "--save-baseline", "base.json")
    with pytest.raises(egglob.InputError, match="they were secret; give their --contest"):
        egglob.compare("base.json", "e.py")
    assert egglob.compare("base.json", "e.py", contest=contest).ok
    clock.go_past(SOON)
    run = egglob.run(contest)
    egglob.save_baseline("e.py", "base.json", contest=contest)
    assert SECRET not in Path("base.json").read_text()
    run.release()
    egglob.save_baseline("e.py", "base.json", contest=contest)
    assert SECRET in Path("base.json").read_text()


def test_an_entry_that_holds_the_secrets_is_not_saved_until_they_are_excluded(arena):
    arena.write("hidden.txt", "scat zzzz zzzz zzzz\n" * 5)
    arena.write("notes.txt", f"It is {SECRET}")
    arena.contest({"e.py": FINDS_CAT}, puzzles=[{"file": "hidden.txt"}], secret=True)
    cure = "exclude: [contest.yaml, hidden.txt, notes.txt, words.txt]"
    with pytest.raises(egglob.InputError, match=re.escape(cure)):
        egglob.save_baseline(".", "base.json", contest="contest.yaml")
    arena.write("entry.yaml", cure)
    egglob.save_baseline(".", "base.json", contest="contest.yaml")
    assert zipfile.ZipFile("base.source.zip").namelist() == ["e.py", "entry.yaml"]


def test_what_it_passed_when_saved_is_not_excused_by_failing_now(arena, monkeypatch):
    fragile = python_entry(
        f"return 0 // (dimension == 4 or os.path.exists({str(arena.folder / 'lib')!r}))"
    )
    arena.contest({"e.py": fragile, "lib": ""}, grids=[CATS] * 5 + ["X" * 25, CATS])
    monkeypatch.setenv("EGGLOB_SANDBOX", "off")
    egglob.save_baseline("e.py", "base.json", contest="contest.yaml")
    Path("lib").unlink()
    found = egglob.compare("base.json", "e.py", fail_fast=True)
    assert (list(found.new_failures.puzzle), len(found.puzzles)) == ([6], 6)
    excused = egglob.compare("e.py", "e.py", contest="base.json", tolerance_percent=1e9)
    assert "Both sides fail 1 of the 7 puzzles" in excused.summary


def test_saving_again_keeps_its_puzzles_and_the_command_to_accept_a_loss_works(arena, saved):
    arguments = ["base.json", "e.py", "--new-param", "n=0", "--save-baseline", "base.json"]
    follow(called("compare", *arguments, status=1).stderr.partition("To accept it: ")[2].strip())
    stored = read_baseline(Path("base.json"))
    assert (stored.params, [row.word_points for row in stored.attempts]) == ({"N": "0"}, [0] * 6)


def test_scores_pair_with_those_of_a_run_that_numbers_them_otherwise(arena):
    sequences = [
        {"name": "last", "final": True, "puzzles": [SECRET]},
        {"name": "open", "secret": False, "puzzles": [CATS] * 5},
    ]
    arena.run({"e.py": FINDS_CAT}, sequences=sequences, closes=SOON, rules=FREE_TIME)
    egglob.save_baseline("out:e", "base.json")
    Path("base.source.zip").unlink()
    for old, new, contest in [("base.json", "out:e", None), ("base.json", "e.py", "out")]:
        assert sorted(egglob.compare(old, new, contest=contest).puzzles.puzzle) == [2, 3, 4, 5, 6]
