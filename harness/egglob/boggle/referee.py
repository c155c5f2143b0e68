"""Judge an answer. Pure: the same puzzle and answer always get the same finding."""

from collections import Counter

from egglob.boggle.board import points_for
from egglob.boggle.tracer import SEARCH_BUDGET, SearchBudgetError, Tracer
from egglob.model import Answer, Dictionary, Finding, Puzzle, Verdict


def judge(puzzle: Puzzle, answer: Answer) -> Finding:
    if fault := _grid_fault(puzzle.grid, answer.grid):
        return Finding(Verdict.ILLEGAL_GRID, fault)
    if fault := _output_fault(puzzle.dictionary, answer):
        return Finding(Verdict.BAD_OUTPUT, fault)

    words = dict.fromkeys(answer.claims)
    tracer = Tracer(answer.grid)
    illegal, undecided = [], []
    for word in words:
        try:
            if tracer.trace(word) is None:
                illegal.append(word)
        except SearchBudgetError:
            undecided.append(word)

    if illegal:
        fault = f"{illegal[0]} can't be formed: {tracer.why_not(illegal[0])}"
        return Finding(Verdict.ILLEGAL_WORD, fault + _and_others(illegal))
    if undecided:
        fault = f"the search budget of {SEARCH_BUDGET:,} steps ran out on {undecided[0]}"
        return Finding(Verdict.JUDGE_ERROR, fault + _and_others(undecided))
    repeats = len(answer.claims) - len(words)
    note = f"repeated claims, scored once: {repeats:,}" if repeats else ""
    return Finding(Verdict.OK, note, len(words), sum(map(points_for, words)))


def _grid_fault(dealt: str, returned: str) -> str:
    if sorted(dealt) == sorted(returned):
        return ""
    if len(dealt) != len(returned):
        return f"{len(dealt)} cubes were dealt and {len(returned)} came back"
    lost = "".join(sorted((Counter(dealt) - Counter(returned)).elements()))
    gained = "".join(sorted((Counter(returned) - Counter(dealt)).elements()))
    return f"the cubes are not those dealt: {lost!a} became {gained!a}"


def _output_fault(dictionary: Dictionary, answer: Answer) -> str:
    if answer.defect:
        return answer.defect
    if not 0 <= answer.count <= len(dictionary.words):
        return f"returned {answer.count}; the count must be 0 to dictSize, {len(dictionary.words)}"
    if dictionary.word_set.issuperset(answer.claims):
        return ""
    slots = [slot for slot, claim in enumerate(answer.claims) if claim not in dictionary.word_set]
    fault = f"wordsFound[{slots[0]}] is not from the dictionary: {answer.claims[slots[0]][:120]!a}"
    return fault + _and_others(slots)


def _and_others(faults: list[str] | list[int]) -> str:
    return f" (and {len(faults) - 1:,} more)" if len(faults) > 1 else ""
