"""Nobody wins by a trick, and no submission stops the others from playing."""

import importlib.util
import re
import subprocess
from pathlib import Path

import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.entries import submission
from egglob.games.registry import loadable_games
from egglob.inputs import limits
from helpers import FINDS_CAT, c_entry, needs_sandbox, output, python_entry

PACKAGES = ["egglob_reference", "egglob_bubbles", "egglob_alchemy", "egglob.games.ladder.chains"]


def test_a_bundled_solver_cannot_be_imported_and_the_message_says_why(arena):
    files = {f"{n}.py": f"import {name}\n{FINDS_CAT}" for n, name in enumerate(PACKAGES)}
    rows = arena.rows(files)
    assert [(row.verdict, "bundled solvers" in row.detail) for row in rows] == [
        ("build_error", True)
    ] * len(PACKAGES)


def test_an_entry_may_hold_a_package_of_such_a_name_itself(arena):
    arena.write("mine/egglob_reference/__init__.py", "from .play import Boggle")
    arena.write("mine/egglob_reference/play.py", FINDS_CAT)
    arena.write("mine/main.py", "from egglob_reference import Boggle")
    assert [row.words for row in arena.rows(entries=["mine"])] == [1]


@needs_sandbox
def test_no_solver_or_sample_of_any_game_can_be_read(arena):
    solvers = [importlib.util.find_spec(name).origin for name in PACKAGES]
    samples = [str(path) for game in loadable_games() for path in game.samples.glob("*.*")]
    body = f"""
        for path in {solvers + samples + [pytest.__file__]}:
            with contextlib.suppress(PermissionError):
                print(open(path).name)
        return 0"""
    include = c_entry("return 0;", f'#include "{solvers[0]}"')
    _, native = arena.rows({"a.py": python_entry(body, "import contextlib"), "b.c": include})
    assert arena.logs()[0].split() == [pytest.__file__]
    assert "Permission denied" in native.detail


def test_a_run_refuses_generate_without_a_seed_and_offers_one(arena):
    contest = arena.contest({"a.py": FINDS_CAT}, puzzles=[{"generate": {"count": 1}}])
    offered = set()
    for hold in (egglob.run, egglob.dry_run):
        with pytest.raises(egglob.InputError, match=r"yaml:\d+: `generate` has no seed") as refusal:
            hold(contest, "out")
        offered.add(re.search(r"`seed: (\d+)`", str(refusal.value))[1])
    assert len(offered) == 2
    assert not Path("out").exists()
    assert egglob.try_entry("builtin:as-dealt", contest=contest).ok


@pytest.mark.parametrize("game", [game.name for game in loadable_games()])
def test_init_draws_a_seed(arena, game):
    for folder in "ab":
        output("init", folder, "--game", game)
    a, b = (
        re.findall(r"seed: (\d+)", Path(f"{folder}/contest.yaml").read_text()) for folder in "ab"
    )
    assert a
    assert set(a).isdisjoint(b)


def test_a_link_that_leads_out_of_the_inbox_is_that_entrys_build_error(arena):
    arena.write("hidden.txt", "SECRETGRID")
    arena.write("model/main.py", FINDS_CAT)
    arena.write("inbox/honest.py", FINDS_CAT)
    links = {"a.c": "../hidden.txt", "b.py": "../model/main.py", "c": "../model", "d": ".."}
    links |= {"e": ".", "f.py": "/nowhere", "g.py": "g.py", "h": Path(pytest.__file__).parent}
    for name, target in (links | {"inside.py": "honest.py"}).items():
        Path("inbox", name).symlink_to(target)
    arena.write("inbox/imports.py", f"import pytest\n{FINDS_CAT}")
    run = arena.run(entries=["inbox/*"])
    verdicts = dict(run.results()[["entry", "verdict"]].values)
    assert verdicts == dict.fromkeys("abcdefgh", "build_error") | dict.fromkeys(
        ["honest", "imports", "inside"], "ok"
    )
    assert "SECRET" not in run.results().to_csv()
    assert set(run.key().query("entry < 'ho'").source_sha256) == {""}
    assert [check.ok for check in egglob.check_all("inbox/b.py", "inbox/c")] == [False, False]


