"""A difference as text, as JSON and as JUnit XML."""

import json
import math
from typing import Any
from xml.etree import ElementTree

from egglob.model import Cause, Verdict
from egglob.output.escaping import GRID_SHOWN, gist, inert, shorten
from egglob.output.tables import Cell, Display, display, records
from egglob.output.tables import as_text as table_text
from egglob.tools.regression.difference import Difference
from egglob.tools.wording import section, to_repeat

WORST = 5


def as_text(found: Difference) -> str:
    parts = [f"old: {found.old}\nnew: {found.new}"]
    if found.totals["puzzles"].iloc[-1]:
        parts.append(table_text(_totals(found)))
    failures = [_failure(row) for row in records(found.new_failures.sort_values("puzzle"))]
    if (found.puzzles["verdict_new"] == Verdict.BUILD_ERROR).all():
        first = found.puzzles.sort_values("puzzle").iloc[0]
        parts += [f"It did not build:\n{first['detail_new']}", to_repeat(first["command"], False)]
    elif failures:
        more = [f"and {len(failures) - WORST:,} more"] if len(failures) > WORST else []
        signalled = found.new_failures["cause_new"].isin([Cause.SIGNAL, Cause.STACK_OVERFLOW]).any()
        advice = " (in C or C++, add --sanitize to a command to find the line)" if signalled else ""
        parts.append(section(f"New failures{advice}", "\n".join([*failures[:WORST], *more])))
    passed = found.puzzles[found.puzzles["verdict_new"] == Verdict.OK]
    worst = passed[passed["score_change"] < -0.005].head(WORST)
    if len(worst):
        grids = [shorten(grid, GRID_SHOWN) for grid in worst["grid"]]
        table = worst[["puzzle", "score_old", "score_new", "score_change"]].assign(grid=grids)
        parts.append(f"Worst puzzles:\n{table_text(display(table, found.nouns))}")
    old_failed = found.puzzles[found.puzzles["verdict_old"] != Verdict.OK]
    if len(old_failed):
        mended = (old_failed["verdict_new"] == Verdict.OK).sum()
        parts.append(f"Left out: {len(old_failed)} that the old side failed; {mended} now pass.")
    parts += [f"Warning: {warning}" for warning in found.warnings]
    return "\n\n".join(part.rstrip() for part in [*parts, summary(found)] if part)


def summary(found: Difference, cure: str = "add some, or use --repeat") -> str:
    if found.conclusion == "new_failure":
        return f"WORSE: new failures on {len(found.new_failures)} of {len(found.puzzles)} puzzles."
    overall = found.totals.iloc[-1]
    if found.conclusion == "too_few":
        return f"Too few puzzles to tell: both sides passed {overall['puzzles']}, and it takes 5."
    total, (low, high) = abs(overall["score_old"]), found.interval

    def worded(points: float) -> str:
        return f"{points / total:+z.1%}" if total >= 1 else f"{points:+z,.2f}"

    change = f"{worded(found.change)} (95% interval {worded(low)} to {worded(high)})"
    doubt = f" Too few puzzles to tell: {cure}." if found.inconclusive else ""
    if found.inconclusive and found.hangs_on_drift:
        doubt = " It can't be told unless the two entries themselves are compared."
    return {
        "worse": f"WORSE: the score changed by {change}.",
        "better": f"Better: the score changed by {change}.",
        "within_tolerance": f"Within the tolerance: the score changed by {change}.",
        "same": f"No significant change: {change}.{doubt}",
    }[found.conclusion]


def as_json(found: Difference) -> str:
    content = {
        **{key: getattr(found, key) for key in ("old", "new", "ok", "conclusion", "tolerance")},
        "summary": summary(found),
        "change": found.change,
        "interval": None if math.isnan(found.interval[0]) else found.interval,
        "warnings": found.warnings,
        "totals": records(found.totals),
        "puzzles": records(found.puzzles),
    }
    return json.dumps(content, indent=1, allow_nan=False)


def as_junit(found: Difference) -> str:
    """A test for each puzzle, which a new failure fails, and one for the total score."""
    faults = {
        f"puzzle {row['puzzle']}": _failure(row) if row["new_failure"] else ""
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
    ElementTree.SubElement(suite, "system-out").text = inert(as_text(found))
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, xml_declaration=True).decode()


def _failure(row: dict[str, Any]) -> str:
    detail = f": {shorten(gist(row['detail_new']), 200)}" if row["detail_new"] else ""
    place = f"puzzle {row['puzzle']} ({shorten(row['grid'], GRID_SHOWN)})"
    return f"{place}: {row['verdict_new']}{detail}\n  {row['command']}".rstrip()


def _totals(found: Difference) -> Display:
    headings = ["measure", "size", "puzzles", "old", "new", "change", "95% interval"]
    rows = []
    titles = {"word_points": found.nouns.points, "time_ms": "time, ms", "score": "score"}
    for measure, title in titles.items():
        for position, total in enumerate(records(found.totals)):
            old, new, change, low, high = (
                total[f"{measure}_{part}"] for part in ("old", "new", "change", "low", "high")
            )
            interval = "too few" if low is None else f"{low:+z,.1f} to {high:+z,.1f}"
            texts = ["" if position else title, total["size"], f"{total['puzzles']:,}"]
            texts += [f"{old:z,.1f}", f"{new:z,.1f}", f"{change:+z,.1f}", interval]
            rows.append([Cell(text) for text in texts])
    return Display(headings, [False, *[True] * 6], rows, [])
