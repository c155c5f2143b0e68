import re
from pathlib import Path

import pytest

import egglob
import egglob_reports
from browser import in_page
from egglob.figures import count_of, figure, moment, percent
from tiles import open_page

COUNTS = [
    (1, "words", "1 word"),
    (1.001, "word points", "1 word point"),
    (-1, "points", "-1 point"),
    (-0.001, "points", "0 points"),
    (250 / 3, "points", "83.33 points"),
    (2000, "moves", "2,000 moves"),
    (1, "entries", "1 entry"),
    (1, "guesses", "1 guess"),
    (1, "boxes", "1 box"),
    (1, "progress", "1 progress"),
]


def test_a_figure_has_no_exponent_and_no_minus_before_zero():
    values = [2e3, 1e-7, 1e22, 0.1 + 0.2, -0.0, 123_456_789_012_345]
    assert list(map(figure, values)) == [
        *("2,000", "0.0000001", f"10{',000' * 7}", "0.3", "0", "123,456,789,012,345")
    ]
    assert [figure(-0.001, 2), figure(-0.001, 2, signed=True)] == ["0.00", "+0.00"]
    assert [percent(-1e-6, 1), percent(0.975, 1)] == ["0.0%", "97.5%"]


def test_a_count_reads_the_same_in_the_terminal_and_in_a_page(arena, window):
    expected = [text for *_, text in COUNTS]
    assert [count_of(count, noun) for count, noun, _ in COUNTS] == expected
    open_page(arena, window, "bubbles")
    script = f"return {list(map(list, COUNTS))}.map(([count, noun]) => countOf(count, noun))"
    assert in_page(window, script) == expected
    assert in_page(window, "return figure(-0.001, 2)") == "0.00"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("2027-03-05 17:00+01:00", "5 Mar 2027, 17:00 UTC+01:00"),
        ("2027-03-05T00:00:09.250+00:00", "5 Mar 2027, 00:00:09 UTC"),
    ],
)
def test_a_time(written, shown):
    assert moment(written) == shown


def test_nothing_else_formats_a_fraction_for_people():
    files = [
        path
        for package in (egglob, egglob_reports)
        for path in Path(package.__file__).parent.rglob("*")
        if path.suffix in (".py", ".html", ".js") and not {"starters", "tour"} & {*path.parts}
    ]
    spec = re.compile(r"\{[^{}\n]*:[+z,]*(\.(\d+|\{\w+\}))?[efg%]\}|%\.?\d*[efg] |toLocaleString")
    found = {path.name for path in files if spec.search(path.read_text())}
    assert found == {"figures.py", "common.js", "handle.py", "sheet.py"}  # the last two: for code
