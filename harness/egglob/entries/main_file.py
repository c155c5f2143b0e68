"""Find the file that defines a game's function, which also settles the entry's language."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from egglob.errors import InputError
from egglob.execution.build.cures import add_line, by_depth, which_main
from egglob.execution.build.languages import BY_NAME, C_FAMILY, SUFFIXES, Language, language_of
from egglob.execution.build.source_text import code_of, normalise_source
from egglob.execution.signature import PROGRAM

Files = Mapping[str, bytes]
_MAIN_FILE = re.compile(r"(?i)(src/)?(main|__main__)\.\w+")  # of a program
_IMPORT = re.compile(r"(?m)^[ \t]*+(?:from|import)\b(.*)")
_READS_INPUT = re.compile(r"\b(input\s*+\(|stdin\b|open\(0)")


class NoMainError(InputError):
    """No single file defines the function. That is the entry's `build_error`."""


def find_main(files: Files, function: str, stated: Language | None) -> tuple[Language, str]:
    """Return the entry's language and main file.

    For several C or C++ files the name is "", since the build finds the function more reliably.
    """
    languages = C_FAMILY if stated in C_FAMILY else [stated] if stated else BY_NAME.values()
    sources = [file for file in sorted(files) if language_of(file) in languages]
    if not sources:
        kind = f"{stated.name} file" if stated else f"file ending in one of {SUFFIXES}"
        held = f"; it holds {', '.join(sorted(files)[:5])}" if files else ""
        raise InputError(f"{refusal_of_java(files)}this entry has no {kind}{held}")
    if function == PROGRAM.name and (main := _main_of_program(files, sources)):
        language = language_of(main)
        assert language
        return stated or language, main
    in_c = [file for file in sources if language_of(file) in C_FAMILY]
    candidates = sources if in_c == sources else _candidates(files, sources, function)
    if set(candidates) <= set(in_c):
        has_cpp = any(language_of(file) is BY_NAME["cpp"] for file in in_c)
        return stated or BY_NAME["cpp" if has_cpp else "c"], "" if in_c[1:] else in_c[0]
    if len(candidates) > 1:
        cure = add_line("main", candidates[0])
        raise NoMainError(f"no file defines {function}; if {candidates[0]} offers it, {cure}")
    language = language_of(candidates[0])
    assert language
    return language, _root_of(candidates[0], files, function)


def refusal_of_java(names: Iterable[str]) -> str:
    is_java = any(name.lower().endswith((".java", ".jar", ".class")) for name in names)
    return "egglob does not run Java; " if is_java else ""


def is_program(file: str, content: bytes) -> bool:
    """Whether a source file looks like the main one of a whole program."""
    is_script = _is_python(file) and _READS_INPUT.search(code_of(file, content))
    return bool(is_script) or defines(PROGRAM.name, file, content)


def _main_of_program(files: Files, sources: list[str]) -> str:
    """The main file if its name tells, or the imports among scripts do; or else ""."""
    starts = [file for file in sources if defines(PROGRAM.name, file, files[file])]
    scripts = [file for file in sources if _is_python(file) and not file.endswith("__init__.py")]
    if len(usual := [*filter(_MAIN_FILE.fullmatch, {*starts, *scripts})]) == 1:
        return usual[0]
    if not scripts or not all(map(_is_python, starts)):
        return ""
    # A script needs no test of __name__, and a module may have one.
    lines = (line for file in scripts for line in _IMPORT.findall(code_of(file, files[file])))
    imported = set(re.findall(r"\w+", " ".join(lines)))
    found = {*starts, *(file for file in scripts if PurePosixPath(file).stem not in imported)}
    if len(found) > 1:
        first, second, *_ = sorted(found, key=by_depth)
        cure = add_line("main", first)
        raise NoMainError(f"the program may start in {first} or {second}; to play {first}, {cure}")
    return found.pop() if found else ""


def _is_python(file: str) -> bool:
    return language_of(file) is BY_NAME["python"]


def _candidates(files: Files, sources: list[str], function: str) -> list[str]:
    """The source files that may be the main one. Raises NoMainError if several define it."""
    defining = [file for file in sources if defines(function, file, files[file])]
    # A library beside its source is only what was built from it.
    defining = [file for file in defining if language_of(file) is not BY_NAME["so"]] or defining
    if len(defining) > 1 and not all(language_of(file) in C_FAMILY for file in defining):
        first = min(defining, key=by_depth)
        root = _root_of(first, files, function) if first.endswith(".rs") else first
        raise NoMainError(which_main(function, defining, root))
    return defining or [f for f in sources if is_named_in(function, f, files[f])] or sources


def _root_of(module: str, files: Files, function: str) -> str:
    """The file to load for a module: its package's or crate's root, or else the module itself."""
    path = PurePosixPath(module)
    if path.suffix.lower() == ".py" and function.encode() in files.get("__init__.py", b""):
        return "__init__.py"
    for folder in path.parents if path.suffix.lower() == ".rs" else ():
        name = PurePosixPath(path.relative_to(folder).parts[0]).stem
        declared = rf"\bmod\s+{re.escape(name)}\s*;".encode(errors="replace")
        for root in (str(folder / "lib.rs"), str(folder / "main.rs")):
            if re.search(declared, files.get(root, b"")):
                return root
    return module


def is_named_in(function: str, file: str, content: bytes) -> bool:
    """Whether a source file names the function anywhere, even in a comment."""
    return bool(language_of(file)) and _has(rf"{function}\b", file, _text_of(file, content))


def is_in_code(function: str, file: str, content: bytes) -> bool:
    """Whether a source file names the function outside comments and strings."""
    if not ((language := language_of(file)) and is_named_in(function, file, content)):
        return False
    if language.name == "so":
        return defines(function, file, content)
    return _has(rf"\b{function}\b", file, code_of(file, content))


def defines(function: str, file: str, content: bytes) -> bool:
    if (language := language_of(file)) and language.has_main and function == PROGRAM.name:
        return _has(language.has_main, file, code_of(file, content))
    if not (language and is_named_in(function, file, content)):
        return False
    text = code_of(file, content) if language in C_FAMILY else _text_of(file, content)
    if language.name == "python":
        text = _without_imports_of(function, code_of(file, content))
    return _has(language.defines.replace("NAME", function), file, text)


def _without_imports_of(function: str, code: str) -> str:
    """Drop lines such as `Boggle = module.Boggle`, which import the function from elsewhere."""
    imported = set(re.findall(r"\w+", " ".join(re.findall(r"\bimport\b(.*)", code))))
    loads_c = bool(re.search(r"\b(ctypes|cffi)\b", code))

    def unless_imported(line: re.Match[str]) -> str:
        return "" if loads_c or (line[1] in imported and "(" not in line[0]) else line[0]

    return re.sub(rf"(?m)^[ \t]*+{function} *= *+(\w*+).*\.{function} *$", unless_imported, code)


def _has(pattern: str, file: str, text: str) -> bool:
    language = language_of(file)
    return bool(re.search(pattern, text, re.I if language and language.name == "pascal" else 0))


def _text_of(file: str, content: bytes) -> str:
    return normalise_source(file, content).decode("latin-1")
