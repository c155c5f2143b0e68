"""A problem's folder: its instances, its scorer, and what becomes of them in a run."""

import base64
import gzip
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.errors import InputError
from egglob.games import registry
from egglob.games.problem import scorer
from egglob.model import Answer, Verdict
from helpers import PAST, SOON, blank_charts, called, needs_compiler_for, needs_sandbox, output
from problems import FIRST, INSTANCES, LEAST, PICK, problem_contest

pytestmark = [needs_sandbox, blank_charts]

TOUR = Path(registry.EXAMPLE_PROBLEM)
SEED = 4417092836651208733


def values(run):
    return {(row.entry, row.puzzle_name): row.value for row in run.results().itertuples()}


def on_output(word, line):
    """The problem, with a line that runs only for one output."""
    head = "def score(instance, output):\n"
    return PICK.replace(head, f"{head}    if output.strip() == {word!r}: {line}\n")


def names_of(contest):
    return [puzzle.name for puzzle in read_contest(contest).puzzles]


def test_each_file_is_a_puzzle_with_its_name_and_size(arena):
    run = egglob.run(problem_contest(arena), "out")
    assert values(run) == {
        ("first", "a.txt"): 20,
        ("first", "b.txt"): 8,
        ("least", "a.txt"): 10,
        ("least", "b.txt"): 2,
    }
    assert list(run.results()["dimension"]) == [3, 2, 3, 2]
    assert "b.txt" in (explained := output("explain", "out", "first", 2))
    assert output("explain", "out", "first", "b.txt") == explained
    with pytest.raises(InputError, match=r"no puzzle is called 'c\.txt'"):
        run.replay("first", "c.txt")


def test_a_pattern_counts_as_people_do_and_skips_litter(arena):
    names = ["10.txt", "2.txt", "README.md", ".DS_Store", "Thumbs.db", "deeper/1.txt"]
    instances = {f"in/{name}": f"{place + 1}\n" for place, name in enumerate(names)}
    assert names_of(problem_contest(arena, instances=instances)) == ["2.txt", "10.txt"]


def test_files_of_one_name_get_their_folders_names(arena):
    instances = {"in/x/0.txt": "1\n", "in/y/0.txt": "2\n", "in/y/1.txt": "3\n"}
    contest = problem_contest(arena, instances=instances, puzzles=[{"files": "in/**/*.txt"}])
    assert names_of(contest) == ["x/0.txt", "y/0.txt", "1.txt"]
    assert names_of(egglob.run(contest, "out").export("again")) == ["x/0.txt", "y/0.txt", "1.txt"]


