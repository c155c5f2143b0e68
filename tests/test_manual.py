"""The manual's examples work, and its tables match the code. test_seam.py runs games.md."""

import re
import runpy
import shutil
import zipfile
from pathlib import Path

import pytest
import yaml

import clock
import egglob
from egglob.contest import schema
from egglob.execution.profiling.profilers import Perf
from egglob.games import kit
from egglob.model import Cause, Phase, Verdict
from egglob.pytest_plugin import Judge
from helpers import (
    CATS,
    COMMAND,
    FINDS_CAT,
    SOON,
    blank_charts,
    json_output,
    needs_compiler_for,
    python_entry,
)
from manual import PAGES, ROOT, blocks, follow, names_in, prose, table, text_of

pytestmark = blank_charts

MANUAL = sorted(PAGES.keys() - {"CHANGELOG.md"})
GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))


@pytest.fixture
def reader(arena, monkeypatch):
    """Someone with a home folder, whom git knows."""
    monkeypatch.setenv("HOME", str(arena.folder / "home"))
    arena.write("home/.gitconfig", "[user]\nname = A\nemail = a@example.org")
    return arena


def step(page, heading, number=0, status=0):
    return follow(blocks(text_of(page, heading), "sh")[number], status)


def test_holding_a_contest(reader):
    def do(heading):
        return step("organising.md", heading)

    def edit(heading, into=None, **changes):
        [written] = map(yaml.safe_load, blocks(text_of("organising.md", heading), "yaml"))
        contest.update({into: contest[into] + written} if into else written, **changes)
        Path("contest.yaml").write_text(yaml.safe_dump(contest))

    contest = {}
    _doctor, *first_day = blocks(text_of("organising.md", "The first day"), "sh")[0].splitlines(
        True
    )
    follow("".join(first_day))
    edit("The first day", closes=SOON)
    people = "".join(f"{name},{n},1\n" for n, name in enumerate(["Zoë", "Bo", "Cy", "Di"], 1101))
    Path("class.csv").write_text(f"Student,ID,Section\n{people}")
    step("organising.md", "The first day", 1)
    committed = Path("runs/contest/report/commitments.txt").read_text()
    first = re.sub("[^A-Z]", "", re.search(r"(?m)^[A-Z].*", Path("practice.txt").read_text())[0])
    with zipfile.ZipFile(reader.folder / "home/submissions.zip", "w") as download:
        slow = python_entry(f"time.sleep(1.1 * (puzzle == b'{first}'))\nreturn 0")
        for number, code in enumerate([slow, python_entry("return 0"), "("], 1101):
            download.writestr(f"someone_{number}_5{number}_solver.py", code)

    assert "missing" in do("Every day")
    assert "Zoë" not in Path("runs/contest/report/index.html").read_text()
    contest["rules"]["time_limit_s"] = 5
    edit("Putting things right")
    assert re.search(
        "practice +6 +it played under another time_limit_s .*Zoë", do("Putting things right")
    )
    clock.go_past(SOON)
    assert "provisional rank" in do("The final")
    assert "final" not in Path("runs/contest/report/puzzles.csv").read_text()
    step("organising.md", "The final", 1)
    assert len([*Path("export/entries").iterdir()]) == 3
    assert Path("export/commitments.txt").read_text() == committed
    assert "differences: 0" in do("An appeal")
    edit("An appeal", into="rulings")
    do("The grades")
    board = egglob.load("runs/contest").leaderboard().set_index("id")
    assert board.adjustment["1101"] == 50
    assert board.puzzles["1101"] == 20
    assert board.status["1103"] == "disqualified"
    assert re.search(r"Zoë,1101,1,[\d.]+\n", Path("grades.csv").read_text())
    assert "Zoë" in Path("runs/contest/report/index.html").read_text()
    assert "Appeal upheld" in Path("feedback/1101.html").read_text()
    assert {path.stem for path in Path("feedback").glob("*.html")} == {"1101", "1102", "1103"}


