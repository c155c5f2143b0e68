"""Lay out an answer for people: its words, each offence's reason, and what was missed."""

import contextlib
import functools
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, filterfalse, groupby

from egglob.games.boggle.board import points_for, rows_of
from egglob.games.boggle.finder import points_on, words_on
from egglob.games.boggle.tracer import SearchBudgetError, Tracer
from egglob.games.interface import Accepted, Offence, Review
from egglob.games.words.dictionary import dictionary_of, whole_list_of
from egglob.games.words.game import NOT_A_WORD
from egglob.games.words.lists.reader import plain_word
from egglob.model import Answer, Puzzle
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


def lay_out(puzzle: Puzzle, answer: Answer | None) -> WordsOnBoard:
    """Sort an answer's claims into words and offences, and list the words that it missed."""
    before = faces_of(puzzle.grid)
    if answer is None or len(answer.grid) != len(puzzle.grid):
        return WordsOnBoard(before)
    if sorted(answer.grid) != sorted(puzzle.grid):
        return WordsOnBoard(before, faces_of(answer.grid))

    listed = words_on(answer.grid, whole_list_of(puzzle), puzzle.sample)
    claimed = set(answer.claims)
    words = list(filter(claimed.__contains__, listed.words))
    missed = list(filterfalse(claimed.__contains__, listed.words)) if words != listed.words else []
    offences: list[tuple[str, str]] = []
    if len(words) < len(claimed):
        others = claimed.difference(words)
        in_order = [claim for claim in dict.fromkeys(answer.claims) if claim in others]
        legal, offences = _split_claims(in_order, puzzle, answer.grid)
        words = sorted(words + legal, key=lambda word: (-points_for(word), word))
    hard_grid = answer.grid if listed.is_hard else ""
    return WordsOnBoard(before, faces_of(answer.grid), words, offences, missed, hard_grid)


def review_of(puzzle: Puzzle, answer: Answer | None) -> Review:
    return lay_out(puzzle, answer).as_review()


def explain_claim(puzzle: Puzzle, answer: Answer, written: str) -> str:
    word = plain_word(written) or written
    layout = lay_out(puzzle, Answer(answer.grid, 1, (word,)))
    if layout.offences or not layout.words:
        return f"{word}: {dict(layout.offences).get(word) or 'it is not in this answer'}"
    title = f"{word}: {'claimed' if word in answer.claims else 'not claimed'}"
    title += f", worth {points_for(word)}" if points_for(word) else ""
    path = Tracer(answer.grid).trace(word) or []
    steps, cells = {cell: str(step) for step, cell in enumerate(path, 1)}, count()
    numbered = [[steps.get(next(cells), ".") for _ in row] for row in layout.after]
    return draw_boards({title: numbered})


def point_sources(puzzle: Puzzle, answers: Accepted) -> Iterator[dict[str, float]]:
    grids = [puzzle.grid, *(grid for grid, _ in answers)]
    as_dealt, *finals = points_on(grids, whole_list_of(puzzle), puzzle.sample)
    for listed, (_, points) in zip(finals, answers, strict=True):
        # On a board too hard to list in full, the words that the referee accepted are still there.
        final = max(listed, points)
        yield {"as_dealt": as_dealt, "rearranging": final - as_dealt, "unfound": final - points}


def _split_claims(
    claims: list[str], puzzle: Puzzle, grid: str
) -> tuple[list[str], list[tuple[str, str]]]:
    """Split the claims into the legal words, however short, and the offences."""
    tracer, known = Tracer(grid), dictionary_of(puzzle).word_set
    legal, offences = [], []
    for claim in claims:
        if claim not in known:
            offences.append((claim[:120], NOT_A_WORD))
            continue
        with contextlib.suppress(SearchBudgetError):
            if tracer.trace(claim):
                legal.append(claim)
            else:
                offences.append((claim, tracer.why_not(claim)))
    return legal, offences


def faces_of(grid: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(_face, row)) for row in rows_of(grid))


@functools.cache
def _face(cube: str) -> str:
    if cube == "Q":
        return "Qu"
    return cube if "!" <= cube <= "~" else "?"
