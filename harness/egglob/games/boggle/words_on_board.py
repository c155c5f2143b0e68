"""An answer of words on a board of letters, laid out for people."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, groupby

from egglob.games.interface import Offence, Review
from egglob.games.words.claims import NOT_A_WORD
from egglob.output.boards import Rows, side_by_side

_MOST_MISSED = 20  # in the page


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    points: float
    path: tuple[int, ...] = ()  # cells of the final board, counted row by row from 0


@dataclass(frozen=True, slots=True)
class WordsOnBoard:
    """Words come best first."""

    before: Rows
    after: Rows = ()
    words: tuple[Word, ...] = ()
    offences: tuple[tuple[str, str], ...] = ()  # a claim, and the rule that it breaks
    missed: tuple[Word, ...] = ()

    def as_review(self) -> Review:
        return Review(
            side_by_side({"before": self.before, "after": self.after}),
            self._drawing,
            [Offence(claim, reason, reason == NOT_A_WORD) for claim, reason in self.offences],
            [word.text + (f" ({word.points:g})" if word.points else "") for word in self.missed],
        )

    def steps_of(self, word: Word) -> Rows:
        """The final board, with a number for each step of the word's path."""
        steps = {cell: str(step) for step, cell in enumerate(word.path, 1)}
        cells = count()
        return [[steps.get(next(cells), ".") for _ in row] for row in self.after]

    def _drawing(self, most_words: int | None) -> dict[str, object]:
        return {
            "before": [" ".join(cells) for cells in self.before],
            "after": [" ".join(cells) for cells in self.after],
            "word_count": len(self.words),
            "words": [_packed(word) for word in self.words[:most_words]],
            "missed_count": len(self.missed),
            "missed": [_packed(word) for word in self.missed[:_MOST_MISSED]],
        }


def _packed(word: Word) -> list[object]:
    """A path is a character for each cell, from "?" up; viewer.js undoes this."""
    return [word.text, word.points, "".join(chr(ord("?") + cell) for cell in word.path)]


def words_by_points(words: Iterable[Word]) -> str:
    return "\n".join(
        textwrap.fill(
            " ".join(word.text for word in group),
            width=80,
            initial_indent=f"{points:>3}  ",
            subsequent_indent=" " * 5,
        )
        for points, group in groupby(words, key=lambda word: word.points)
    )
