"""Cut what a compiler printed to size, without losing the errors among the warnings."""

import re

from egglob.figures import count_of

MOST_CHARACTERS = 8000
MOST_READ = 3 * 2**16  # characters

_ERROR_SIGNS = (
    *(": error:", "fatal error:", "compiler error:", "\nerror", "Error:", "Fatal:"),
    *("undefined reference", "multiple definition"),
)
# The first line of a message of gcc, clang, rustc or fpc; or of a linker, which names no kind.
_MESSAGE = re.compile(
    r"(?:\S.{0,1000}?[:)] )??(?:(?P<warning>[Ww]arning:|Note:|Hint:)|(?P<note>note:)"
    r"|(?:fatal |internal compiler )?[Ee]rror(?:\[\w+\])?:|Fatal:"
    r"|undefined reference|multiple definition)"
)
# gcc says where it is before it says what is wrong.
_LEAD_IN = re.compile(
    r"In file included| +from \S| +inlined from "
    r"|\S.{0,1000}?: +([Ii]n |At |(recursively )?required )"
)


def abridged(printed: str, most: int = MOST_READ) -> str:
    """Shorten a compiler's output to its start, the first errors after that, and its end."""
    if len(printed) <= most:
        return printed
    third = most // 3
    found = min((at for s in _ERROR_SIGNS if (at := printed.find(s, third - 20)) >= 0), default=0)
    # Start a little before the error, to keep its file, line and lead-in.
    start = min(max(found - third // 10, third), len(printed) - 2 * third)
    text, end = printed[:third], third
    for at in (start, len(printed) - third):
        piece = printed[at : at + third]
        text += piece if at == end else "\n" + piece.partition("\n")[2]
        end = at + third
    return text


def split(printed: str) -> tuple[list[str], list[str]]:
    """Split a compiler's output into the lines of its errors and those of its warnings."""
    errors: list[str] = []
    warnings: list[str] = []
    lead_in: list[str] = []
    current = errors
    for line in abridged(printed).splitlines():
        message = _MESSAGE.match(line)
        if message and not message["note"]:
            current = warnings if message["warning"] else errors
        if not message and (lead_in or _LEAD_IN.match(line)):
            lead_in.append(line)
        else:
            current += [*lead_in, line]
            lead_in.clear()
    return errors + lead_in, warnings


def errors_first(printed: str) -> str:
    """A compiler's output with the errors before the warnings, cut to MOST_CHARACTERS."""
    errors, warnings = split(read := abridged(printed))
    text = "\n".join(errors + warnings).strip()
    if len(text) <= MOST_CHARACTERS and read is printed:
        return text
    kept = text[:MOST_CHARACTERS].rsplit("\n", 1)[0]
    more = len(text) - len(kept) + len(printed) - len(read)
    return f"{kept}\n[{count_of(more, 'more characters')} left out]"


def first_error(errors: list[str]) -> str:
    stated = (line for line in errors if re.search(r"(?i)\b(error|fatal)\b", line))
    return next(stated, errors[0] if errors else "the compiler failed, and named no error")
