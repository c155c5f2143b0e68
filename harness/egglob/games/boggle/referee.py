"""Judge an answer. Pure: the same puzzle and answer always get the same finding."""

from collections import Counter

from egglob.games.boggle.board import points_for
from egglob.games.boggle.tracer import SEARCH_BUDGET, SearchBudgetError, Tracer, unconfirmed
from egglob.games.words.dictionary import dictionary_of
from egglob.games.words.game import and_others, output_fault
from egglob.model import Answer, Finding, Puzzle, Verdict


def judge(puzzle: Puzzle, answer: Answer) -> Finding:
    if fault := _grid_fault(puzzle.grid, answer.grid):
        return Finding(Verdict.ILLEGAL_GRID, fault)
    if malformed := output_fault(dictionary_of(puzzle), answer, "wordsFound"):
        return malformed

    words = list(dict.fromkeys(answer.claims))
    doubtful = unconfirmed(answer.grid, words)
    if doubtful and (fault_found := _trace_one_by_one(answer.grid, doubtful)):
        return fault_found
    repeats = len(answer.claims) - len(words)
    note = f"repeated claims, scored once: {repeats:,}" if repeats else ""
    return Finding(Verdict.OK, note, len(words), sum(map(points_for, words)))


def _trace_one_by_one(grid: str, words: list[str]) -> Finding | None:
    """The finding for the first illegal word, or else for one too hard to decide; or None."""
    tracer = Tracer(grid)
    illegal, undecided = [], []
    for word in words:
        try:
            if tracer.trace(word) is None:
                illegal.append(word)
        except SearchBudgetError:
            undecided.append(word)

    if illegal:
        fault = f"{illegal[0]} can't be formed: {tracer.why_not(illegal[0])}"
        return Finding(Verdict.ILLEGAL_WORD, fault + and_others(illegal))
    if undecided:
        fault = f"the search budget of {SEARCH_BUDGET:,} steps ran out on {undecided[0]}"
        return Finding(Verdict.JUDGE_ERROR, fault + and_others(undecided))
    return None


def _grid_fault(dealt: str, returned: str) -> str:
    if dealt == returned or sorted(dealt) == sorted(returned):
        return ""
    if len(dealt) != len(returned):
        return f"{len(dealt)} cubes were dealt and {len(returned)} came back"
    lost = "".join(sorted((Counter(dealt) - Counter(returned)).elements()))
    gained = "".join(sorted((Counter(returned) - Counter(dealt)).elements()))
    return f"the cubes are not those dealt: {lost!a} became {gained!a}"
