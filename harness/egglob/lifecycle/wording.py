"""Put the changes to a run into words."""

from collections.abc import Iterable, Iterator, Sized

from egglob.figures import count_of, figure
from egglob.model import Plan, PuzzleSequence
from egglob.output.escaping import GRID_SHOWN, shorten
from egglob.results.store.state import Changes, Edition


def of_rules(changes: Changes, plan: Plan) -> Iterator[str]:
    then, now = changes.before.rules, plan.rules
    for rule in then.differences(now):
        old, new = (_worded(getattr(rules, rule)) for rules in (then, now))
        needs_play = rule in then.for_play().differences(now.for_play())
        effect = "play by every entry" if needs_play else "only scoring"
        yield f"{rule} was {old} and is now {new}, which needs {effect}."
    if then.penalty is now.penalty is None and then.penalty_points != now.penalty_points:
        old, new = _worded(then.penalty_points), _worded(now.penalty_points)
        yield f"The penalty is unset, so it follows, from {old} to {new}."
    if changes.before.has_roster and not plan.roster:
        yield "The roster is gone, so entries go by their files' names, with any ids."


def of_sequences(changes: Changes, plan: Plan, with_grids: bool) -> Iterator[str]:
    """A new run's first sequences are no change. Grids are for the organiser alone."""
    for change in changes.sequences if changes.before.editions else ():
        sequence, called = change.sequence, f"The sequence {change.sequence.name!r}"
        if change.kept:
            moves = _moves(change.kept, sequence)
            yield from (f"{called} {how}; its attempts count." for how in moves)
        elif change.replaced:
            difference = _difference(change.replaced, sequence, plan.nouns.attachment, with_grids)
            yield f"{called} has changed, so all play it again: {difference}."
        else:
            yield f"{called} is new: {_span(sequence)}."
    yield from (f"The sequence {name!r} no longer counts." for name in changes.dropped)


def of_secrecy(changed: Iterable[PuzzleSequence]) -> Iterator[str]:
    for sequence in changed:
        when = "now" if sequence.secret else "no longer"
        yield f"The sequence {sequence.name!r} is {when} secret."


def of_entries(changes: Changes) -> Iterator[str]:
    yield from (f"{name} is new or has changed." for name in changes.arrived)
    yield from (f"{name} is gone." for name in changes.withdrawn)


def of_rulings(changes: Changes) -> Iterator[str]:
    yield from (f"Ruling taken out: {old.ruling}." for old in changes.rulings_withdrawn)
    yield from (f"New ruling: {new.ruling}." for new in changes.rulings_made)


def of_idle_voids(changes: Changes, plan: Plan) -> Iterator[str]:
    """The voids that come too late to change a provisional puzzle."""
    finals = {puzzle.number for sequence in plan.deciding for puzzle in sequence.puzzles}
    rulings = (changed.ruling for changed in (*changes.rulings_made, *changes.rulings_withdrawn))
    fixed = "The final has fixed the provisional results"
    for number in sorted({ruling.puzzle for ruling in rulings if ruling.puzzle} - finals):
        yield f"{fixed}, so a ruling on puzzle {number} changes nothing."


def as_counts(changes: Changes) -> Iterator[str]:
    """Count the changes to entries and rulings. The record is published, so this names nobody."""
    counted: dict[str, Sized] = {
        "New or changed entries": changes.arrived,
        "Entries withdrawn": changes.withdrawn,
        "New rulings": changes.rulings_made,
        "Rulings taken out": changes.rulings_withdrawn,
    }
    return (f"{title}: {len(items):,}." for title, items in counted.items() if items)


def _worded(value: str | float | None) -> str:
    return "unset" if value is None else value if isinstance(value, str) else figure(value)


def _moves(old: Edition, sequence: PuzzleSequence) -> Iterator[str]:
    if not old.in_contest:
        yield "is back as it once was"
    elif old.numbers[0] != sequence.puzzles[0].number:
        yield f"is now {_span(sequence)}"
    if old.name != sequence.name:
        yield f"was called {old.name!r}"
    if old.final != sequence.final:
        yield "is now a final" if sequence.final else "is no longer a final"


def _difference(old: Edition, sequence: PuzzleSequence, attachment: str, with_grids: bool) -> str:
    if len(old.ids) != len(sequence.puzzles):
        return f"it had {count_of(len(old.ids), 'puzzles')}, and now has {len(sequence.puzzles):,}"
    pairs = zip(old.grids, old.digests, sequence.puzzles, strict=True)
    (grid, puzzle), *more = [(grid, new) for grid, digest, new in pairs if digest != new.digest]
    others = f", and {len(more):,} more {'differ' if more[1:] else 'differs'}" if more else ""
    if grid != puzzle.grid:
        was, now = shorten(grid, GRID_SHOWN), shorten(puzzle.grid, GRID_SHOWN)
        change = f"was {was} and is now {now}" if with_grids else "has another grid"
        return f"puzzle {puzzle.number} {change}{others}"
    moved = puzzle.sample and old.numbers[0] != sequence.puzzles[0].number
    cause = " (a sample follows the puzzle's number, which has moved)" if moved else ""
    return f"puzzle {puzzle.number} now has another {attachment}{cause}{others}"


def _span(sequence: PuzzleSequence) -> str:
    first, last = sequence.puzzles[0].number, sequence.puzzles[-1].number
    return f"puzzle {first}" if first == last else f"puzzles {first} to {last}"
