"""The rules of an answer's form, which come before any game's own."""

from collections.abc import Sized

from egglob.games.words.dictionary import Dictionary
from egglob.model import Answer, Finding, Verdict

NOT_A_WORD = "it is not from the dictionary"


def output_fault(dictionary: Dictionary, answer: Answer, slots: str) -> Finding | None:
    """The `bad_output` finding, if the answer earns one. `slots` is the argument's name."""
    if answer.defect:
        return Finding(Verdict.BAD_OUTPUT, quote=answer.defect)
    if answer.count not in range((size := len(dictionary.words)) + 1):
        reason = f"returned {answer.count}; the count must be 0 to dictSize, {size}"
        return Finding(Verdict.BAD_OUTPUT, reason)
    if not answer.claims or dictionary.word_set.issuperset(answer.claims):
        return None
    wrong = [slot for slot, claim in enumerate(answer.claims) if claim not in dictionary.word_set]
    reason = f"{slots}[{wrong[0]}] is not from the dictionary"
    claim = ascii(answer.claims[wrong[0]][:120])
    return Finding(Verdict.BAD_OUTPUT, reason, quote=claim + and_others(wrong))


def and_others(faults: Sized) -> str:
    return f" (and {len(faults) - 1:,} more)" if len(faults) > 1 else ""
