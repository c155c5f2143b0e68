"""An answer of words on a board of letters, laid out for people."""

import contextlib
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, groupby

from egglob.games.boggle.board import points_for
from egglob.games.boggle.tracer import SearchBudgetError, Tracer
from egglob.games.interface import Offence, Review
from egglob.games.words.claims import NOT_A_WORD
from egglob.output.boards import Rows, draw_boards

_MOST_MISSED = 20  # in the page


@dataclass(frozen=True, slots=True)
class WordsOnBoard:
    """The words on a final grid, best first."""

    before: Rows
    after: Rows = ()
    words: Sequence[str] = ()
    offences: Sequence[tuple[str, str]] = ()  # a claim, and the rule that it breaks
    missed: Sequence[str] = ()
    hard_grid: str = ""  # the final grid, if a page could not find the paths on it by itself

    def as_review(self) -> Review:
        return Review(
            draw_boards({"before": self.before, "after": self.after}),
            self._drawing,
            [Offence(claim, reason, reason == NOT_A_WORD) for claim, reason in self.offences],
            [f"{word} ({points_for(word)})" for word in self.missed],
        )

    def steps_of(self, path: Sequence[int]) -> Rows:
        """The final board, with a number for each step."""
        steps = {cell: str(step) for step, cell in enumerate(path, 1)}
        cells = count()
        return [[steps.get(next(cells), ".") for _ in row] for row in self.after]

    def _drawing(self, most_words: int | None) -> dict[str, object]:
        words, missed = self.words[:most_words], self.missed[:_MOST_MISSED]
        return {
            "before": [" ".join(cells) for cells in self.before],
            "after": [" ".join(cells) for cells in self.after],
            "word_count": len(self.words),
            "words": _by_points(words),
            "missed_count": len(self.missed),
            "missed": _by_points(missed),
            "paths": _paths(self.hard_grid, [*words, *missed]) if self.hard_grid else {},
        }


def words_by_points(words: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(group, width=80, initial_indent=f"{points:>3}  ", subsequent_indent=" " * 5)
        for points, group in _by_points(words)
    )


def _by_points(words: Iterable[str]) -> list[tuple[int, str]]:
    return [(points, " ".join(group)) for points, group in groupby(words, points_for)]


def _paths(grid: str, words: Iterable[str]) -> dict[str, list[int]]:
    """Each word's path, which is empty if the word is too hard even for the tracer."""
    tracer = Tracer(grid)
    paths: dict[str, list[int]] = {word: [] for word in words}
    for word in paths:
        with contextlib.suppress(SearchBudgetError):
            paths[word] = tracer.trace(word) or []
    return paths
