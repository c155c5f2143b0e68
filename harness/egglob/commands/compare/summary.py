"""A difference in a sentence or two. They hold none of the user's text, so they suit any format."""

from collections.abc import Iterator
from typing import Any

from egglob.commands.compare.difference import Difference
from egglob.figures import count_of, figure, percent, points
from egglob.model import Verdict
from egglob.results.paired import FEWEST_PUZZLES

_OPENINGS = {
    "worse": "WORSE",
    "better": "Better",
    "within_tolerance": "Within the tolerance",
    "same": "No significant change",
}


def summary(found: Difference, cure: str = "") -> str:
    more = "use --until-sure" if found.gate.can_roll else "a `generate` for --until-sure"
    cure = cure or f"add puzzles, or {more}"
    return " ".join([_finding(found), *_doubts(found, cure), *_origins(found)])


def progress(found: Difference) -> str:
    changes = _changes(found) if found.overall["score_low"] is not None else "too few have passed"
    return f"after {count_of(len(found.puzzles), 'puzzles')}, {changes}"


def did_not_build(found: Difference) -> bool:
    return bool((found.new_failures["verdict_new"] == Verdict.BUILD_ERROR).any())


def _finding(found: Difference) -> str:
    passed, played = found.overall["puzzles"], len(found.puzzles)
    if did_not_build(found):
        return "WORSE: the new side did not build."
    if found.conclusion == "new_failure":
        rest = f" On the rest, {_changes(found)}." if passed >= FEWEST_PUZZLES else ""
        share = f"{len(found.new_failures):,} of {count_of(played, 'puzzles')}"
        return f"WORSE: new failures on {share}.{rest}"
    if found.conclusion == "too_few":
        both = f"both sides passed {passed} of {played:,}"
        return f"Too few puzzles to tell: {both}, and it takes {FEWEST_PUZZLES}."
    if found.conclusion == "slower":
        sizes = [
            f" At size {total['size']} the time changed by {_change(found, total, 'time_ms')}."
            for total in found.slowdowns
            if total["size"] != "all"
        ]
        return f"SLOWER by over {_most_slowdown(found)}: {_changes(found)}.{''.join(sizes)}"
    return f"{_OPENINGS[found.conclusion]}: {_changes(found)}."


def _most_slowdown(found: Difference) -> str:
    return f"{figure(found.gate.max_slowdown_percent or 0)}%"


def _changes(found: Difference) -> str:
    score, time = (_change(found, found.overall, measure) for measure in ("score", "time_ms"))
    clock = found.clock.time_noun
    return f"the score changed by {score.replace('(', '(95% interval ')}, and the {clock} by {time}"


def _change(found: Difference, total: dict[str, Any], measure: str) -> str:
    """As a share of the old total; or in its own units, if that total is next to nothing."""
    whole, unit = abs(total[f"{measure}_old"]), " ms" if measure == "time_ms" else ""
    places = found.clock.decimals
    change, low, high = (
        percent(amount / whole, places, signed=True)
        if whole >= (0.001 if unit else 1)
        else points(amount, 2 * places, signed=True) + unit
        for amount in (total[f"{measure}_{part}"] for part in ("change", "low", "high"))
    )
    return f"{change} ({low} to {high})"


def _doubts(found: Difference, cure: str) -> Iterator[str]:
    if not found.ok:
        return
    played, failed = len(found.puzzles), (found.puzzles["verdict_new"] != Verdict.OK).sum()
    if failed:
        verb = "is" if failed == 1 else "are"
        yield f"Both sides fail {failed:,} of the {played:,} puzzles, which {verb} left out."
    if found.gate.until_sure:
        unsure = f"Still not sure after {played:,} puzzles: raise --max-puzzles."
        yield unsure if found.inconclusive else f"That is sure after {played:,} puzzles."
    elif found.possible_loss and found.hangs_on_drift:
        yield "It can't be told unless the two entries themselves are compared."
    elif found.possible_loss:
        yield f"A loss of 5% is not ruled out: {cure}."
    if sizes := found.possible_slowdowns:
        where = "" if "all" in sizes else f" at size {', '.join(sizes)}"
        yield f"A slowdown of over {_most_slowdown(found)}{where} is not ruled out."


def _origins(found: Difference) -> Iterator[str]:
    if set(found.stored.values()) == {"run"} and len(found.stored) == 2:
        yield "Both sides are compared by their stored scores."
        return
    for which, place in found.stored.items():
        cause = ", since no .source.zip of its name is beside it" if place == "baseline" else ""
        yield f"The {which} side is compared by its stored scores{cause}."
