"""What an anonymous report may say of an attempt. An entry's own text could name its author."""

import builtins
import re
import sys

from egglob.model import Verdict

WITHHELD = "withheld, since it may name an entry"

_IMPERSONAL = {
    *(Verdict.OK, Verdict.ILLEGAL_GRID, Verdict.ILLEGAL_WORD, Verdict.ILLEGAL_MOVE),
    Verdict.TIMEOUT,
}
# An entry can forge any of these, but can't put a name in one.
_JUDGES_OWN = re.compile(
    r"(while loading: |in call \d+: |an allocation was refused, then: )*"
    r"(killed by (SIG(SEGV|ABRT|FPE|BUS|ILL|KILL|SYS|TRAP|XFSZ|ALRM|TERM|PIPE)|signal \d+)"
    r"(: it seems to be a stack overflow)?"
    r"|(exited with status \d+|stopped itself) instead of returning"
    r"|used more than [\d.e+]+ MB|ran more than \d+ threads|filled its scratch folder"
    r"|did not (compile|return) within [\d.e+]+ s"
    r"|returned -?\d+; the count must be 0 to dictSize, \d+)"
)
_NO_WORD = re.compile(r"(wordsFound|chain)\[\d+] is not from the dictionary")
_EXCEPTION = re.compile(r"(?m)^([\w.]+)(:|$)")


def impersonal(verdict: str, detail: str) -> str:
    """The judge's own part of a detail. It says so if it leaves out the entry's."""
    if verdict in _IMPERSONAL or not detail:
        return detail
    if found := _JUDGES_OWN.match(detail):
        return found[0]
    if found := _NO_WORD.match(detail):
        return f"{found[0]} (the claim is {WITHHELD})"
    names = [name for name, _ in _EXCEPTION.findall(detail) if _is_pythons_own(name)]
    return f"{names[-1]} (the rest is {WITHHELD})" if names else f"(the reason is {WITHHELD})"


def _is_pythons_own(name: str) -> bool:
    if "." in name:
        return name.partition(".")[0] in sys.stdlib_module_names and name.endswith("Error")
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, BaseException)
