"""`egglob rejudge`: judge a run's stored answers again, or play its entries again."""

import math
from dataclasses import dataclass, replace

from egglob.errors import InputError
from egglob.figures import count_of, figure, puzzle_called
from egglob.games.registry import load_game
from egglob.judging.executors import RunOptions, executor_for
from egglob.judging.heat import Heat
from egglob.judging.memory import play_in_memory
from egglob.model import UNSCORED, Finding, Nouns, Puzzle, SandboxMode, Verdict
from egglob.output.tables import records
from egglob.results.scoring import score_attempts
from egglob.results.store.reader import StoredRun

_AGREEMENT = 1e-4  # two counts that differ by this share are a difference


@dataclass(frozen=True, slots=True)
class Measure:
    """What an attempt earned, and its time if it was played."""

    finding: Finding
    time_ms: float | None = None

    def agrees_with(self, other: "Measure") -> bool:
        """Whether the two score alike. A detail's wording and a failure's time may differ."""
        own, others = (
            (found.verdict, found.words, found.word_points)
            for found in (self.finding, other.finding)
        )
        if own != others or self.finding.verdict is not Verdict.OK:
            return own == others
        return math.isclose(self.time_ms or 0, other.time_ms or 0, rel_tol=_AGREEMENT)


@dataclass(frozen=True, slots=True)
class Rejudged:
    entry: str
    puzzle: Puzzle
    stored: Measure
    now: Measure
    changes: tuple[tuple[str, str], ...] = ()  # in the software behind its count: then, and now


@dataclass(frozen=True, slots=True)
class Rejudging:
    attempts: list[Rejudged]
    nouns: Nouns
    was_played: bool = False

    @property
    def unlike(self) -> list[Rejudged]:
        return [again for again in self.attempts if not again.stored.agrees_with(again.now)]

    @property
    def unproven(self) -> int:
        """How many are unlike under other software than the run had, which proves nothing."""
        return sum(bool(again.changes) for again in self.unlike)

    @property
    def differences(self) -> int:
        return len(self.unlike) - self.unproven


def rejudge(run: StoredRun) -> Rejudging:
    """Judge each stored answer again."""
    game, checked = load_game(run.game), []
    for stored in run.evidence():
        if stored.answer:
            puzzle = run.puzzles[stored.puzzle]
            now = Measure(game.finding(puzzle, stored.answer))
            checked.append(Rejudged(stored.entry, puzzle, Measure(stored.finding), now))
    return Rejudging(checked, game.nouns.under(run.rules))


def play_again(run: StoredRun, sandbox: SandboxMode | None, jobs: int) -> Rejudging:
    """Play each scored attempt again, under the rules that it had. Nothing is stored."""
    if not run.rules.timer.is_exact:
        raise InputError(f"{run.folder} was timed by the measured clock, which no play can repeat")
    rows = score_attempts(run.attempts(), run)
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
    options, private = RunOptions(sandbox, jobs), (str(run.folder),)
    with executor_for([*entries.values()], run.rules, options, private) as cores:
        attempts = play_in_memory(sorted(heats, key=lambda heat: heat.sequence.secret), cores)
    played = {(again.entry.name, again.puzzle.number): again for again in attempts}

    toolchains = run.setups().groupby(["entry", "machine"])["toolchain"].unique()
    checked = []
    for row in records(rows):
        played[row["entry"], row["puzzle"]].require_judged()
        again = played[row["entry"], row["puzzle"]].attempt
        found = Finding(Verdict(row["verdict"]), "", row["words"], row["word_points"])
        results = (
            Measure(found, row["time_ms"]),
            Measure(again.finding, again.timing.charged_ns / 1e6),
        )
        software = [(row["machine"], again.setup.machine)]
        if again.setup.toolchain:  # or else it did not build
            then = toolchains[row["entry"], row["machine"]]
            software += [(toolchain, again.setup.toolchain) for toolchain in then if toolchain]
        changes = tuple(_unlike_parts(*pair) for pair in software if pair[0] != pair[1])
        checked.append(Rejudged(row["entry"], run.puzzles[row["puzzle"]], *results, changes))
    return Rejudging(checked, load_game(run.game).nouns.under(run.rules), was_played=True)


def render(found: Rejudging) -> str:
    """A line for each attempt that came out otherwise, and then the counts."""
    changes = dict.fromkeys(change for again in found.attempts for change in again.changes)
    lines = [
        f"The software that counts has changed since the run: it had {then}; here is {now}."
        for then, now in changes
    ]
    for again in found.unlike:
        stored, now = (_in_words(measure, found.nouns) for measure in (again.stored, again.now))
        unproven = " cannot be repeated here" if again.changes else ""
        puzzle = puzzle_called(again.puzzle.number, again.puzzle.name)
        lines.append(f"{again.entry}, {puzzle}{unproven}: stored {stored}; now {now}")
    those, done = ("attempts", "played again") if found.was_played else ("answers", "checked")
    summary = f"{count_of(len(found.attempts), those)} {done}; differences: {found.differences:,}"
    if found.unproven:
        summary += f"; cannot be repeated here: {found.unproven:,}."
        summary += " To prove those, use the software that the run had."
    return "\n".join([*lines, summary])


def _in_words(measure: Measure, nouns: Nouns) -> str:
    found = measure.finding
    earned = [count_of(found.words, nouns.claims), count_of(found.word_points, "points")]
    if "words" in nouns.hidden:
        earned = [nouns.amount(found.word_points)] if found.verdict is Verdict.OK else []
    text = ", ".join([found.verdict, *earned])
    return text if measure.time_ms is None else f"{text}, {figure(measure.time_ms)} ms"


def _unlike_parts(then: str, now: str) -> tuple[str, str]:
    """Two descriptions of software, without the parts that they share."""

    def only_in(first: str, other: str) -> str:
        return (
            ", ".join(part for part in first.split(", ") if part not in other.split(", ")) or first
        )

    return only_in(then, now), only_in(now, then)
