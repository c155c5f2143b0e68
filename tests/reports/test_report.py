import csv
import io
import json
import re

import matplotlib.image
import pytest
from markdown_it import MarkdownIt

import egglob
from egglob.api import runs
from egglob_reports import attempts
from egglob_reports import folder as report_folder
from egglob_reports.view import View
from helpers import FINDS_CAT, blank_charts, json_output, output, python_entry
from made_up import answer, failure, store_run
from nasty import NAMES


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))


def test_the_report_has_its_files_and_no_name_in_theirs(run):
    files = {path.name for path in (run / "report").iterdir()}
    charts = {"totals", "running-total", "points-against-time", "by-puzzle", "price-of-time"}
    assert {name for name in files if name.endswith(".png")} == {f"{name}.png" for name in charts}
    assert {"index.html", "leaderboard.csv", "results.csv", "by-size.csv"} <= files
    assert all(re.fullmatch(r"[a-z-]+\.[a-z]+", name) for name in files)


def test_names_stay_text_in_the_terminal_json_and_markdown(run):
    assert [row["entry"] for row in json_output("leaderboard", run)][:10] == NAMES
    table = output("leaderboard", run)
    assert all(f" {name} " in table for name in NAMES)
    assert "\x1b" not in output("results", run) + output("explain", run, "cheat", 2)
    tokens = MarkdownIt().enable("table").parse(output("leaderboard", run, "--format", "markdown"))
    cells = [token.children for token in tokens if token.type == "inline" and token.children]
    assert {part.type for parts in cells for part in parts} == {"text"}
    assert set(NAMES) <= {parts[0].content for parts in cells}


def test_csv_has_no_formula_and_negative_scores_stay_numbers(run):
    board = read_csv(run / "report/leaderboard.csv")
    assert [row["entry"] for row in board][:10] == [name.replace("=", "'=") for name in NAMES]
    assert board[10]["score"] == "-30000.0"
    for path in (run / "report").glob("*.csv"):
        for row in read_csv(path):
            for cell in (*row, *row.values()):
                assert not re.match(r"[=+@]|-\D", cell), (path.name, cell)


@blank_charts
def test_where_the_points_came_from_adds_up(tmp_path):
    played = {"mover": [answer("CAT", "CAST", grid="CAXXTSXXXXXXXXXX", ms=10), answer("ACT")]}
    report = egglob.load(store_run(tmp_path, played)).report().parent
    [row] = read_csv(report / "points.csv")
    # CATS as dealt holds CAT and CATS. The square holds all five words.
    parts = ["as_dealt", "rearranging", "unfound", "time_charge", "penalties", "score"]
    assert [float(row[part]) for part in parts] == [2, 3, 3, 0.5, 15000, -14998.5]


def test_anonymous_leaves_no_name_in_any_file(tmp_path):
    played = {
        "alice": [answer("CAT", log="alice was here"), answer("alice")],
        "bobby": [failure("build_error", "bobby.c:1: error")] * 2,
        "carol": [failure("crash", 'File "carol.py"'), answer()],
    }
    run = store_run(tmp_path, played)
    output("report", run)
    output("report", run, "--anonymous")
    for path in (run / "report").iterdir():
        text = re.sub(rb"base64,[^\"]*", b"", path.read_bytes())
        assert not re.search(rb"alice|bobby|carol", text), path.name
    assert sorted(row["entry"] for row in json_output("leaderboard", run, "--anonymous")) == [
        "Entry 1",
        "Entry 2",
        "Entry 3",
    ]


def test_an_anonymous_reason_is_the_judges_own_or_is_said_to_be_withheld(arena):
    own_class = "class AliceError(KeyError): pass\nraise AliceError"
    shown = {
        "alice1.py": (python_entry("os.abort()"), "killed by SIGABRT"),
        "alice2.py": (python_entry("kept = b'x' * 10**8"), "used more than 50 MB"),
        "alice3.py": (python_entry(own_class), "raised KeyError (the rest is withheld"),
        "alice4.py": (python_entry("wordsFound[0] = 'alice'\nreturn 1"), "wordsFound[0] is not"),
        "alice5.py": (python_entry("return 'alice'"), "(the reason is withheld"),
        "alice6.py": ("alice", "while loading: raised NameError (the rest is withheld"),
        "alice7.c": ("alice", "(the reason is withheld"),
    }
    arena.run({name: code for name, (code, _) in shown.items()}, rules={"memory_mb": 50})
    standings = runs.standings([arena.folder / "out"], anonymous=True)
    details = View(standings).results().set_index("entry").detail
    for name, (_, start) in shown.items():
        assert details[standings.competitors.labels[name.partition(".")[0]]].startswith(start)
    assert not details.str.contains("alice", case=False).any()


def test_a_report_replaces_only_a_report(run, arena):
    home = arena.write("site/index.html", "my home page")
    for out in ("site", home):
        with pytest.raises(egglob.InputError, match="site"):
            output("report", run, "--out", out)
    assert home.read_text() == "my home page"


