"""Lay out a chain for people."""

import textwrap

from egglob.games.interface import Offence, Review
from egglob.games.ladder.puzzles import ends_of
from egglob.games.ladder.referee import best_chain, faults
from egglob.games.words.claims import NOT_A_WORD
from egglob.model import Answer, Puzzle

_MOST_SHOWN = 1000  # words of a chain


def review_of(puzzle: Puzzle, answer: Answer | None) -> Review:
    (start, end), claims = ends_of(puzzle.grid), answer.claims if answer else ()
    wrong, best = dict(faults(puzzle, claims)), best_chain(puzzle)
    offences = [Offence(claims[at][:120], why, why == NOT_A_WORD) for at, why in wrong.items()]
    # What is no word is the entry's own text, which a drawing must not hold.
    chain = ["?" if wrong.get(at) == NOT_A_WORD else w for at, w in enumerate(claims[:_MOST_SHOWN])]
    missed = best if answer and (wrong or len(claims) != len(best)) else []
    drawing = {
        "ends": [start, end],
        "chain": chain if answer else None,
        "length": len(claims),
        "wrong": [at for at in wrong if at < _MOST_SHOWN],
        "shortest": missed,
    }
    marked = " ".join(f"[{word}]" if at in wrong else word for at, word in enumerate(chain))
    said = textwrap.fill(f"Chain: {marked or 'none'}", 100) if answer else ""
    picture = f"From {start} to {end}\n{said}".strip()
    return Review(picture, lambda _: drawing, offences, [" ".join(missed)] if missed else [])
