"""The commands that compile an entry: its language's template, filled in."""

import functools
import re
from pathlib import Path

from egglob.execution.build.languages import BY_NAME, C_OBJECT, Language, language_of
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


def commands(
    source: Source, compiler: Compiler, signature: Signature, sources: Path, scratch: Path
) -> list[list[str]]:
    """The arguments of each run of the compiler. The last one leaves LIBRARY in `scratch`."""
    language, c = BY_NAME[source.language], BY_NAME["c"]

    def files_in(wanted: Language) -> list[str]:
        # With "./", a name can't pass for an option.
        return [f"./{name}" for name in sorted(source.files) if language_of(name) is wanted]

    def filled(template: str, **lists: list[str]) -> list[str]:
        if "{old_c}" in template:
            lists["old_c"] = _old_c_flags(compiler)
        if "{runtime}" in template:
            lists["runtime"] = _runtime_flags(compiler)
        return [
            argument
            for part in template.split()
            for argument in lists.get(part.strip("{}"), [part.replace("{scratch}", str(scratch))])
        ]

    template = language.command.replace("{library}", f"{{scratch}}/{LIBRARY}")
    flags, main = list(source.flags), [f"./{source.main}"]
    if language.wrap:
        main = language.wrap(sources / source.main, signature, scratch)
    if "{c_objects}" not in template:
        return [filled(template, flags=flags, sources=files_in(language), main=main)]

    objects = {file: str(scratch / f"{n}.o") for n, file in enumerate(files_in(c))}
    c_flags = [
        flag for flag in flags if not re.search(r"^-std=.*\+\+|^-f.*(rtti|permissive)", flag)
    ]
    own_flags = [flag for flag in flags if not flag.startswith("-std=") or "++" in flag]
    made = list(objects.values())
    return [
        *(filled(C_OBJECT, flags=c_flags, main=[f], object=[to]) for f, to in objects.items()),
        filled(template, flags=own_flags, sources=files_in(language), c_objects=made),
    ]


@functools.cache
def _old_c_flags(compiler: Compiler) -> list[str]:
    flags = (f"-Wno-error={warning}" for warning in _ONCE_WARNINGS)
    return [f for f in flags if compiler.accepts("-Werror", f, "-fsyntax-only", "-xc", "/dev/null")]


@functools.cache
def _runtime_flags(compiler: Compiler) -> list[str]:
    """A g++ in a prefix of its own needs its own libstdc++, perhaps newer than the system's."""
    library = Path(compiler.ask("-print-file-name=libstdc++.so.6"))
    found = library.is_absolute()
    return ["-Xlinker", "-rpath", "-Xlinker", str(library.resolve().parent)] if found else []