@pytest.mark.parametrize(
    "saved",
    [b"7 5\r\n", b"\xef\xbb\xbf7 5\n", "7 5\r\n".encode("utf-16"), gzip.compress(b"7 5\n")],
)
def test_a_program_reads_plain_text_and_an_export_has_the_original(arena, saved):
    exact = "import sys\nassert sys.stdin.buffer.read() == b'7 5\\n'\nprint(5)\n"
    run = egglob.run(problem_contest(arena, {"exact.py": exact}, instances={"in/a": saved}), "out")
    assert values(run) == {("exact", "a"): 5}
    run.export("again")
    assert Path("again/instances/main/a").read_bytes() == saved


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"puzzles": [{"files": "in"}]}, r"write in/\*"),
        ({"puzzles": [{"files": "in/*.tsp"}]}, "matches no file"),
        ({"puzzles": ["in/a.txt"]}, "puzzles are files"),
        ({"puzzles": [{"files": "in/*", "best_known": 3}]}, "1 value for 2 puzzles"),
        ({"puzzles": [{"files": "in/*", "best_known": {"c.txt": 3}}]}, "names 'c.txt'"),
        ({"instances": {"in/a.txt": ""}}, "is empty"),
        ({"instances": {"in/a.txt": "1 " * (2**23 + 1)}}, "over the limit of 16 MB"),
        ({"rules": {"time_limit_s": ""}}, "must state one"),
        ({"rules": {"penalty": 5}}, "take `penalty` out"),
        ({"game": "./in"}, "there is none here"),
        ({"code": PICK.replace('"min"', '"least"')}, "needs the line `objective"),
        ({"code": PICK.replace("def score", "def mark")}, "no function named score"),
        ({"code": PICK + "def interact(): pass"}, "no interactive problems"),
        ({"code": PICK + "def broken(:"}, "SyntaxError"),
        ({"code": PICK + "open('weights.json')"}, "it has only problem.py"),
        ({"code": PICK + "def size(_): raise ValueError('odd')"}, r"a\.txt: .*odd"),
        ({"code": PICK + "def score(_, o): return int(o.split()[0])"}, "(?s)empty.*IndexError"),
        ({"code": PICK + "def score(_, o): return o.split() and 1"}, "empty.*returned a list"),
        ({"code": on_output("1", "return 1 / 0")}, "(?s)cut-off.*ZeroDivisionError"),
        ({"code": on_output("hello, world", "return 1e999")}, "garbage.*returned inf"),
        ({"code": on_output("", "assert False")}, "(?s)or raise ValueError.*AssertionError"),
        ({"code": PICK + "def score(_, o): return float(o)"}, "'nan.*returned nan"),
        ({"code": PICK + "def score(_): pass"}, "failed: TypeError: score"),
        ({"code": PICK + "def score(_, o): open('w.json')"}, r"'w\.json' \(it has only problem"),
    ],
)
def test_a_mistake_is_named_before_anything_plays(arena, keys, message):
    with pytest.raises(InputError, match=message):
        egglob.run(problem_contest(arena, **keys), "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("best", [[5, None], {"a.txt": 5}, {"a": 5, "b.txt": None}])
def test_best_known_goes_by_place_or_by_name(arena, best):
    contest = problem_contest(arena, puzzles=[{"files": "in/*", "best_known": best}])
    assert [puzzle.best_known for puzzle in read_contest(contest).puzzles] == [5, None]


def test_a_seed_always_gives_the_same_instances(arena):
    item = {"generate": {"count": 3, "sizes": [2, 3], "seed": SEED}}
    puzzles = read_contest(problem_contest(arena, puzzles=[item])).puzzles
    assert [puzzle.attachment.content for puzzle in puzzles] == [
        b"402 729\n",
        b"797 553 393\n",
        b"502 401\n",
    ]
    called(
        "puzzles", "--game", "pick", "--count", 3, "--sizes", "2,3", "--seed", SEED, "--out", "x"
    )
    assert {path.name: path.read_bytes() for path in Path("x").iterdir()} == {
        puzzle.name: puzzle.attachment.content for puzzle in puzzles
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [("return __import__('os').urandom(8).hex()", "two instances"), ("return 5", "and not text")],
)
def test_a_faulty_generator_is_refused(arena, line, message):
    code, item = f"{PICK}def generate(size, seed): {line}", {"count": 2, "seed": SEED}
    with pytest.raises(InputError, match=message):
        read_contest(problem_contest(arena, code=code, puzzles=[{"generate": item}]))


def test_a_value_error_is_an_illegal_answer_with_its_reason(arena):
    contest = problem_contest(arena, {"wrong.py": "print('\\x1b[2J')"})
    row = egglob.run(contest, "out").results().iloc[0]
    assert (row.verdict, row.detail) == ("bad_output", r"'\x1b[2J' is not on offer")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("raise KeyError('lost')", "KeyError: 'lost'"),
        ("return float('nan')", "returned nan"),
        ("return 10**400", "OverflowError"),
        ("return None", "returned a NoneType"),
        ("return True", "returned a bool"),
        ("raise SystemExit", "SystemExit"),
        ("__import__('os').abort()", "SIGABRT"),
        ("__import__('time').sleep(60)", "did not finish within 0.5 s"),
    ],
)
def test_any_other_fault_of_the_scorer_is_the_judges(arena, line, message):
    contest = problem_contest(arena, code=on_output("20", line) + "scorer_limit_s = 0.5")
    rows = egglob.run(contest, "out").results()
    assert list(rows["verdict"]) == ["judge_error", "ok", "ok", "ok"]
    assert message in rows["detail"][0]


