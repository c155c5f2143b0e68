"""Wording that several commands share, for a terminal."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from egglob.figures import count_of, figure, points, puzzle_called
from egglob.games.interface import Review
from egglob.model import UNSCORED, Finding, Nouns, Rules, Verdict
from egglob.output.escaping import GRID_SHOWN, shorten
from egglob.output.tables import as_text, display_rows
from egglob.results.row import is_logarithmic

BUILD_LOG = "From the compiler"

_MOST_MISSED = 10


def describe(finding: Finding, seen: Review, most_offences: int | None) -> str:
    """The verdict, the picture, the offences and the best of what was missed."""
    detail = f"\n{indented(finding.detail)}" if finding.detail else ""
    parts = [f"Verdict: {finding.verdict}{detail}", seen.picture]
    if seen.offences:
        listed = [f"  {bad.claim}: {bad.reason}" for bad in seen.offences[:most_offences]]
        if len(listed) < len(seen.offences):
            listed.append(f"  and {len(seen.offences) - len(listed):,} more")
        parts.append("\n".join(["Offending claims:", *listed]))
    if seen.missed:
        parts.append(describe_missed(seen))
    return "\n\n".join(parts)


def describe_missed(seen: Review) -> str:
    best = seen.missed[:_MOST_MISSED]
    more = f", and {len(seen.missed) - len(best):,} more" if len(seen.missed) > len(best) else ""
    return f"Missed: {', '.join(best)}{more}"


def earnings(row: Mapping[Any, Any], nouns: Nouns, rules: Rules, best: float | None) -> str:
    """How a row of the results came by its score, in words. Empty if it has none.

    `best` is the value that relative scoring held it against, if there was one.
    """
    if row["verdict"] in UNSCORED:
        return ""
    if row["verdict"] != Verdict.OK:
        if rules.scoring == "relative":
            return "Score 0.00, as for any failure"
        if row["score"] is None:
            return "It scores less than any legal answer"
        return f"Score {points(row['score'])}: the penalty"
    score, time = points(row["score"]), f"{figure(row['time_ms'], 3)} ms"
    if isinstance(count := row.get("instructions"), int):
        time += f" ({count:,} instructions)"
    if rules.charges_time:
        earned, claims = count_of(row["value"], "points"), count_of(row["words"], nouns.claims)
        return (
            f"Score {score}: {earned} for {claims}, less {figure(row['time_charge'], 2)} for {time}"
        )
    amount = nouns.under(rules).amount(row["value"]).capitalize()
    way = " (lower is better)" if rules.sign < 0 else ""
    if is_logarithmic(rules, best):
        return f"{amount}{way}, in {time}"
    against = f", against a best of {figure(best or 0)}" if rules.scoring == "relative" else ""
    return f"{amount}{way}, in {time}. Score {score}{against}"


def puzzle_in_words(row: Mapping[Any, Any], nouns: Nouns) -> str:
    """A row's puzzle by its number, with its name, or else its grid if people can read that."""
    grid = "" if "grid" in nouns.hidden else shorten(row["grid"], GRID_SHOWN)
    return puzzle_called(row["puzzle"], row["puzzle_name"] or grid)


def left_out_note(left_out: str) -> str:
    return f"Left out of the entry: {left_out}" if left_out else ""


def to_repeat(command: str, suggest_sanitizers: bool) -> str:
    advice = " (add --sanitize to find the line)" if suggest_sanitizers else ""
    return section(f"To repeat it{advice}", command)


def table(rows: Sequence[Mapping[str, Any]], nouns: Nouns = Nouns()) -> str:
    return as_text(display_rows(rows, nouns)).rstrip()


def paragraphs(parts: Iterable[str]) -> str:
    """The parts that are not empty, with a blank line between them."""
    return "\n\n".join(part.rstrip() for part in parts if part)


def section(heading: str, text: str) -> str:
    return f"{heading}:\n{indented(text)}" if text else ""


def indented(text: str) -> str:
    return textwrap.indent(text.rstrip(), "  ")