def test_a_link_may_not_reach_a_rivals_folder_or_lead_a_search_astray(arena, request):
    remove = ["rm", "-rf", arena.folder / "clones/deep"]  # too deep for shutil
    request.addfinalizer(lambda: subprocess.run(remove, check=True))
    arena.write("clones/ann/solver.py", FINDS_CAT)
    arena.write("models/solver.py", FINDS_CAT)
    deep = "clones/deep"
    for _ in range(1100):
        Path(deep := f"{deep}/d").mkdir(parents=True)
    links = {"bob/solver.py": "../ann/solver.py", "cy/solver.py": "/nowhere", "di": "../models"}
    for name, target in (links | {"ed/solver.py": "x" * 400, "ann/round": "."}).items():
        Path("clones", name).parent.mkdir(exist_ok=True)
        Path("clones", name).symlink_to(target)
    for pattern in ("clones/*/solver.py", "clones/**/*.py"):
        entries = read_contest(arena.contest(entries=[pattern])).entries
        readable = {e.path: not e.source.refusal for e in entries if e.path != "clones/ann/round"}
        refused = [f"clones/{name}" for name in (*links, "ed/solver.py")]
        assert readable == {"clones/ann/solver.py": True} | dict.fromkeys(refused, False)


def test_a_link_beside_the_contest_file_is_not_followed(arena):
    arena.write("hidden.txt", "SECRETGRID")
    Path("h.c").symlink_to("hidden.txt")
    [row] = arena.rows(entries=["*.c"])
    assert row.verdict == "build_error"
    assert "SECRET" not in row.detail


def test_what_one_submission_holds_costs_only_itself(arena, monkeypatch):
    def params(count):
        return "params:\n" + "".join(f"  p{n}: {'x' * 10_000}\n" for n in range(count))

    def read_entry(path, *rest, real=submission.read_entry, **options):
        return 1 / 0 if path.name == "unforeseen.py" else real(path, *rest, **options)

    monkeypatch.setattr(submission, "read_entry", read_entry)
    settings = {"many": params(90), "too-many": params(700), "flag": f"flags: -DX={'a' * 200_000}"}
    for name, text in settings.items():
        arena.write(f"inbox/{name}/entry.yaml", text)
        arena.write(f"inbox/{name}/e.c", c_entry('return !getenv("EGGLOB_PARAM_P89");'))
    arena.write("inbox/unforeseen.py", FINDS_CAT)
    verdicts = {row.entry: row.verdict for row in arena.rows(entries=["inbox/*"])}
    refused = ["too-many", "flag", "unforeseen"]
    assert verdicts == {"many": "ok"} | dict.fromkeys(refused, "build_error")


def test_a_file_over_the_limits_is_refused_and_not_hashed(arena, monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_BYTES", 2**20)
    monkeypatch.setattr(limits, "HASHED_BYTES", 2**20)
    arena.write("inbox/vast.py", FINDS_CAT + "#" * 2**20)
    arena.write("inbox/small.py", FINDS_CAT)
    small, vast = read_contest(arena.contest(entries=["inbox/*"])).entries
    assert "1 MB" in vast.source.refusal
    assert vast.sha256 == ""
    assert small.source.refusal == ""
    assert len(small.sha256) == 64


@pytest.mark.parametrize("pattern", ["inbox/*/*.py", "inbox/**/*.py"])
def test_a_submission_with_too_many_matches_costs_only_itself(arena, pattern):
    arena.write("inbox/ann/solver.py", FINDS_CAT)
    for number in range(999):
        arena.write(f"inbox/bob/{number}.py", FINDS_CAT)
    assert len(read_contest(arena.contest(entries=[pattern])).entries) == 1000
    arena.write("inbox/bob/last.py", FINDS_CAT)
    rows = {row.entry: row for row in arena.rows(entries=[pattern])}
    assert {name: row.verdict for name, row in rows.items()} == {
        "solver": "ok",
        "bob": "build_error",
    }
    assert "holds 1,000 matches" in rows["bob"].detail


def test_too_many_submissions_are_still_refused(arena):
    for number in range(1001):
        arena.write(f"inbox/{number // 100}/{number}.py", FINDS_CAT)
    with pytest.raises(egglob.InputError, match="limited to 1,000 entries"):
        read_contest(arena.contest(entries=["inbox/*/*.py"]))
