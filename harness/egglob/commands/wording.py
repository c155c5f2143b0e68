"""Wording that several commands share, for a terminal."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from egglob.figures import count_of, figure
from egglob.games.interface import Review
from egglob.model import Finding, Nouns, Verdict
from egglob.output.tables import as_text, display_rows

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


def earnings(row: Mapping[Any, Any], nouns: Nouns) -> str:
    """How a row of the results came by its score, in words. Empty if it has none."""
    if row["verdict"] == Verdict.OK:
        points = count_of(row["word_points"], "points")
        earned = f"{points} for {count_of(row['words'], nouns.claims)}"
        paid = f"{figure(row['time_charge'], 2)} for {figure(row['time_ms'], 3)} ms"
        if isinstance(count := row.get("instructions"), int):
            paid += f" ({count:,} instructions)"
        return f"Score {figure(row['score'], 2)}: {earned}, less {paid}"
    return f"Score {figure(row['score'], 2)}: the penalty" if row["penalties"] else ""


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