def test_writing_a_solver(reader):
    def do(heading, status=0):
        return step("competing.md", heading, status=status)

    def example(heading, language):
        return blocks(text_of("competing.md", heading), language)[0]

    def change(old, new, more=""):
        assert old in solver.read_text()
        solver.write_text(solver.read_text().replace(old, new) + more)

    needs_compiler_for(solver := Path("solver.c"))
    assert "Verdict: ok" in do("Try it")
    change("long Boggle(", "long find(", example("Make it better", "c"))
    said = follow("egglob check solver.c --sanitize", status=1)
    assert "AddressSanitizer: stack-buffer-overflow" in said
    assert example("Find a crash", "").splitlines()[-1].strip() in said
    change("before[16]", "before[49]")

    Path("practice.yaml").write_text(example("Did it get better?", "yaml"))
    assert "Better: the score changed by +" in do("Did it get better?")
    if shutil.which("perf") and not Perf.refusal():
        assert "spells" in do("Where does the time go?")
    briefer = example("Tune it", "sh").replace("1..300", "1..20").replace("trials 15", "trials 4")
    assert "Best: --param swaps=" in follow(briefer)
    assert "Swap cubes" in do("Look back")
    assert Path("history.png").read_bytes().startswith(b"\x89PNG")

    heading, module = "Keep it from getting worse", {}
    exec(example(heading, "python"), module)
    follow(example(heading, "sh").removesuffix("pytest\n"))
    module["test_solver"](Judge(reader.folder, saving=False))
    change("< 3", "< 6")
    with pytest.raises(pytest.fail.Exception, match="WORSE"), pytest.warns(match="missed"):
        module["test_solver"](Judge(reader.folder, saving=False))

    change("< 6", "< 3")
    entries = "entries: [{name: mine, path: solver.c}]\n"
    reader.write("spring.yaml", Path("practice.yaml").read_text() + entries)
    follow("egglob run spring.yaml --no-report")
    assert "QUARTZ" in do("After a contest")


def test_a_problem_of_your_own(reader):
    needs_compiler_for("mine.cpp")
    heading = "A problem of your own"
    assert re.search(r"(?m)^ +1 +mine +400\.00 +cpp", step("games.md", heading))
    assert blocks(text_of("games.md", heading), "python") == [
        Path("problem/problem.py").read_text()
    ]

    follow("egglob puzzles --game problem --count 2 --out made\nmkdir instances extra")
    for made, name in zip(Path("made").iterdir(), ["instances/a", "extra/pr1002"], strict=True):
        made.rename(f"{name}.tsp")
    Path("own.yaml").write_text(blocks(text_of("games.md", "Instances"), "yaml")[0])
    names = list(egglob.run("own.yaml").results().query("entry == 'mine'")["puzzle_name"])
    assert (names[:2], len(names)) == (["a.tsp", "pr1002.tsp"], 22)


def test_the_generated_tables_are_current(arena):
    for path, text in GENERATOR["current_pages"]().items():
        assert path.read_text() == text, f"{path.name} is stale: run `make docs`"


@pytest.mark.parametrize("columns", [["rank", "luck"], []], ids=["new", "gone"])
def test_columns_and_their_meanings_must_match(columns):
    with pytest.raises(ValueError, match="luck" if columns else "rank"):
        GENERATOR["column_table"](columns, {"rank": "Its place."})


def test_the_python_api_is_as_its_page_says(reader):
    page, names = text_of("api.md"), {}
    reader.contest({"solver.py": FINDS_CAT})
    follow("git init\ngit add solver.py\ngit commit -m Start")
    exec(blocks(page, "python")[0], names)
    made = {
        "Run": names["run"],
        "Status": names["run"].status(),
        "DryRun": egglob.dry_run("contest.yaml"),
        "Check": egglob.check("solver.py"),
        "Comparison": egglob.compare("solver.py", "solver.py", contest="contest.yaml"),
        "Score": egglob.score("solver.py", contest="contest.yaml"),
        "Tryout": egglob.try_entry("solver.py"),
        "History": egglob.history("solver.py", contest="contest.yaml"),
    }
    reader.write("solver.c", 'char *params = "HEAT MODE"; long Boggle() { return 0; }')
    reader.write("practice.yaml", "puzzles: [{generate: {count: 5, sizes: [4], seed: 1}}]")
    exec(blocks(page, "python")[1].replace("contest=", "trials=3, contest="), names)
    made["Tuning"] = names["found"]

    records = {name for name in egglob.__all__ if name[0].isupper()}
    assert records == {*made, "InputError", "JudgeError"}
    for name, members in table(text_of("api.md", "What they return")):
        own, _, of_items = members.partition("whose items have")
        record = made[name.strip("`")]
        assert [member for member in names_in(own) if not hasattr(record, member)] == []
        if name == "`Check`":
            assert set(names_in(of_items)) <= set(dir(record.cases[0]))