@pytest.mark.parametrize("name", ["results.csv", "leaderboard.md", "totals.png"])
@blank_charts
def test_a_report_replaces_no_file_that_is_the_users_or_that_they_changed(arena, name):
    run = egglob.load(store_run(arena.folder / "run", {"a": [answer("CAT")]}))
    mine = arena.write(f"site/{name}", "mine")
    with pytest.raises(egglob.InputError, match=f"would replace {name}"):
        run.report("site")
    assert list(mine.parent.iterdir()) == [mine]
    mine.unlink()
    run.report("site")
    mine.write_text("mine")
    with pytest.raises(egglob.InputError, match=f"would replace {name}"):
        run.report("site")
    (mine.parent / report_folder.MANIFEST).unlink()
    with pytest.raises(egglob.InputError, match="can't tell its own files from yours"):
        run.report("site")
    assert mine.read_text() == "mine"


@blank_charts
def test_an_edited_page_is_not_replaced(arena):
    run = egglob.load(store_run(arena.folder, {"a": [answer("CAT")]}))
    page = run.report()
    page.write_text(page.read_text() + "<p>With thanks to our sponsor")
    with pytest.raises(egglob.InputError, match=r"would replace index\.html"):
        run.report()


@blank_charts
def test_a_report_without_a_manifest_is_kept_and_so_is_its_anonymity(arena):
    run = arena.run({"alice.py": FINDS_CAT})
    page = run.report(anonymous=True)
    written = page.read_bytes()
    page.with_name(report_folder.MANIFEST).unlink()
    (arena.folder / "out/anonymity.json").unlink()
    with pytest.raises(egglob.InputError, match=r"move or delete the folder.*--anonymous"):
        output("run", arena.contest({"alice.py": FINDS_CAT}), "--out", "out")
    assert page.read_bytes() == written
    assert "alice" not in run.report("elsewhere").read_text()


@blank_charts
def test_the_next_run_keeps_a_report_anonymous(arena):
    arena.run({"alice.py": FINDS_CAT}).report(anonymous=True)
    (arena.folder / "out/anonymity.json").unlink()  # as in a run of a release
    output("run", arena.contest({"alice.py": FINDS_CAT, "bobby.py": FINDS_CAT}), "--out", "out")
    names = {row["entry"] for row in read_csv(arena.folder / "out/report/leaderboard.csv")}
    assert names == {"Entry 1", "Entry 2"}


def test_the_chart_of_many_puzzles_asks_only_for_what_matplotlib_3_9_has(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "BUDGET_BYTES", 0)
    monkeypatch.delitem(matplotlib.image._interpd_, "auto", raising=False)
    run = egglob.load(store_run(tmp_path, {"a": [answer("CAT")] * 301}))
    assert run.report().with_name("by-puzzle.png").exists()


@blank_charts
def test_provenance_has_the_rules_seeds_hashes_toolchain_and_confinement(arena):
    puzzles = [{"generate": {"count": 2, "seed": 77}}]
    dictionary = {"file": "words.txt", "sample": {"min": 1, "max": 2, "seed": 88}}
    run = arena.run(entries=["builtin:hill-climber"], puzzles=puzzles, dictionary=dictionary)
    page = run.report().read_text().partition('id="provenance"')[2]
    for fact in (
        "ms_per_point",
        "seed 77",
        "seed 88",
        "-march=native",
        "process",
        run.results().machine[0],
    ):
        assert fact in page
    assert len(re.findall(r">[0-9a-f]{64}<", page)) == 2


@blank_charts
def test_a_large_contest_gets_a_stated_selection_within_the_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "BUDGET_BYTES", 20_000)
    played = {"a": [answer("CAT")] * 200, "b": [answer("CAT")] * 199 + [answer("SCAT")]}
    page = egglob.load(store_run(tmp_path, played)).report().read_text()
    data = re.search(r'id="data" type="application/json">(.*?)</script>', page)[1]
    boards = json.loads(data)["boards"]
    shown = {board["puzzle"] for board in boards if board["entry"] == "b"} - {200}
    first = {board["puzzle"] for board in boards if board["entry"] == "a"}
    assert len(data) < 20_100
    assert f"it draws {len(shown)} of the 200 puzzles" in page
    assert f"and {len(first)} of first place" in page
    assert first >= shown
    assert {puzzle // 50 for puzzle in shown} >= {0, 1, 2, 3}
    assert any(board["verdict"] == "illegal_word" for board in boards)


def test_the_boards_are_those_of_the_standings_though_a_judge_has_since_replayed_them(arena):
    arena.run({"e.py": python_entry("print(time.time_ns())\nreturn 0")})
    view, first_logs = View(runs.standings([arena.folder / "out"])), arena.logs()
    assert len(view.rows) == 1
    egglob.run("contest.yaml", "out", replay="e")
    drawn = [board["log"] for board in attempts.select_boards(view).boards]
    assert drawn == first_logs != arena.logs()
