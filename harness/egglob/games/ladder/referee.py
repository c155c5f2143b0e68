"""Judge a chain, and lay it out for people."""

from collections.abc import Iterator

from egglob.games.ladder.chains import letters_changed, shortest_chain
from egglob.games.ladder.puzzles import ends_of
from egglob.games.words.claims import NOT_A_WORD, and_others, output_fault
from egglob.games.words.dictionary import dictionary_of
from egglob.games.words.review import Word, WordsOnBoard
from egglob.model import Answer, Finding, Puzzle, Verdict

FULL_MARKS = 100


def judge(puzzle: Puzzle, answer: Answer) -> Finding:
    if fault := output_fault(dictionary_of(puzzle), answer, "chain"):
        return Finding(Verdict.BAD_OUTPUT, fault)
    if offences := list(_offences(puzzle, answer.claims)):
        return Finding(Verdict.ILLEGAL_WORD, ": ".join(offences[0]) + and_others(offences))
    shortest, own = len(_best(puzzle)), len(answer.claims)
    if not own and not shortest:
        return Finding(Verdict.OK, "there is no chain", 0, FULL_MARKS)
    note = f"a shortest chain has {shortest} words" if own != shortest else ""
    return Finding(Verdict.OK, note, own, FULL_MARKS * shortest / own if own else 0)


def lay_out(puzzle: Puzzle, answer: Answer | None) -> WordsOnBoard:
    start, end = ends_of(puzzle.grid)
    before = (tuple(start), tuple(end))
    if answer is None:
        return WordsOnBoard(before)
    offences, best = tuple(_offences(puzzle, answer.claims)), _best(puzzle)
    known = dictionary_of(puzzle).word_set
    chain = [word for word in answer.claims if word in known]
    words, cells = [], 0
    for word in chain:
        words.append(Word(word, 0, tuple(range(cells, cells + len(word)))))
        cells += len(word)
    is_best = not offences and len(chain) == len(best)
    missed = () if is_best or not best else (Word(" ".join(best), FULL_MARKS),)
    return WordsOnBoard(before, tuple(map(tuple, chain)), tuple(words), offences, missed)


def point_sources(puzzle: Puzzle, final_grid: str, points: float) -> dict[str, float]:
    lost = float(FULL_MARKS - points)
    detours, unfound = (lost, 0.0) if points else (0.0, lost)
    return {"full_marks": FULL_MARKS, "detours": detours, "unfound": unfound}


def _best(puzzle: Puzzle) -> list[str]:
    return shortest_chain(*ends_of(puzzle.grid), dictionary_of(puzzle))


def _offences(puzzle: Puzzle, chain: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    start, end = ends_of(puzzle.grid)
    known, seen = dictionary_of(puzzle).word_set, set()
    for place, word in enumerate(chain):
        last = chain[place - 1]
        if word not in known:
            yield word[:120], NOT_A_WORD
        elif place == 0 and word != start:
            yield word, f"the chain must start at {start}"
        elif len(word) != len(start):
            yield word, f"it must have {len(start)} letters"
        elif word in seen:
            yield word, "it comes twice"
        elif place and len(last) == len(word) and letters_changed(last, word) != 1:
            yield word, f"it must differ from {last} in exactly one letter"
        elif place == len(chain) - 1 and word != end:
            yield word, f"the chain must end at {end}"
        seen.add(word)
