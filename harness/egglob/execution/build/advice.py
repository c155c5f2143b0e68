"""Explain a failed build: its cause first, with the line of entry.yaml that cures it."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from egglob.execution.build import classic_mac, diagnostics, pascal
from egglob.execution.build.compilation import COMPILER_ADDRESS_SPACE, WROTE_TOO_MUCH
from egglob.execution.build.cures import MOST_NAMED, add_line, list_files
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.execution.build.toolchain import BuildError
from egglob.execution.signature import Signature
from egglob.execution.symptoms import Symptom, symptoms_of
from egglob.inputs.text import NOT_TEXT
from egglob.model import Cause, Source

# The atomic groups keep these linear, however often a line repeats their first words.
_UNDEFINED = re.compile(r"(?m)^(?>.*?undefined reference to [`'‘])(.+)['’]")  # noqa: RUF001
_MISSING_HEADER = re.compile(r"(?m)^(?>.*?error: )'?(.+?)'?(?:: No such file| file not found)")
_MISSING_UNIT = re.compile(r"Can't find unit (\w+)")
_MISSING_CRATE = re.compile(r"(?:unresolved import|crate|crate or module|crate for) `(\w+)`")
_INCLUDE_FAILED = re.compile(r"(?m)^\./(.{1,1000}?):(\d{1,9}):\d+: fatal error: ")
_CONDITIONAL = re.compile(r"(?m)^[ \t]*+#[ \t]*+(if|endif)(.*)")
_JUDGES_MACRO = re.compile(r"\b(?:(?:ONLINE_)?JUDGE|EVAL|ATCODER)\b")  # which other judges define
_INTRINSIC = re.compile(
    r"intrin\.h:\d+:\d+: error: inlining|requires target feature|needs isa option|__builtin_ia32_"
)
_EDITION = re.compile(r"(?i)\b(?:Rust|edition)[ =`]+(20\d\d)\b")
_BUILD_SCRIPTS = ("makefile", "gnumakefile", "cmakelists.txt")
_CAPS = {
    Symptom.FILE_TOO_LARGE: WROTE_TOO_MUCH,
    Symptom.NO_MEMORY: (
        f"the compiler needed more than its cap of {COMPILER_ADDRESS_SPACE >> 30} GB of memory, as"
        " a large static table with initial values can"
    ),
    Symptom.TABLES_DO_NOT_LINK: (
        "the compiler's cap on static tables is 2 GB in all; allocate them as the program runs"
    ),
}
_NOT_SOURCE = NOT_TEXT | {b"\x1f\x8b": "compressed", b"\x7fELF": "a compiled program"}
COUNTED_TARGET = (
    "the counted clock's target is x86-64-v3, which has AVX2 and BMI2 but no AES, PCLMUL, SHA or"
    " AVX-512"
)


def which_definition(
    clashes: Mapping[str, Sequence[str]], source: Source, all_unset: bool, header: str
) -> str:
    """The message for names that several files define, with the cure.

    `clashes` has the files that define each name. `all_unset` says that all are variables set to 0.
    `header` is the file from which they all have the first name, if there is one.
    """
    name, files = next(iter(clashes.items()))
    others = [file for definers in clashes.values() for file in definers[1:]]
    cure = f"to keep the one in {files[0]}, {_exclude_advice(others, source)}"
    if header:
        cure = f"they have it from {header}, so make it static there, or move it to one of them"
    if all_unset and source.language == "c" and not (source.dialect or "-fcommon" in source.flags):
        cure = f"to make them one variable, {add_line('flags', ['-fcommon'])}"
    return f"{name} is defined in {list_files(files)}; {cure}"


def compile_error(
    printed: str,
    source: Source,
    step: str = "compile",
    spare: Sequence[str] = (),
    main: str = "",
    options: Sequence[str] = (),
) -> BuildError:
    """The error for a failed build: its causes, any hints, and then the compiler's output.

    `spare` are the files at fault, which the solver in `main` may not need. `options` are those
    that the judge gave the compiler.
    """
    errors = [line for line in diagnostics.split(printed)[0] if line[:1].strip()]
    causes = list(_causes("\n".join(errors), source))
    if spare:
        fault = f"{', '.join(spare[:MOST_NAMED])} did not {step}"
        causes.append(f"{fault}; to play {main} regardless, {_exclude_advice(spare, source)}")
    headline = causes or [diagnostics.first_error(errors)]
    hints = [f"Hint: {hint}" for hint in _hints("\n".join(errors), source, options)]
    output = diagnostics.errors_first(printed)
    lines = (
        [output] if not hints and output.startswith(headline[0]) else [*headline, *hints, output]
    )
    return BuildError(Cause.COMPILER_ERROR, quote="\n".join(lines))


def undefined_in(printed: str) -> list[str]:
    """The symbols that a linker's output calls undefined."""
    return list(dict.fromkeys(_UNDEFINED.findall(diagnostics.abridged(printed))))


