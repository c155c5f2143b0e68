"""Lead from a failed build to its cause."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from egglob.execution.build import classic_mac, diagnostics
from egglob.execution.build.compilation import COMPILER_ADDRESS_SPACE, WROTE_TOO_MUCH
from egglob.execution.build.languages import BY_NAME, C_FAMILY, language_of
from egglob.inputs.text import NOT_TEXT
from egglob.model import Source
from egglob.output.escaping import gist

_UNDEFINED = re.compile(r"undefined reference to [`'‘](?:__wrap_)?(.+)['’]")  # noqa: RUF001
_MISSING_HEADER = re.compile(r"error: '?(.+?)'?(?:: No such file| file not found)")
_EDITION = re.compile(r"(?i)\b(?:Rust|edition)[ =`]+(20\d\d)\b")
_BUILD_SCRIPTS = ("makefile", "gnumakefile", "cmakelists.txt")
_WHERE = "in entry.yaml or the contest file"
_CAPS = {
    "File size limit exceeded|File too large": WROTE_TOO_MUCH,
    "virtual memory exhausted|out of memory|memory allocation of": (
        f"the compiler needed more than its cap of {COMPILER_ADDRESS_SPACE >> 30} GB of memory, as"
        " a large static table with initial values can"
    ),
    "relocation truncated to fit|relocation .* out of range": (
        "the compiler's cap on static tables is 2 GB in all; allocate them as the program runs"
    ),
}
_DISGUISES = NOT_TEXT | {b"\x1f\x8b": "compressed", b"\x7fELF": "a compiled program"}


def disguise_of(source: Source) -> str:
    """A lone file may be something else renamed, which a compiler is slow to give up on."""
    if len(source.files) != 1 or source.language == "so":
        return ""
    [(name, content)] = source.files.items()
    kinds = (kind for start, kind in _DISGUISES.items() if content.startswith(start))
    return next((f"{name} is {kind}, not source code in plain text" for kind in kinds), "")


def with_advice(printed: str, source: Source) -> str:
    """Any cause that the compiler does not state, what might mend it, and then its own words."""
    errors = "\n".join(line for line in diagnostics.split(printed)[0] if line[:1].strip())
    undefined = list(dict.fromkeys(_UNDEFINED.findall(errors)))
    causes = [cap for symptom, cap in _CAPS.items() if re.search(symptom, errors)]
    causes += [f"undefined symbol: {', '.join(undefined[:20])}"] * bool(undefined)
    hints = [f"Hint: {hint}" for hint in _hints(errors, undefined, source)]
    return "\n".join([*causes, *hints, diagnostics.errors_first(printed)])


def gist_of_failure(detail: str) -> str:
    """A hint that is sure to help, or else the error itself."""
    sure = re.search("(?m)^Hint: (.*`(?:dialect:|flags: -I).*)", detail)
    return sure[1] if sure else gist(re.sub("(?m)^Hint: .*\n", "", detail))


def after_limit(printed: str, source: Source) -> str:
    """The compiler may have spent its allowance on files that the solver does not need."""
    if sum(language_of(name) in C_FAMILY for name in source.files) < 2:
        return printed
    limit, _, rest = printed.partition("\n")
    return f"{limit}\nHint: `exclude:`, {_WHERE}, can leave out tests and the like.\n{rest}".strip()


def _hints(errors: str, undefined: list[str], source: Source) -> Iterator[str]:
    missing = _MISSING_HEADER.findall(errors)
    old = []
    if BY_NAME[source.language] in C_FAMILY and not source.dialect:
        old = classic_mac.signs_of(errors, missing, undefined, source)
    if old and set(old) <= {"true", "false"} and re.search(r"\bbool\b", errors):
        yield "C needs `#include <stdbool.h>` for bool, true and false."
    elif old:
        setting = f"`dialect: {classic_mac.NAME}`"
        yield f"for {', '.join(old[:5])}, as in code of 1998, put {setting} {_WHERE}."
    elif any(name.startswith(("omp_", "GOMP_")) for name in undefined):
        yield "an entry has one core, and no OpenMP. For omp_get_wtime, use clock_gettime."
    elif (missing or undefined) and len(source.files) == 1:
        lacking = missing[0] if missing else "the rest"
        yield f"this entry is one file. If {lacking} lies beside it, enter the folder instead."
    if source.language == "rust" and (edition := _EDITION.search(errors)):
        flag = f"`flags: [--edition={edition[1]}]`"
        yield f"to choose Rust's edition, put {flag} {_WHERE}, or `edition` in a Cargo.toml."
    for header in missing[:1]:
        wanted = PurePosixPath(header).name.lower()
        own = [name for name in sorted(source.files) if PurePosixPath(name).name.lower() == wanted]
        if len(own) > 1:
            cure = "name its folder with `flags: -I…`, or use `exclude:`"
            yield f"{header} may be {' or '.join(own[:5])}; {cure}, {_WHERE}."
    for name in source.files:
        if PurePosixPath(name).name.lower() in _BUILD_SCRIPTS:
            yield f"{name} is never run: `flags:`, {_WHERE}, takes its place."
            return
