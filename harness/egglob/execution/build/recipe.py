"""The commands that compile an entry: its language's template, filled in."""

import functools
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from egglob.execution.build import rust
from egglob.execution.build.languages import (
    BY_NAME,
    C_FAMILY,
    OBJECT_COMMANDS,
    Language,
    has_late_suffix,
    language_of,
)
from egglob.execution.build.toolchain import Compiler
from egglob.execution.signature import Signature
from egglob.model import Source

LIBRARY = "entry.so"  # in the scratch folder

# Old C draws these warnings, which gcc 14 and clang 16 made errors. No compiler knows them all.
_ONCE_WARNINGS = (
    *("implicit-int", "implicit-function-declaration", "int-conversion", "return-type"),
    *("incompatible-pointer-types", "incompatible-function-pointer-types", "return-mismatch"),
    "declaration-missing-parameter-type",
)


def flags_of(source: Source) -> Sequence[str]:
    return rust.with_edition(source) if source.language == "rust" else source.flags


@dataclass(frozen=True, slots=True)
class Recipe:
    """Each command is the arguments of one run of the compiler."""

    compiler: Compiler
    flags: Sequence[str]
    scratch: Path

    def whole(self, source: Source, signature: Signature, sources: Path) -> list[list[str]]:
        """The commands that build all of an entry's files, as they are."""
        language = BY_NAME[source.language]

        def files_in(wanted: Language) -> list[str]:
            files = (name for name in sorted(source.files) if language_of(name) is wanted)
            return [name for name in files if name == source.main or not has_late_suffix(name)]

        # With "./", a name can't pass for an option.
        main, own = [f"./{source.main}"], [f"./{name}" for name in files_in(language)]
        if language.wrap:
            main = language.wrap(sources, source.main, signature, self.scratch)
        if language not in C_FAMILY:
            return [self._filled(language.command, flags=self.flags, main=main)]
        if any(name.endswith(".C") or has_late_suffix(name) for name in source.files):
            # If the function lies in a file that this passes over or misreads, it must fail.
            own += [f"-Wl,--defsym=egglob_needs={signature.name}"] * (sys.platform == "linux")
        in_c = files_in(BY_NAME["c"]) if language.name == "cpp" else []
        objects = [str(self.scratch / f"{number}.o") for number in range(len(in_c))]
        return [
            *(self.object(BY_NAME["c"], *pair) for pair in zip(in_c, objects, strict=True)),
            self.library(language, [*own, *objects]),
        ]

    def object(self, language: Language, file: str, made: str, *more: str) -> list[str]:
        flags = [*self._flags_for(language), *more]
        template = OBJECT_COMMANDS[language.name]
        return self._filled(template, flags=flags, main=[f"./{file}"], object=[made])

    def library(self, language: Language, inputs: Sequence[str]) -> list[str]:
        """It leaves LIBRARY in the scratch folder."""
        return self._filled(language.command, flags=self._flags_for(language), sources=inputs)

    def _flags_for(self, language: Language) -> list[str]:
        others = r"-std=.*\+\+|-f.*(rtti|permissive)" if language.name == "c" else r"-std=[^+]*$"
        return [flag for flag in self.flags if not re.match(others, flag)]

    def _filled(self, template: str, **lists: Sequence[str]) -> list[str]:
        if "{old_c}" in template:
            lists["old_c"] = _old_c_flags(self.compiler)
        if "{runtime}" in template:
            lists["runtime"] = _runtime_flags(self.compiler)
        parts = template.replace("{library}", f"{{scratch}}/{LIBRARY}").split()
        return [
            argument
            for part in parts
            for argument in lists.get(
                part.strip("{}"), [part.replace("{scratch}", str(self.scratch))]
            )
        ]


@functools.cache
def _old_c_flags(compiler: Compiler) -> list[str]:
    flags = ["-Wreturn-type", *(f"-Wno-error={warning}" for warning in _ONCE_WARNINGS)]
    return [f for f in flags if compiler.accepts("-Werror", f, "-fsyntax-only", "-xc", "/dev/null")]


@functools.cache
def _runtime_flags(compiler: Compiler) -> list[str]:
    """A g++ in a prefix of its own needs its own libstdc++, perhaps newer than the system's."""
    library = Path(compiler.ask("-print-file-name=libstdc++.so.6"))
    found = library.is_absolute()
    return ["-Xlinker", "-rpath", "-Xlinker", str(library.resolve().parent)] if found else []