def test_a_score_may_be_any_kind_of_number(arena):
    code = on_output("20", "return __import__('numpy').int64(7)").replace(
        "float(output)", "__import__('fractions').Fraction(int(output), 4)"
    )
    assert list(egglob.run(problem_contest(arena, code=code), "out").results()["value"]) == [
        *(7, 2, 2.5, 0.5)
    ]


@pytest.mark.parametrize(
    "attempt",
    [
        "open({folder!r} + '/contest.yaml').read()",
        "open({folder!r} + '/left', 'w')",
        "__import__('socket').socket()",
        "__import__('os').fork()",
    ],
)
def test_the_scorer_is_confined(arena, attempt):
    code = f"{PICK}\n{attempt.format(folder=str(arena.folder))}\n"
    with pytest.raises(InputError, match="PermissionError"):
        read_contest(problem_contest(arena, code=code))
    assert not Path("left").exists()


def test_a_scorer_that_can_not_be_confined_runs_only_if_that_is_allowed(arena, monkeypatch):
    monkeypatch.setattr("egglob.execution.sandbox.policy._landlock_version", lambda: 0)
    contest = problem_contest(arena, code=f"{PICK}# not loaded by another test")
    monkeypatch.delenv("EGGLOB_SANDBOX", raising=False)
    with pytest.raises(InputError, match="must be confined"):
        read_contest(contest)
    monkeypatch.setenv("EGGLOB_SANDBOX", "auto")
    assert read_contest(contest).rules.objective == "min"


def test_reading_a_run_runs_none_of_its_code(arena, monkeypatch):
    egglob.run(problem_contest(arena), "out")
    monkeypatch.setattr(scorer, "call", None)
    assert list(egglob.load("out").leaderboard()["entry"]) == ["least", "first"]


def test_only_what_a_problem_needs_is_stored_and_published(arena):
    needed = {"rules.py": "import more\n", "more.py": "", "starters/a.c": "", "statement.md": "Hi"}
    private = {"solution.py": "", "seeds.txt": "", "starters/a.out": ""}
    for name, text in (needed | private).items():
        arena.write(f"pick/{name}", text)
    code = f"import math, rules as r  # import solution\n{PICK}"
    egglob.run(problem_contest(arena, code=code), "out").export("again")
    home = Path("again/problem")
    exported = {str(path.relative_to(home)) for path in home.rglob("*") if path.is_file()}
    assert exported == {"problem.py", *needed}


def test_a_run_and_a_baseline_need_no_folder(arena):
    contest = problem_contest(arena, puzzles=[{"files": "in/*", "best_known": [5, 1]}])
    run = egglob.run(contest, "out")
    called("compare", "least.py", "--contest", contest, "--save-baseline", "base.json")
    for folder in ("pick", "in"):
        shutil.rmtree(folder)
    contest.unlink()
    called("rejudge", "out")
    called("replay", "out", "first", 2)
    assert egglob.try_entry("first.py", contest="base.json", puzzles=2).row["value"] == 8
    again = egglob.run(run.export("again"), "out-again")
    assert values(again) == values(run)
    assert list(again.results()["score"]) == list(run.results()["score"]) == [25, 12.5, 50, 50]


def test_a_strangers_baseline_can_not_write_outside_an_export(arena):
    contest = problem_contest(arena)
    called("compare", "least.py", "--contest", contest, "--save-baseline", "base.json")
    baseline = json.loads(Path("base.json").read_text())
    baseline["game_files"]["../../escaped.py"] = ""
    Path("base.json").write_text(json.dumps(baseline))
    assert egglob.try_entry("least.py", contest="base.json").ok
    assert not list(arena.folder.parent.rglob("escaped.py"))


