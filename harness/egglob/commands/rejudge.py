"""Check a stored run: put its answers before the referee again, or play its entries again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from egglob.errors import InputError
from egglob.figures import count_of, figure
from egglob.games.registry import game_named
from egglob.judging.heat import Heat
from egglob.judging.local import local_cores
from egglob.judging.memory import play_in_memory
from egglob.model import UNSCORED, Finding, Nouns, Verdict
from egglob.output.tables import records
from egglob.results.scoring import score_attempts
from egglob.results.store.reader import StoredRun

_AGREEMENT = 1e-4  # two counts that differ by this share are a difference


@dataclass(frozen=True, slots=True)
class Result:
    finding: Finding
    time_ms: float | None = None  # if it was played

    def agrees_with(self, other: "Result") -> bool:
        """The wording of a detail may change, and a failure costs the same however long it took."""
        own, others = (
            (result.finding.verdict, result.finding.words, result.finding.word_points)
            for result in (self, other)
        )
        if own != others or self.finding.verdict is not Verdict.OK:
            return own == others
        return math.isclose(self.time_ms or 0, other.time_ms or 0, rel_tol=_AGREEMENT)

    def worded(self, nouns: Nouns) -> str:
        found = self.finding
        earned = count_of(found.words, nouns.claims), count_of(found.word_points, "points")
        text = ", ".join([found.verdict, *earned])
        return text if self.time_ms is None else f"{text}, {figure(self.time_ms)} ms"


@dataclass(frozen=True, slots=True)
class Rejudged:
    entry: str
    puzzle: int
    stored: Result
    now: Result
    changes: tuple[tuple[str, str], ...] = ()  # in the software behind its count: then, and now

    @property
    def agrees(self) -> bool:
        return self.stored.agrees_with(self.now)


def rejudge(run: StoredRun) -> Iterator[Rejudged]:
    """Judge each stored answer again."""
    game = game_named(run.game)
    for stored in run.evidence():
        if stored.answer:
            now = game.finding(run.puzzles[stored.puzzle], stored.answer)
            yield Rejudged(stored.entry, stored.puzzle, Result(stored.finding), Result(now))


def play_again(run: StoredRun, sandbox: str | None, jobs: int) -> list[Rejudged]:
    """Play each scored attempt again, under the rules that it had. Nothing is stored."""
    if not run.rules.is_counted:
        raise InputError(f"{run.folder} was timed by the measured clock, which no play can repeat")
    if jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    rows = score_attempts(run.attempts(), run.rules)
    rows = rows[~rows["verdict"].isin(UNSCORED)]
    sequences = {sequence.name: sequence for sequence in run.sequences}
    entries = {name: run.entry(name) for name in rows["entry"].unique()}
    plays = rows.groupby(["entry", "sequence", "heat"], as_index=False)[["puzzle"]].max()
    heats = []
    for play in records(plays):
        whole = sequences[play["sequence"]]
        reached = tuple(puzzle for puzzle in whole.puzzles if puzzle.number <= play["puzzle"])
        rules = run.events.rules_of(play["heat"])
        heats.append(
            Heat(run.game, (entries[play["entry"]],), replace(whole, puzzles=reached), rules)
        )
    cores = local_cores(entries.values(), sandbox, [str(run.folder)], jobs, counted=True)
    attempts = play_in_memory(sorted(heats, key=lambda heat: heat.sequence.secret), cores)
    played = {(again.entry.name, again.puzzle.number): again for again in attempts}

    toolchains = run.setups().groupby(["entry", "machine"])["toolchain"].unique()
    checked = []
    for row in records(rows):
        played[row["entry"], row["puzzle"]].require_judged()
        again = played[row["entry"], row["puzzle"]].attempt
        found = Finding(Verdict(row["verdict"]), "", row["words"], row["word_points"])
        results = (
            Result(found, row["time_ms"]),
            Result(again.finding, again.timing.charged_ns / 1e6),
        )
        software = [(row["machine"], again.setup.machine)]
        if again.setup.toolchain:  # or else it did not build
            then = toolchains[row["entry"], row["machine"]]
            software += [(toolchain, again.setup.toolchain) for toolchain in then if toolchain]
        changes = tuple(_unlike_parts(*pair) for pair in software if pair[0] != pair[1])
        checked.append(Rejudged(row["entry"], row["puzzle"], *results, changes))
    return checked


def _unlike_parts(then: str, now: str) -> tuple[str, str]:
    def only_in(first: str, other: str) -> str:
        return (
            ", ".join(part for part in first.split(", ") if part not in other.split(", ")) or first
        )

    return only_in(then, now), only_in(now, then)
