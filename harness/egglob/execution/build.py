"""Turn an entry's source into something that a worker can load, cached by content."""

import contextlib
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from egglob.execution import folders
from egglob.execution.lanes import Lane
from egglob.execution.languages import BY_NAME, Language, language_of
from egglob.execution.machine import processor
from egglob.execution.old_text import modernised
from egglob.execution.protocol import Signature
from egglob.execution.toolchain import BuildError, Compiler, find_compiler, run_compiler
from egglob.model import Source, digest_of

_RECIPE_VERSION = 1  # raise it when the same command would now give another build
_SOURCES, _LIBRARY = "sources", "entry.so"
_UNDEFINED = re.compile(r"undefined reference to [`'‘](.+)['’]")  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Build:
    folder: Path
    main: str
    library: Path | None  # none for Python
    signature: Signature
    toolchain: str  # the compiler and its flags, for the record

    @property
    def sources(self) -> Path:
        return self.folder / _SOURCES

    @property
    def readable(self) -> list[Path]:
        return [self.sources, self.library] if self.library else [self.sources]


def build(source: Source, signature: Signature, lane: Lane, limit_s: float) -> Build:
    """Raises BuildError."""
    language = BY_NAME[source.language]
    compiler = find_compiler(language) if language.compilers else None
    toolchain = _describe(language, compiler, source)
    header = Path(signature.header).read_text()
    # An unconfined compiler may have included what a confined one can't.
    conditions = [_RECIPE_VERSION, toolchain, header, processor(), lane.sandbox.landlock]
    folder = folders.cache_folder() / "builds" / digest_of([source.digest, *conditions])[:32]
    if not (folder / _SOURCES).exists():
        with _staged(folder / _SOURCES) as draft:
            for name, content in source.files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(modernised(name, content))
    if compiler and not (folder / _LIBRARY).exists():
        _compile(source, compiler, signature, folder, lane, limit_s)
    libraries = {"python": None, "so": folder / _SOURCES / source.main}
    library = libraries.get(language.name, folder / _LIBRARY)
    return Build(folder, source.main, library, signature, toolchain)


def _describe(language: Language, compiler: Compiler | None, source: Source) -> str:
    if compiler is None:
        return f"Python {sys.version.split()[0]}" if language.name == "python" else "prebuilt"
    command = language.command.replace("{flags}", shlex.join(source.flags))
    flags = [word for word in command.split() if "{" not in word and word != "-o"]
    return f"{compiler.program.name} [{compiler.version}] {' '.join(flags)}"


def _compile(
    source: Source,
    compiler: Compiler,
    signature: Signature,
    folder: Path,
    lane: Lane,
    limit_s: float,
) -> None:
    sources = folder / _SOURCES
    with folders.scratch_folder() as scratch:
        shutil.copy(signature.header, scratch)
        arguments = _arguments(source, signature, sources, scratch)
        try:
            run_compiler(
                compiler,
                arguments,
                sources=sources,
                scratch=scratch,
                lane=lane,
                limit_s=limit_s,
            )
        except BuildError as error:
            if symbols := ", ".join(dict.fromkeys(_UNDEFINED.findall(str(error)))):
                raise BuildError(f"undefined symbol: {symbols}\n{error}") from None
            raise
        if not (scratch / _LIBRARY).is_file():
            raise BuildError("the compiler made no library")
        with _staged(folder / _LIBRARY) as draft:
            shutil.copyfile(scratch / _LIBRARY, draft)


def _arguments(source: Source, signature: Signature, sources: Path, scratch: Path) -> list[str]:
    language = BY_NAME[source.language]

    def files_in(wanted: Language) -> list[str]:
        # With "./", a name can't pass for an option.
        return [f"./{name}" for name in sorted(source.files) if language_of(name) is wanted]

    main = [f"./{source.main}"]
    lists = {
        "{flags}": list(source.flags),
        "{sources}": files_in(language),
        "{c_sources}": [word for file in files_in(BY_NAME["c"]) for word in ("-xc", file)],
        "{main}": language.wrap(sources / source.main, signature, scratch)
        if language.wrap
        else main,
    }
    places = {"scratch": scratch, "library": scratch / _LIBRARY}
    return [
        argument
        for word in language.command.split()
        for argument in (lists[word] if word in lists else [word.format(**places)])
    ]


@contextlib.contextmanager
def _staged(path: Path) -> Iterator[Path]:
    """A place to make a file or folder, which then appears at `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".staging-") as staging:
        yield Path(staging, path.name)
        try:
            Path(staging, path.name).rename(path)
        except OSError:
            if not path.exists():  # else another judge was quicker
                raise
