"""Lay out an answer for people: each word's path, each offence's reason, and what was missed."""

import contextlib
from collections.abc import Iterable

from egglob.games.boggle.board import points_for, rows_of
from egglob.games.boggle.finder import points_on, words_on
from egglob.games.boggle.tracer import GLANCE, SearchBudgetError, Tracer
from egglob.games.boggle.words_on_board import Word, WordsOnBoard
from egglob.games.interface import Review
from egglob.games.words.claims import NOT_A_WORD
from egglob.games.words.dictionary import dictionary_of
from egglob.games.words.lists.reader import fold
from egglob.model import Answer, Puzzle
from egglob.output.boards import side_by_side


def lay_out(puzzle: Puzzle, answer: Answer | None) -> WordsOnBoard:
    before = faces_of(puzzle.grid)
    if answer is None or len(answer.grid) != len(puzzle.grid):
        return WordsOnBoard(before)
    if sorted(answer.grid) != sorted(puzzle.grid):
        return WordsOnBoard(before, faces_of(answer.grid))

    tracer, dictionary = Tracer(answer.grid), dictionary_of(puzzle)
    words, offences = [], []
    for claim in dict.fromkeys(answer.claims):
        if claim not in dictionary.word_set:
            offences.append((claim[:120], NOT_A_WORD))
            continue
        with contextlib.suppress(SearchBudgetError):
            if path := tracer.trace(claim):
                words.append(Word(claim, points_for(claim), tuple(path)))
            else:
                offences.append((claim, tracer.why_not(claim)))
    claimed = set(answer.claims)
    missed = (word for word in words_on(answer.grid, dictionary) if word not in claimed)
    return WordsOnBoard(
        before,
        faces_of(answer.grid),
        _best_first(words),
        tuple(offences),
        traced(answer.grid, missed),
    )


def review_of(puzzle: Puzzle, answer: Answer | None) -> Review:
    return lay_out(puzzle, answer).as_review()


def explain_claim(puzzle: Puzzle, answer: Answer, written: str) -> str:
    word = fold(written) or written
    seen = lay_out(puzzle, Answer(answer.grid, 1, (word,)))
    if seen.offences or not seen.words:
        return f"{word}: {dict(seen.offences).get(word) or 'it is not in this answer'}"
    [found] = seen.words
    title = f"{word}: {'claimed' if word in answer.claims else 'not claimed'}"
    title += f", worth {found.points:g}" if found.points else ""
    return side_by_side({title: seen.steps_of(found)})


def point_sources(puzzle: Puzzle, final_grid: str, points: float) -> dict[str, float]:
    as_dealt = points_on(puzzle.grid, dictionary_of(puzzle))
    # On a board too hard to list in full, the words that the referee accepted are still there.
    final = max(points_on(final_grid, dictionary_of(puzzle)), points)
    return {"as_dealt": as_dealt, "rearranging": final - as_dealt, "unfound": final - points}


def traced(grid: str, words: Iterable[str]) -> tuple[Word, ...]:
    """Words that are known to be on `grid`, with their paths, best first."""
    tracer, found = Tracer(grid, GLANCE), []
    for word in words:
        path = None
        with contextlib.suppress(SearchBudgetError):
            path = tracer.trace(word)
        found.append(Word(word, points_for(word), tuple(path or ())))
    return _best_first(found)


def faces_of(grid: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(_face(cube) for cube in row) for row in rows_of(grid))


def _face(cube: str) -> str:
    if cube == "Q":
        return "Qu"
    return cube if "!" <= cube <= "~" else "?"


def _best_first(words: list[Word]) -> tuple[Word, ...]:
    return tuple(sorted(words, key=lambda word: (-word.points, word.text)))
