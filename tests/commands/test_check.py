"""The conformance suite must catch each classic mistake, even in a solver that moves the cubes."""

import pytest

import egglob
from helpers import CATS, json_output, output, python_entry

SOLVER = python_entry(
    """
    bug = os.environ.get("EGGLOB_PARAM_BUG")
    if bug == "divides by dictSize": 1 / dictSize
    if bug == "hangs": time.sleep(20)
    if bug == "short buffer" and max(map(len, dictionary), default=0) > 64: os.abort()
    if bug == "only small boards" and dimension == 7: raise IndexError
    if bug == "wants zeroed storage" and privStorage[0]: return -1
    privStorage[0] = 1
    dealt = puzzle.decode()
    random.Random(os.environ.get("EGGLOB_PARAM_SEED")).shuffle(puzzle)
    grid = dealt if bug == "forgets that it moved the cubes" else puzzle.decode()
    words = dictionary
    if bug == "keeps a stale index":
        words = indexes.setdefault(dictSize, dictionary)
    if bug == "keeps its answer while the dictionary lasts" and indexes.get("last") is dictionary:
        wordsFound[: len(indexes["found"])] = indexes["found"]
        return len(indexes["found"])
    found = indexes["found"] = set()
    indexes["last"] = dictionary

    def touch(a, b):
        if bug == "wraps rows":
            return abs(a - b) in (1, dimension - 1, dimension, dimension + 1)
        return max(abs(a // dimension - b // dimension), abs(a % dimension - b % dimension)) == 1

    near = [[b for b in range(len(grid)) if touch(a, b)] for a in range(len(grid))]

    def extend(prefix, path):
        prefix += "QU" if grid[path[-1]] == "Q" and bug != "reads Q as Q" else grid[path[-1]]
        at = bisect.bisect_left(words, prefix)
        if at < dictSize and words[at].startswith(prefix):
            if words[at] == prefix and not (bug == "stops at 3 letters" and len(prefix) > 3):
                found.add(dictionary[at])
            used = {"reuses cubes": [], "forbids only stepping back": path[-2:]}.get(bug, path)
            for cell in near[path[-1]]:
                if cell not in used:
                    extend(prefix, [*path, cell])

    for cell in range(len(grid)):
        extend("", [cell])
    wordsFound[: len(found)] = found
    return len(found)
    """,
    top="import bisect, random\nindexes = {}",
)


def check(arena, bug="", seed=1, **options):
    return egglob.check(arena.write("e.py", SOLVER), params={"bug": bug, "seed": seed}, **options)


def test_a_correct_solver_passes_without_a_warning(arena):
    found = check(arena)
    assert found.ok
    assert found.warnings == []
    assert {len(case.grid) for case in found.cases} == {16, 25, 36, 49}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("bug", "rule"),
    [
        ("wraps rows", "rows don't wrap"),
        ("reuses cubes", "no cube is used twice"),
        ("forbids only stepping back", "no cube is used twice"),
        ("reads Q as Q", "a Q without a U"),
        ("keeps a stale index", "keeps its size"),
        ("keeps its answer while the dictionary lasts", "the same dictionary, with other cubes"),
        ("forgets that it moved the cubes", "cubes must touch"),
    ],
)
def test_a_trap_catches_each_illegal_claim(arena, bug, rule, seed):
    [fault] = [case for case in check(arena, bug, seed).faults if rule in case.rule][:1]
    assert fault.verdict == "illegal_word"
    assert "Offending claims" in fault.explanation


@pytest.mark.parametrize(
    ("bug", "rule"),
    [
        ("divides by dictSize", "an empty dictionary"),
        ("short buffer", "long words"),
        ("only small boards", "7x7"),
        ("wants zeroed storage", "storage"),
    ],
)
def test_a_case_catches_each_other_mistake(arena, bug, rule):
    assert rule in check(arena, bug).faults[0].rule


def test_missed_words_are_only_a_warning(arena):
    arena.write("e.py", SOLVER)
    report = output("check", "e.py", "--param", "bug=stops at 3 letters")
    assert "warn  an ordinary 4x4\n      Missed: " in report


def test_a_fault_shows_the_rule_and_the_grid_and_exits_with_1(arena):
    arena.write("e.py", SOLVER)
    report = output("check", "e.py", "--param", "bug=reuses cubes", status=1)
    assert "FAIL  no cube is used twice" in report
    assert "A  B  C  D" in report
    assert "it would use a cube twice" in report


def test_a_hang_or_a_broken_build_ends_the_check_at_once(arena):
    assert [case.verdict for case in check(arena, "hangs", time_limit_s=0.2).cases] == ["timeout"]
    arena.write("broken.py", "def Boggle(")
    [case] = json_output("check", "broken.py", status=1)["cases"]
    assert case["verdict"] == "build_error"
    assert "SyntaxError" in case["explanation"]


@pytest.mark.parametrize("name", ["reference", "as-dealt", "hill-climber", "shuffler", "annealer"])
def test_the_bundled_entries_pass(name):
    found = egglob.check(f"builtin:{name}", params={"swaps": 2, "shuffles": 20, "ms": 5})
    assert found.ok, str(found)
    assert found.warnings == [], str(found)


def test_the_same_traceback_is_printed_once(arena):
    arena.write("e.py", python_entry("return {}[dimension]"))
    report = output("check", "e.py", status=1)
    assert (report.count("Traceback"), report.count("FAIL")) == (1, 16)
    assert (report.count("KeyError: 4"), report.count("KeyError: 7")) == (1, 1)


def test_an_inbox_is_checked_to_the_end_and_summed_up_in_one_table(arena):
    files = {"a.pdf": "", "b.py": "def Boggle(", "c.py": SOLVER, "README.md": ""}
    paths = [arena.write(f"inbox/{name}", text) for name, text in files.items()]
    table = output("check", *paths, status=1).splitlines()[-3:]
    assert [row.split()[:3] for row in table] == [
        ["a", "build_error", "0"],
        ["b", "python", "build_error"],
        ["c", "python", "ok"],
    ]
    alone = json_output("check", "inbox/b.py", status=1)
    assert json_output("check", "inbox/[ab].*", status=1)[1] == alone
    assert [found.ok for found in egglob.check_all("inbox/a.pdf", "inbox/b.py")] == [False, False]
    with pytest.raises(egglob.InputError, match=r"gone\.py: no such file"):
        egglob.check_all("inbox/b.py", "gone.py")


def test_a_contest_adds_its_limits_dictionary_and_settings_but_no_puzzle(arena):
    body = "assert 'ZYZZYVAXX' not in dictionary\nreturn 0"
    top = "GIVEN = 'EGGLOB_TIME_LIMIT_S', 'EGGLOB_PARAM_N'\nprint(*map(os.getenv, GIVEN))"
    arena.write("e.py", python_entry(body, top))
    arena.write("hog.py", python_entry("kept = b'x' * 10**8\nreturn 0"))
    contest = arena.contest(
        entries=[{"path": "*.py", "params": {"n": 3}}],
        words=["ZYZZYVAXX"],
        rules={"memory_mb": 50, "time_limit_s": 7},
    )
    found, hog = egglob.check_all("e.py", "hog.py", contest=contest)
    assert [case.rule for case in found.faults] == [
        f"the contest's dictionary words.txt, at size {size}" for size in (4, 7)
    ]
    assert "7 3" in found.faults[1].explanation
    assert CATS not in [case.grid for case in found.cases]
    assert hog.faults[0].verdict == "memory"
