"""A difference as text, Markdown, JSON and JUnit XML."""

import json
import math
import textwrap
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from egglob.commands.compare.difference import Difference
from egglob.commands.compare.summary import did_not_build, summary
from egglob.commands.wording import paragraphs, puzzle_in_words, section, to_repeat
from egglob.figures import figure, puzzle_called
from egglob.model import Cause, Verdict
from egglob.output import tables
from egglob.output.escaping import GRID_SHOWN, gist, inert, shorten
from egglob.output.tables import Cell, Display, display, records

WORST = 5

_BUILD_LOG_SHOWN = 2000  # characters, in Markdown


def render(found: Difference) -> str:
    """The conclusion, and then the evidence."""
    parts = [summary(found), f"old: {found.old}\nnew: {found.new}"]
    if found.overall["puzzles"]:
        parts.append(tables.as_text(_totals(found, records(found.totals))))
    failures = records(found.new_failures.sort_values("puzzle"))
    if did_not_build(found):
        first = failures[0]
        parts += [f"It did not build:\n{first['detail_new']}", to_repeat(first["command"], False)]
    elif failures:
        signalled = found.new_failures["cause_new"].isin([Cause.SIGNAL, Cause.STACK_OVERFLOW]).any()
        advice = " (in C or C++, add --sanitize to a command to find the line)" if signalled else ""
        listed = [_failure(row, puzzle_in_words(row, found.nouns)) for row in failures]
        parts.append(section(f"New failures{advice}", _first_few(listed)))
    passed = found.puzzles[found.puzzles["verdict_new"] == Verdict.OK]
    least = 0.005 * passed["score_old"].abs().clip(upper=1)  # values may be tiny
    worst = passed[passed["score_change"] < -least].head(WORST)
    if len(worst):
        grids = [shorten(grid, GRID_SHOWN) for grid in worst["grid"]]
        values = [] if "value" in found.nouns.hidden else ["value_old", "value_new"]
        columns = ["puzzle", "puzzle_name", *values, "score_old", "score_new", "score_change"]
        table = worst[columns].assign(grid=grids)
        parts.append(f"Worst puzzles:\n{tables.as_text(display(table, found.nouns))}")
    return paragraphs([*parts, *_notes(found)])


def as_markdown(found: Difference) -> str:
    """For a pull request, so it shows no grid, and no name or detail if any is secret."""
    heading = (
        f"### {tables.as_markdown_text(found.new)} against {tables.as_markdown_text(found.old)}"
    )
    verdict, colon, rest = summary(found).partition(":")
    parts = [heading, f"**{verdict}**{colon}{rest}"]
    if found.overall["puzzles"]:
        slower = [total for total in found.slowdowns if total["size"] != "all"]
        parts.append(tables.as_markdown(_totals(found, [*slower, found.overall])))
    failures = records(found.new_failures.sort_values("puzzle"))
    if did_not_build(found):
        parts.append(_verbatim(shorten(failures[0]["detail_new"], _BUILD_LOG_SHOWN)))
    elif failures:
        parts.append(_verbatim(_first_few([_public_failure(found, row) for row in failures])))
    parts += map(tables.as_markdown_text, _notes(found))
    return paragraphs(parts)


def as_json(found: Difference) -> str:
    content = {
        **{key: getattr(found, key) for key in ("old", "new", "ok", "conclusion", "tolerance")},
        "summary": summary(found),
        "change": found.change,
        "interval": None if math.isnan(found.interval[0]) else found.interval,
        "inconclusive": found.inconclusive,
        "stored": list(found.stored),
        "warnings": found.warnings,
        "totals": records(found.totals),
        "puzzles": records(found.puzzles),
    }
    return json.dumps(content, indent=1, allow_nan=False)


def as_junit(found: Difference) -> str:
    """A test for each puzzle, which a new failure fails, and one for the total score."""
    faults = {
        f"puzzle {row['puzzle']}": _public_failure(found, row) if row["new_failure"] else ""
        for row in records(found.puzzles.sort_values("puzzle"))
    }
    faults["total score"] = "" if found.ok else summary(found)
    counts = {"tests": str(len(faults)), "failures": str(sum(map(bool, faults.values())))}
    suites = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(suites, "testsuite", counts, name="egglob compare", errors="0")
    for name, fault in faults.items():
        case = ElementTree.SubElement(suite, "testcase", classname=inert(found.new), name=name)
        if fault:
            ElementTree.SubElement(case, "failure", message=inert(fault))
    whole = as_markdown(found) if found.has_secrets else render(found)  # since CI publishes it
    ElementTree.SubElement(suite, "system-out").text = inert(whole)
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, xml_declaration=True).decode()


def _failure(row: dict[str, Any], place: str) -> str:
    why = f": {shorten(gist(row['detail_new']), 200)}" if row["detail_new"] else ""
    return f"{place}: {row['verdict_new']}{why}\n  {row['command']}".rstrip()


def _public_failure(found: Difference, row: dict[str, Any]) -> str:
    row = row | {"puzzle_name": "", "detail_new": ""} if found.has_secrets else row
    return _failure(row, puzzle_called(row["puzzle"], row["puzzle_name"]))


def _first_few(lines: list[str]) -> str:
    more = [f"and {len(lines) - WORST:,} more"] if len(lines) > WORST else []
    return "\n".join([*lines[:WORST], *more])


def _notes(found: Difference) -> Iterable[str]:
    old_failed = found.puzzles[found.puzzles["verdict_old"] != Verdict.OK]
    if len(old_failed):
        mended = (old_failed["verdict_new"] == Verdict.OK).sum()
        now = "now passes" if mended == 1 else "now pass"
        yield f"Left out: {len(old_failed):,} that the old side failed; {mended:,} {now}."
    yield from (f"Warning: {warning}" for warning in found.warnings)


def _verbatim(text: str) -> str:
    """Indented, since no text can end such a block as it could a fenced one."""
    return textwrap.indent(inert(text), "    ", lambda _: True)


def _totals(found: Difference, totals: list[dict[str, Any]]) -> Display:
    headings = ["measure", "size", "puzzles", "old", "new", "change", "95% interval"]
    rows = []
    points = "value" if "word_points" in found.nouns.hidden else found.nouns.points
    titles = {"word_points": points, "time_ms": "time, ms", "score": "score"}
    for measure, title in titles.items():
        places, whole = found.clock.decimals, abs(totals[-1][f"{measure}_old"])
        if whole and measure != "time_ms" and "word_points" in found.nouns.hidden:
            places = max(places, 3 - math.floor(math.log10(whole)))  # values may be tiny
        for position, total in enumerate(totals):
            old, new, change, low, high = (
                total[f"{measure}_{part}"] for part in ("old", "new", "change", "low", "high")
            )
            ends = (figure(end, places, signed=True) for end in (low, high))
            interval = "too few" if low is None else " to ".join(ends)
            figures = [figure(total["puzzles"]), figure(old, places), figure(new, places)]
            figures.append(figure(change, places, signed=True))
            labels = [Cell("" if position else title), Cell(total["size"])]
            rows.append([*labels, *(Cell(text, number=change) for text in [*figures, interval])])
    return Display(headings, [False, *[True] * 6], rows, [])
