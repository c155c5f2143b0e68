"""Every command that plays a competitor's entry takes the same options, in the same way."""

import inspect
import shlex
from dataclasses import fields
from pathlib import Path

import pytest

import egglob
from egglob.command_line import command_for
from egglob.options import PlayOptions, TryRequest
from egglob.pytest_plugin import Judge
from helpers import CATS, COMMAND, FINDS_CAT, commit, git, json_output, output, python_entry

SHARED = {field.name for field in fields(PlayOptions)}
SLEEPS = python_entry("time.sleep(0.5)\nreturn 0")


@pytest.mark.parametrize("name", ["try", "check", "score", "compare", "history", "tune"])
def test_the_command_and_its_function_take_the_same_options(name):
    options = {option.name for option in COMMAND.commands[name].params} - {"form", "entries"}
    keywords = inspect.signature(getattr(egglob, name.replace("try", "try_entry"))).parameters
    assert options | {"entry"} == {*keywords, "entry"}
    assert options > SHARED


def test_a_request_gives_the_command_that_makes_it_again(arena, monkeypatch):
    keywords = {"puzzles": "2-3", "roll": 4, "seed": 5, "params": {"a b": "c=$d"}, "sanitize": True}
    keywords |= {"contest": "my contest.yaml", "time_limit_s": 1e-7, "sandbox": "off"}
    asked = {}
    monkeypatch.setattr(egglob, "try_entry", lambda **given: asked.update(given) or 1 / 0, False)
    words = shlex.split(command_for("try", TryRequest("-e.c", **keywords)))
    with pytest.raises(ZeroDivisionError):
        output(*words[words.index("try") :])
    assert TryRequest(**asked) == TryRequest("./-e.c", **keywords)


def test_history_and_tune_keep_to_the_time_limit(arena):
    arena.contest(grids=[CATS + "X" * 9] * 5 + [CATS] * 5)
    git("init", "-q")
    commit(arena, "Slow", {"e.py": SLEEPS})
    limit = ("--contest", "contest.yaml", "--time-limit-s", 0.02)
    assert json_output("history", "e.py", *limit)[0]["failures"] == 10
    with pytest.raises(egglob.InputError, match="no trial worked; one failed with timeout"):
        output("tune", "e.py", "--param", "n=1,2", *limit)


@pytest.mark.parametrize("contest", ["out", "b.json"])
def test_the_cases_take_the_rules_of_a_run_or_a_baseline(arena, contest):
    entry = python_entry("print(os.environ['EGGLOB_TIME_LIMIT_S'])\nreturn 0")
    arena.run({"e.py": entry}, rules={"time_limit_s": 7})
    egglob.save_baseline("out:e", "b.json")
    assert json_output("try", "e.py", "--cases", 1, "--contest", contest)["log"] == "7\n"
    assert "dictionary words.txt" in egglob.check("e.py", contest=contest).cases[-1].rule


@pytest.mark.parametrize("bad", ["a.pdf", "a.zip", "a/entry.yaml"])
def test_a_bad_file_fails_its_check_whether_or_not_it_is_alone(arena, bad):
    path = arena.write(f"inbox/{bad}", "[").relative_to(arena.folder).parts[:2]
    alone = json_output("check", "/".join(path), status=1)
    among = json_output("check", "/".join(path), arena.write("inbox/b.py", FINDS_CAT), status=1)
    assert alone["cases"][0]["verdict"] == among[0]["cases"][0]["verdict"] == "build_error"
    with pytest.raises(egglob.InputError, match="no such file"):
        egglob.check("inbox/gone.c")


def test_the_fixture_passes_its_options_on(arena, monkeypatch):
    arena.contest({"e.py": SLEEPS}, rules={"time_limit_s": 0.02})
    monkeypatch.chdir("/")
    with pytest.raises(pytest.fail.Exception, match="timeout"):
        Judge(arena.folder, saving=False).assert_legal("e.py", contest="contest.yaml")
    for wrong in ("tolerence", "new_params"):
        with pytest.raises(TypeError, match=wrong):
            Judge(arena.folder, saving=True).assert_no_worse("e.py", "b.json", **{wrong: 2})


def test_a_link_that_leads_nowhere_fails_its_check(arena):
    Path("e.c").symlink_to("gone")
    assert [case.verdict for case in egglob.check("e.c").cases] == ["build_error"]


def test_a_plan_is_read_anew_when_a_link_in_it_is_changed(arena):
    contest = arena.contest({"e.py": FINDS_CAT}, dictionary="link.txt")
    for target, verdict in (("words.txt", "ok"), (arena.write("dogs.txt", "DOG"), "bad_output")):
        Path("link.txt").unlink(missing_ok=True)
        Path("link.txt").symlink_to(target)
        assert egglob.try_entry("e.py", contest=contest).row["verdict"] == verdict


def test_a_baseline_in_git_is_read_anew_after_a_commit(arena):
    git("init", "-q")
    for count in (1, 2):
        contest = arena.contest({"e.py": FINDS_CAT}, grids=[CATS] * count)
        egglob.save_baseline("e.py", "b.json", contest=contest)
        commit(arena, "Save", {"b.json": (arena.folder / "b.json").read_bytes()})
        assert len(egglob.score("e.py", contest="b.json@HEAD").puzzles) == count


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seed": -1}, "--seed must be 0 or more, not -1"),
        ({"seed": None}, "not None"),
        ({"jobs": None}, "not None"),
        ({"contest": ""}, "--contest is empty"),
        ({"seed": 1.5}, "not 1.5"),
        ({"jobs": "2"}, "--jobs must be 1 or more, not '2'"),
        ({"time_limit_s": 0}, "a number of seconds over 0"),
        ({"clock": "wall"}, "measured or counted"),
    ],
)
def test_a_bad_value_is_refused_before_anything_is_read(keywords, message):
    with pytest.raises(egglob.InputError, match=message):
        egglob.score("no such entry", **keywords)
