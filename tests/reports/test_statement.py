"""A statement has the task and the contest's own rules, and is safe in a page."""

import re
from pathlib import Path

import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.games.registry import game_named
from egglob.serve.snapshot import read_view
from egglob_reports.statement import as_html, statement_of
from helpers import FINDS_CAT, blank_charts
from made_up import answer, store_run
from problems import problem_contest

pytestmark = blank_charts


def statement(folder="out"):
    return statement_of(read_view(Path(folder), anonymous=False))


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (
            {"ms_per_point": 5, "time_limit_s": 2.5, "memory_mb": 1024, "time_rounding": "floor"},
            ["every 5 ms", "failure costs 500", "rounded down", "2.5 s", "1,024 MB", "measured"],
        ),
        (
            {"scoring": "relative", "clock": "counted", "mips": 3000},
            ["÷ the best", "Time is free", "3,000 million instructions", "`-std=gnu++20 -O3`"],
        ),
    ],
)
def test_the_games_statement_is_followed_by_the_contests_rules(arena, rules, expected):
    store_run(arena.folder, {"a": [answer("CAT")]}, **rules)
    before, task, after = statement(".").partition(game_named("boggle").statement())
    assert (before, bool(task)) == ("", True)
    assert [words for words in expected if words not in after] == []


def test_a_contests_own_statement_replaces_the_games_and_is_exported(arena):
    arena.write("task.md", "# Cats\n\nFind the café's cat.\n")
    run = arena.run({"a.py": FINDS_CAT}, statement="task.md")
    assert statement().startswith("# Cats\n\nFind the café's cat.\n\n## Scoring and limits")
    run.export("export")
    assert read_contest(Path("export/contest.yaml")).statement == Path("task.md").read_text()


def test_a_problem_has_its_own_statement_or_a_plain_one(arena):
    egglob.run(problem_contest(arena), "out")
    assert "standard input" in statement()
    assert "A lower value is better" in statement()
    arena.write("pick/statement.md", "Pick one.")
    egglob.run("contest.yaml", "out")
    assert statement().startswith("Pick one.\n\n## Scoring")


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        'a <img src=x onerror="alert(1)">',
        "[a](javascript:alert(1)) <javascript:alert(1)> [b](JaVa&#115;cript:alert(1))",
        "[a](data:text/html,x) ![b](data:image/svg+xml,x) [c]\n\n[c]: vbscript:x",
    ],
)
def test_markdown_can_bring_no_script(markdown):
    assert set(re.findall("<.*?>", as_html(markdown))) == {"<p>", "</p>"}


def test_the_top_heading_is_h2_and_a_table_has_no_style():
    def levels(markdown):
        return "".join(re.findall(r"</?h(\d)>", as_html(markdown)))

    assert levels("# a\n## b\n###### c") == "223366"
    assert levels("#### a\n### b") == "3322"
    html = as_html("| a |\n| --: |\n| [b](https://example.org) |")
    assert '<td align="right"><a href="https://example.org">' in html
    assert "style" not in html