def test_each_key_of_a_contest_file_is_on_its_page():
    sections = [value for name, value in vars(schema).items() if name.endswith("Section")]
    keys = {key for section in [schema.ContestFile, *sections] for key in section.model_fields}
    pages = text_of("contest-file.md") + text_of("entries.md", "entry.yaml")
    assert [key for key in keys if not re.search(rf"[`.]{key}\b|\b{key}:|{key}}}", pages)] == []


def test_the_columns_and_their_values_are_those_listed(arena):
    def listed(page, heading):
        return [name for first, *_ in table(text_of(page, heading)) for name in names_in(first)]

    arena.write("class.csv", "id,name\ns01,Ann")
    files = {"s01.py": python_entry("print(*os.environ)\nreturn 0")}
    sequences = [{"name": "a", "puzzles": [CATS]}, {"name": "b", "final": True, "puzzles": [CATS]}]
    keys = {"sequences": sequences, "roster": "class.csv"}
    secret = arena.run(files, closes=SOON, **keys).report("secret").with_name("secret.csv")
    clock.go_past(SOON)
    (run := egglob.run("contest.yaml", "out")).release()
    assert listed("reports.md", "Results columns") == [*json_output("results", "out")[0]]
    [first, *_] = json_output("leaderboard", "out", "--relative")
    assert listed("reports.md", "Leaderboard columns") == [*first]
    files = {path.name: path for path in [secret, *run.report().parent.glob("*.csv")]}
    for names, columns in table(text_of("reports.md", "The report's tables")):
        for name in names_in(names):
            headings = files.pop(name).read_text().splitlines()[0].split(",")
            assert names_in(columns) in ([], headings), name
    assert files == {}

    assert sorted(listed("rules.md", "Verdicts")) == sorted(Verdict)
    assert {"", *listed("rules.md", "Phases and causes")} == set(Cause)
    assert set(Phase) <= set(names_in(text_of("rules.md", "Phases and causes")))
    given = {name for row in table(text_of("entries.md", "The call")) for name in names_in(row[0])}
    assert given - set(arena.logs()[0].split()) == {"EGGLOB_PARAM_<NAME>", "EGGLOB_MIPS"}


def test_the_fields_of_json_are_those_listed(arena):
    arena.contest({"a.py": python_entry("return 0")}, grids=[CATS] * 5)
    for command, fields in table(text_of("commands.md", "JSON")):
        name, *inside = names_in(command)
        arguments = {
            "check": ["a.py"],
            "compare": ["a.py", "a.py", "--contest", "contest.yaml", "--tolerance", "1e9"],
            "score": ["a.py", "--contest", "contest.yaml"],
            "solve": ["PERSLATGSINETERS"],
        }
        found = json_output(name, *arguments[name])
        assert list(found[inside[0]][0] if inside else found) == names_in(fields)


def test_the_kit_has_the_names_of_its_page():
    page = text_of("games.md")
    assert [name for name in kit.__all__ if not re.search(rf"\b{name}\b", page)] == []
    assert set(re.findall(r"`(\w+Error|Settings|Nouns|INTERFACE_VERSION)\b", page)) <= {
        *kit.__all__,
        "ValueError",
    }


def options_of(command):
    own = {flag for param in command.params for flag in (*param.opts, *param.secondary_opts)}
    return own.union(*map(options_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", MANUAL)
def test_each_command_and_option_that_a_page_shows_exists(page):
    text = text_of(page)
    lines = [line for block in blocks(text, "sh") for line in re.split("\n|&&", block)]
    lines += [" ".join(name.split()) for name in names_in(prose(text))]
    for line in map(str.strip, lines):
        command, flags = COMMAND, set(re.findall(r"(?<![\w-])--[a-z-]+", line.partition("#")[0]))
        if line.startswith("egglob "):
            words = iter(line.replace(" NAME page", " ladder page").split()[1:])
            while hasattr(command, "commands"):
                command = command.commands[next(words, "page")]
        elif not line.startswith("--") or "=" in line:  # a compiler's flag has that
            continue
        assert flags <= options_of(command), line


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_somewhere(page):
    for target, _, anchor in (t.partition("#") for t in re.findall(r"\]\((.*?)\)", text_of(page))):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
