"""Judge a chain, and lay it out for people."""

import functools
import textwrap
from collections.abc import Iterator

from egglob.figures import count_of
from egglob.games.interface import Accepted, Offence, Review
from egglob.games.ladder.chains import letters_changed, shortest_chain
from egglob.games.ladder.puzzles import ends_of
from egglob.games.words.dictionary import dictionary_of
from egglob.games.words.game import NOT_A_WORD, and_others, output_fault
from egglob.model import Answer, Finding, Puzzle, Verdict

FULL_MARKS = 100


_MOST_SHOWN = 1000  # words of a chain


def judge(puzzle: Puzzle, answer: Answer) -> Finding:
    if malformed := output_fault(dictionary_of(puzzle), answer, "chain"):
        return malformed
    if wrong := [f"{answer.claims[place]}: {why}" for place, why in faults(puzzle, answer.claims)]:
        return Finding(Verdict.ILLEGAL_WORD, wrong[0] + and_others(wrong))
    shortest, length = len(best_chain(puzzle)), len(answer.claims)
    if not length and not shortest:
        return Finding(Verdict.OK, "there is no chain", 0, FULL_MARKS)
    note = f"a shortest chain has {count_of(shortest, 'words')}" if length != shortest else ""
    return Finding(Verdict.OK, note, length, FULL_MARKS * shortest / length if length else 0)


def point_sources(puzzle: Puzzle, answers: Accepted) -> Iterator[dict[str, float]]:
    for _, points in answers:
        lost = float(FULL_MARKS - points)
        detours, unfound = (lost, 0.0) if points else (0.0, lost)
        yield {"full_marks": FULL_MARKS, "detours": detours, "unfound": unfound}


@functools.lru_cache(maxsize=32)  # each entry of a heat is judged on it in turn
def best_chain(puzzle: Puzzle) -> list[str]:
    return shortest_chain(*ends_of(puzzle.grid), dictionary_of(puzzle))


def faults(puzzle: Puzzle, chain: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """The index of each wrong word in a chain, and what is wrong with it."""
    start, end = ends_of(puzzle.grid)
    known, seen = dictionary_of(puzzle).word_set, set()
    for place, word in enumerate(chain):
        last = chain[place - 1]
        if word not in known:
            yield place, NOT_A_WORD
        elif place == 0 and word != start:
            yield place, f"the chain must start at {start}"
        elif len(word) != len(start):
            yield place, f"it must have {count_of(len(start), 'letters')}"
        elif word in seen:
            yield place, "it comes twice"
        elif place and len(last) == len(word) and letters_changed(last, word) != 1:
            yield place, f"it must differ from {last} in exactly one letter"
        elif place == len(chain) - 1 and word != end:
            yield place, f"the chain must end at {end}"
        seen.add(word)


def review_of(puzzle: Puzzle, answer: Answer | None) -> Review:
    (start, end), claims = ends_of(puzzle.grid), answer.claims if answer else ()
    wrong, best = dict(faults(puzzle, claims)), best_chain(puzzle)
    offences = [Offence(claims[at][:120], why, why == NOT_A_WORD) for at, why in wrong.items()]
    # A claim that is not a word is the entry's own text, which could name its author.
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
    chain_text = textwrap.fill(f"Chain: {marked or 'none'}", 100) if answer else ""
    picture = f"From {start} to {end}\n{chain_text}".strip()
    return Review(picture, lambda _: drawing, offences, [" ".join(missed)] if missed else [])
