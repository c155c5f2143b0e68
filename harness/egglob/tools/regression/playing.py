"""Play entries in turns, and make a side of each. Nothing is stored."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from egglob.judging.collector import Keeper
from egglob.judging.heat import Heat
from egglob.judging.scheduler import Place, play_all, require_judged
from egglob.model import Attempt, Entry, Plan, Verdict
from egglob.tools.commands import TryCommand
from egglob.tools.regression.side import COLUMNS, DIGEST_LENGTH, SETTING, Side

_OF_PLAY = ["seed", "answer", "process_began"]  # the second is a hash, and the third a puzzle


def play_sides(entries: Sequence[Entry], plan: Plan, repeat: int, place: Place) -> list[Side]:
    """Play the entries in turns, `repeat` times, each time with the next seed."""
    heats = [
        Heat(plan.game, tuple(entries), sequence, plan.rules, seed)
        for seed, sequence in itertools.product(range(1, repeat + 1), plan.sequences)
        if entries
    ]
    keeper = _Rows(plan)
    play_all(heats, place, keeper)
    sides = [_side(entry, plan, keeper.of(entry)) for entry in entries]
    if len(entries) == 2 and (warning := _of_idle_params(entries, sides)):
        sides[1] = replace(sides[1], warnings=(*sides[1].warnings, warning))
    return sides


def with_commands(side: Side, again: TryCommand) -> Side:
    failures = side.rows[side.rows["verdict"] != Verdict.OK].drop_duplicates("puzzle")
    spans = zip(failures["process_began"], failures["puzzle"], failures["seed"], strict=True)
    commands = {
        last: again.repeating("--puzzles", first, last, seed) for first, last, seed in spans
    }
    return replace(side, commands=commands)


def _side(entry: Entry, plan: Plan, rows: pd.DataFrame) -> Side:
    side = Side(entry.name, plan.game, plan.rules, tuple(rows["machine"].unique()), rows)
    if rows["seed"].max() > 1 and _one_answer_each(rows):
        warning = (
            f"every repeat of {entry.name} gave identical answers, so the repeats tell only of its"
            " time; if it uses chance, seed that from EGGLOB_SEED"
        )
        return replace(side, warnings=(warning,))
    return side


def _of_idle_params(entries: Sequence[Entry], sides: Sequence[Side]) -> str:
    old, new = entries
    changed = sorted({name.lower() for name, _ in old.params.items() ^ new.params.items()})
    both = pd.concat([side.rows for side in sides])
    if changed and old.source.digest == new.source.digest and _one_answer_each(both, "seed"):
        return (
            f"changing the param {' and '.join(changed)} changed nothing: every answer is"
            " identical. Is the name misspelt?"
        )
    return ""


def _one_answer_each(rows: pd.DataFrame, *within: str) -> bool:
    passed = bool((rows["verdict"] == Verdict.OK).any())
    return passed and bool(rows.groupby(["puzzle", *within])["answer"].nunique().max() == 1)


class _Rows(Keeper):
    def __init__(self, plan: Plan) -> None:
        self._puzzles = {puzzle.number: puzzle for puzzle in plan.puzzles}
        self._under_way: dict[Heat, list[tuple[Entry, Attempt, int]]] = {}
        self._rows: defaultdict[int, list[tuple[object, ...]]] = defaultdict(list)  # by entry's id
        self._heats = itertools.count(1)

    def start(self, heat: Heat) -> None:
        self._under_way[heat] = []

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        require_judged(attempt)
        slim = replace(attempt, answer=None, log="")
        self._under_way[heat].append((entry, slim, hash(attempt.answer)))

    def end(self, heat: Heat) -> None:
        number, began = next(self._heats), {}
        for entry, attempt, answer in self._under_way.pop(heat):
            puzzle, found = self._puzzles[attempt.puzzle], attempt.finding
            if attempt.restarted or id(entry) not in began:
                began[id(entry)] = puzzle.number
            self._rows[id(entry)].append(
                (
                    *(puzzle.number, puzzle.digest[:DIGEST_LENGTH], puzzle.size, puzzle.grid),
                    *(found.verdict.value, found.word_points, attempt.timing.charged_ns / 1e6),
                    *(
                        found.detail,
                        found.cause.value,
                        f"now {number}",
                        "now",
                        attempt.setup.machine,
                    ),
                    *(attempt.probe_ns, attempt.calls, heat.seed, answer, began[id(entry)]),
                )
            )

    def of(self, entry: Entry) -> pd.DataFrame:
        rows = pd.DataFrame(self._rows[id(entry)], columns=COLUMNS + SETTING + _OF_PLAY)
        return rows.sort_values(["seed", "puzzle"], ignore_index=True)
