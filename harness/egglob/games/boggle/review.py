"""Lay out an answer for people: its words, each offence's reason, and what was missed."""

import contextlib
import functools
from collections.abc import Iterator
from itertools import filterfalse

from egglob.games.boggle.board import points_for, rows_of
from egglob.games.boggle.finder import points_on, words_on
from egglob.games.boggle.tracer import SearchBudgetError, Tracer
from egglob.games.boggle.words_on_board import WordsOnBoard
from egglob.games.interface import Accepted, Review
from egglob.games.words.claims import NOT_A_WORD
from egglob.games.words.dictionary import dictionary_of, whole_list_of
from egglob.games.words.lists.reader import fold
from egglob.model import Answer, Puzzle
from egglob.output.boards import draw_boards


def lay_out(puzzle: Puzzle, answer: Answer | None) -> WordsOnBoard:
    before = faces_of(puzzle.grid)
    if answer is None or len(answer.grid) != len(puzzle.grid):
        return WordsOnBoard(before)
    if sorted(answer.grid) != sorted(puzzle.grid):
        return WordsOnBoard(before, faces_of(answer.grid))

    there, claimed = words_on(answer.grid, whole_list_of(puzzle), puzzle.sample), set(answer.claims)
    words = list(filter(claimed.__contains__, there.words))
    missed = list(filterfalse(claimed.__contains__, there.words)) if words != there.words else []
    offences: list[tuple[str, str]] = []
    if len(words) < len(claimed):
        others = claimed.difference(words)
        in_order = [claim for claim in dict.fromkeys(answer.claims) if claim in others]
        legal, offences = _traced(in_order, puzzle, answer.grid)
        words = sorted(words + legal, key=lambda word: (-points_for(word), word))
    hard_grid = answer.grid if there.is_hard else ""
    return WordsOnBoard(before, faces_of(answer.grid), words, offences, missed, hard_grid)


def review_of(puzzle: Puzzle, answer: Answer | None) -> Review:
    return lay_out(puzzle, answer).as_review()


def explain_claim(puzzle: Puzzle, answer: Answer, written: str) -> str:
    word = fold(written) or written
    seen = lay_out(puzzle, Answer(answer.grid, 1, (word,)))
    if seen.offences or not seen.words:
        return f"{word}: {dict(seen.offences).get(word) or 'it is not in this answer'}"
    title = f"{word}: {'claimed' if word in answer.claims else 'not claimed'}"
    title += f", worth {points_for(word)}" if points_for(word) else ""
    return draw_boards({title: seen.steps_of(Tracer(answer.grid).trace(word) or [])})


def point_sources(puzzle: Puzzle, answers: Accepted) -> Iterator[dict[str, float]]:
    grids = [puzzle.grid, *(grid for grid, _ in answers)]
    as_dealt, *finals = points_on(grids, whole_list_of(puzzle), puzzle.sample)
    for listed, (_, points) in zip(finals, answers, strict=True):
        # On a board too hard to list in full, the words that the referee accepted are still there.
        final = max(listed, points)
        yield {"as_dealt": as_dealt, "rearranging": final - as_dealt, "unfound": final - points}


def _traced(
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