def test_a_baseline_may_hold_a_public_instance_but_no_secret_one(arena):
    sequences = [
        {"name": "open", "secret": False, "puzzles": [{"file": "in/a.txt"}]},
        {"name": "hidden", "secret": True, "puzzles": [{"file": "in/b.txt"}]},
    ]
    contest = problem_contest(arena, sequences=sequences)
    for name, text in {"main.py": LEAST, "sample.txt": INSTANCES["in/a.txt"]}.items():
        arena.write(f"mine/{name}", text)
    egglob.save_baseline("mine", "base.json", contest=contest)
    assert "b.txt" not in Path("base.json").read_text()
    arena.write("mine/peek.txt", INSTANCES["in/b.txt"])
    with pytest.raises(InputError, match=r"holds what is secret.*peek\.txt"):
        egglob.save_baseline("mine", "base.json", contest=contest)


def test_new_code_is_an_amendment_that_judges_again_and_plays_nothing(arena):
    before = egglob.run(contest := problem_contest(arena), "out").results()
    arena.write("pick/problem.py", on_output("2", "raise ValueError('too small')"))
    with pytest.raises(InputError, match="code that judges the answers has changed"):
        egglob.run(contest, "out")
    preview = output("run", contest, "--out", "out", "--dry-run")
    assert "Answers judged again: 4, with another result: 1." in preview
    assert "Nothing would be played." in preview
    assert list(egglob.load("out").results()["verdict"]) == ["ok"] * 4

    run = egglob.run(contest, "out", amend="2 was never allowed")
    after = run.results()
    assert list(after["verdict"]) == ["ok", "ok", "ok", "bad_output"]
    assert list(after["score"]) == [50, 100, 100, 0]
    assert after[["heat", "time_ms"]].equals(before[["heat", "time_ms"]])
    assert "2 was never allowed" in output("record", "out")
    called("rejudge", "out")


def test_mending_the_scorer_finishes_the_plays_that_it_failed_on(arena):
    contest = problem_contest(arena, code=on_output("20", "raise KeyError"))
    before = egglob.run(contest, "out").results()
    arena.write("pick/problem.py", PICK)
    after = egglob.run(contest, "out", amend="a bug").results()
    assert list(after["value"]) == [20, 8, 10, 2]
    assert after["heat"].equals(before["heat"])


def test_new_code_that_fails_on_a_stored_answer_changes_nothing(arena):
    before = egglob.run(contest := problem_contest(arena), "out").results()
    arena.write("pick/problem.py", on_output("2", "raise KeyError"))
    with pytest.raises(InputError, match=r"can't judge an answer to puzzle 2 \(b\.txt\)"):
        egglob.run(contest, "out", amend="worse")
    assert egglob.load("out").results().equals(before)


def test_a_new_statement_or_other_line_ends_need_no_amendment(arena):
    egglob.run(contest := problem_contest(arena), "out")
    arena.write("pick/problem.py", PICK.replace("\n", "\r\n"))
    arena.write("pick/statement.md", "Pick one.")
    egglob.run(contest, "out").export("again")
    assert Path("again/problem/statement.md").read_text() == "Pick one."


def test_a_new_best_known_is_an_amendment_that_plays_nothing(arena):
    before = egglob.run(problem_contest(arena), "out").results()
    contest = problem_contest(arena, puzzles=[{"files": "in/*", "best_known": {"b": 1}}])
    with pytest.raises(InputError, match="has another best_known"):
        egglob.run(contest, "out")
    after = egglob.run(contest, "out", amend="a new record").results()
    assert list(after["score"]) == [50, 12.5, 100, 50]
    assert after["heat"].equals(before["heat"])


