"""The rules of an answer's form, which come before any game's own."""

from collections.abc import Sized

from egglob.games.words.dictionary import Dictionary
from egglob.model import Answer

NOT_A_WORD = "it is not from the dictionary"


def output_fault(dictionary: Dictionary, answer: Answer, slots: str) -> str:
    """Why the answer is `bad_output`, if it is. `slots` is the argument's name."""
    if answer.defect:
        return answer.defect
    if not 0 <= answer.count <= len(dictionary.words):
        return f"returned {answer.count}; the count must be 0 to dictSize, {len(dictionary.words)}"
    if not answer.claims or dictionary.word_set.issuperset(answer.claims):
        return ""
    wrong = [slot for slot, claim in enumerate(answer.claims) if claim not in dictionary.word_set]
    fault = f"{slots}[{wrong[0]}] is not from the dictionary: {answer.claims[wrong[0]][:120]!a}"
    return fault + and_others(wrong)


def and_others(faults: Sized) -> str:
    return f" (and {len(faults) - 1:,} more)" if len(faults) > 1 else ""
