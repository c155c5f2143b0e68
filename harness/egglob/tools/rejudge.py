"""Put a run's stored answers before the referee again."""

from collections.abc import Iterator
from dataclasses import dataclass

from egglob.games.registry import game_named
from egglob.model import Finding
from egglob.results.store.reader import StoredRun


@dataclass(frozen=True, slots=True)
class Rejudged:
    entry: str
    puzzle: int
    stored: Finding
    now: Finding

    @property
    def differs(self) -> bool:
        """Whether the verdict, claims or points differ. The wording of a detail may change."""
        return _substance(self.stored) != _substance(self.now)


def rejudge(run: StoredRun) -> Iterator[Rejudged]:
    """Judge each stored answer again."""
    game = game_named(run.game)
    for evidence in run.evidence():
        if evidence.answer:
            now = game.finding(run.puzzles[evidence.puzzle], evidence.answer)
            yield Rejudged(evidence.entry, evidence.puzzle, evidence.finding, now)


def _substance(finding: Finding) -> tuple[object, ...]:
    return finding.verdict, finding.words, finding.word_points