def test_a_secret_file_is_not_also_public_whatever_its_neighbours_are_called(arena):
    instances = {f"{folder}/1.txt": f"{n}\n" for n, folder in enumerate("abc", 1)}
    sequences = [
        {"name": "open", "secret": False, "puzzles": [{"files": ["a/*", "c/*"]}]},
        {"name": "last", "final": True, "puzzles": [{"files": ["b/*", "c/*"]}]},
    ]
    with pytest.raises(InputError, match=r"c/1\.txt are public.*as a secret final"):
        read_contest(problem_contest(arena, instances=instances, sequences=sequences, closes=SOON))


def test_a_secret_instance_stays_secret_and_can_be_checked_once_released(arena):
    def contest(closes, **more):
        sequences = [
            {"name": "open", "secret": False, "puzzles": [{"files": "in/a.txt"}]},
            {"name": "last", "final": True, "puzzles": [{"files": "in/zanzibar.txt", **more}]},
        ]
        instances = INSTANCES | {"in/zanzibar.txt": "987654 987653\n"}
        return problem_contest(arena, instances=instances, sequences=sequences, closes=closes)

    promised = egglob.run(contest(SOON), "out").report().with_name("commitments.txt").read_text()
    run = egglob.run(contest(PAST, best_known=987653), "out", amend="early")
    run.report(), run.feedback("pages"), run.export("early")
    for path in (p for top in ("out/report", "pages", "early") for p in Path(top).rglob("*")):
        assert path.is_dir() or not re.search(b"zanzibar|987654 987653", path.read_bytes()), path

    run.release()
    egglob.load("out").export("late")
    check = ["sha256sum", "--check", "--strict"]
    subprocess.run(check, input=promised.encode(), cwd="late", check=True)
    checked = subprocess.check_output([*check, "../last.sha256"], cwd="late/instances/last")
    assert checked == b"zanzibar.txt: OK\n"


def images_in(page):
    found = re.findall(r"data:image/svg\+xml;base64,([\w+/=]+)", page.read_text())
    return sorted(base64.b64decode(image).decode() for image in found)


def test_a_picture_is_only_ever_an_image(arena, caplog):
    picture = """
def picture(instance, output):
    assert output != "2\\n"
    return f"<svg><script>alert({output.strip()})</script></svg>"
"""
    entries = {"first.py": FIRST, "least.py": LEAST, "wrong.py": "print(3)"}
    run = egglob.run(problem_contest(arena, entries, code=PICK + picture), "out")
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert({})</script></svg>'
    assert images_in(page := run.report()) == [svg.format(value) for value in (10, 20, 8)]
    assert "alert(" not in page.read_text()
    assert "b.txt has no picture" in caplog.text
    assert images_in(run.feedback("pages")["first"]) == [svg.format(20), svg.format(8)]


def test_the_example_is_under_forty_lines():
    assert len((TOUR / "problem.py").read_text().splitlines()) < 40


@pytest.mark.parametrize(
    ("tour", "length"),
    [
        ("1 3 2 4", 140),
        ("1\n2\n3\n4\n", 180),
        ("1 3 2", None),
        ("1 3 2 2", None),
        ("0 1 2 3", None),
    ],
)
def test_the_example_scores_its_statements_instance(arena, tour, length):
    instance = re.search(r"(?s)    DIMENSION.*?EOF\n", (TOUR / "statement.md").read_text())[0]
    game = registry.game_named(str(TOUR))
    [puzzle], _ = game.read_file(arena.write("four.tsp", instance), None)
    finding = game.judge(puzzle, Answer("", 0, (tour,)))
    assert (finding.word_points if finding.verdict is Verdict.OK else None) == length


@pytest.mark.parametrize("name", ["mine.c", "mine.cpp", "mine.pas", "mine.rs"])
def test_each_starter_finds_the_tour_that_the_python_one_does(arena, name):
    needs_compiler_for(name)
    called("init", "spring", "--problem")
    called("new", f"spring/submissions/{name}", "--game", "spring/problem")
    rows = egglob.run("spring/contest.yaml").results()
    assert set(rows["verdict"]) == {"ok"}
    assert len(rows) == 8
    assert (rows.groupby("puzzle")["value"].nunique() == 1).all()