def require_source_code(source: Source, signature: Signature) -> None:
    """Refuse a lone file that is not plain text, which a compiler would be slow to give up on."""
    if source.language == "so" and signature.is_program:
        raise BuildError(Cause.REFUSED, "a library is no program; send the program's source code")
    if source.language == "pascal" and signature.is_program:
        kind, _ = pascal.heading(source.files[source.main].decode("latin-1"))
        if kind in ("unit", "library"):
            raise BuildError(Cause.NO_FUNCTION, quote=f"{source.main} is a {kind}, not a program")
    if len(source.files) == 1 and source.language != "so":
        [(name, content)] = source.files.items()
        if kinds := [kind for start, kind in _NOT_SOURCE.items() if content.startswith(start)]:
            problem = f"{name} is {kinds[0]}, not source code in plain text"
            raise BuildError(Cause.REFUSED, quote=problem)


def _causes(errors: str, source: Source) -> Iterator[str]:
    """The causes of a failed build that the compiler does not state."""
    yield from (_CAPS[symptom] for symptom in _CAPS.keys() & symptoms_of(errors))
    missing, undefined = _MISSING_HEADER.findall(errors), undefined_in(errors)
    old = []
    if BY_NAME[source.language] in C_FAMILY and not source.dialect:
        old = classic_mac.signs_of(errors, missing, undefined, source)
    if old and set(old) <= {"true", "false"} and re.search(r"\bbool\b", errors):
        yield "C needs `#include <stdbool.h>` for bool, true and false"
    elif old:
        cure = add_line("dialect", classic_mac.NAME)
        yield f"for {', '.join(old[:5])}, as in code of 1998, {cure}"
    names = [*missing, *_MISSING_UNIT.findall(errors)]
    if names and len(files := _files_called(names[0], source)) > 1:
        cure = _exclude_advice(files[1:], source)
        yield f"{names[0]} may be {' or '.join(files[:MOST_NAMED])}; to use the first, {cure}"
    if undefined:
        yield f"undefined symbol: {', '.join(undefined[:20])}"


def _hints(errors: str, source: Source, options: Sequence[str]) -> Iterator[str]:
    missing, undefined = _MISSING_HEADER.findall(errors), undefined_in(errors)
    if any(name.startswith(("omp_", "GOMP_")) for name in undefined):
        yield "an entry has one core, and no OpenMP. For omp_get_wtime, use clock_gettime."
    elif _INTRINSIC.search(errors):
        yield (
            f"it uses an instruction that its target lacks; {COUNTED_TARGET}. Put such code under a"
            " test like `#ifdef __AES__`, with plain code for `#else`."
        )
    elif missing and missing[0].startswith("atcoder/"):
        yield (
            "AtCoder's library is not installed. Paste it in with its expander.py, or enter a"
            " folder that has a copy of atcoder/."
        )
    elif macro := _guarding_macro(errors, source, options):
        cure = add_line("flags", [*source.flags, f"-D{macro}"])
        yield f"the judge does not define {macro}. Put `#define {macro}` at the top, or {cure}."
    elif missing and missing[0].startswith("/"):
        yield f"an entry has only its own files. Enter a folder that has a copy of {missing[0]}."
    elif (missing or undefined) and len(source.files) == 1:
        lacking = missing[0] if missing else "the rest"
        yield f"this entry is one file. If {lacking} lies beside it, enter the folder instead."
    # The compiler itself says so if the name is one of the standard library's.
    if (crate := _MISSING_CRATE.search(errors)) and f"std::{crate[1]}" not in errors:
        yield (
            "no crate is available but the standard library, whatever a Cargo.toml lists. Do"
            f" without {crate[1]}, or make its code a module of the entry."
        )
    if source.language == "rust" and (edition := _EDITION.search(errors)):
        yield f"to choose Rust's edition, {add_line('flags', [f'--edition={edition[1]}'])}."
    scripts = [file for file in source.files if posixpath.basename(file).lower() in _BUILD_SCRIPTS]
    if scripts:
        yield f"{scripts[0]} is never run: `flags:` in entry.yaml takes its place."


def _guarding_macro(errors: str, source: Source, options: Sequence[str]) -> str:
    """The undefined macro, such as EVAL, whose #if encloses the #include that failed; or ""."""
    if not (failed := _INCLUDE_FAILED.search(errors)):
        return ""
    before = source.files.get(failed[1], b"").splitlines()[: int(failed[2])]
    open_tests: list[str] = []
    for word, test in _CONDITIONAL.findall(b"\n".join(before).decode("latin-1")):
        if word == "if":
            open_tests.append(test)
        else:
            del open_tests[-1:]
    found = _JUDGES_MACRO.findall(" ".join(open_tests))
    return next((macro for macro in found if f"-D{macro}" not in options), "")


def _files_called(name: str, source: Source) -> list[str]:
    """The entry's files that a header's or a Pascal unit's name may stand for."""
    endings = BY_NAME["pascal"].suffixes if source.language == "pascal" else [""]
    wanted = {posixpath.basename(name).lower() + ending for ending in endings}
    return [file for file in sorted(source.files) if posixpath.basename(file).lower() in wanted]


def _exclude_advice(files: Sequence[str], source: Source) -> str:
    """The advice to exclude these files. A name that also occurs deeper gets a leading slash."""
    deeper = {part for file in source.files for part in file.split("/")[1:]}
    patterns = [f"/{file}" if file in deeper else file for file in dict.fromkeys(files)]
    return add_line("exclude", patterns)
