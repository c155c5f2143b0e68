"""Turn an entry's source into something that a worker can load, cached by content."""

import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import JudgeError
from egglob.execution.build import recipe
from egglob.execution.build.cache import CacheFolder
from egglob.execution.build.languages import BY_NAME, Language
from egglob.execution.build.source_text import for_todays_tools
from egglob.execution.build.toolchain import (
    BuildError,
    Compiler,
    CompilerLimitError,
    find_compiler,
    run_compiler,
)
from egglob.execution.context import Context
from egglob.execution.machine import cache_folder, processor
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.signature import Signature
from egglob.model import Rules, Source, digest_of
from egglob.output.escaping import shorten

_RECIPE_VERSION = 2  # raise it when the same command would now give another build
_UNDEFINED = re.compile(r"undefined reference to [`'‘](.+)['’]")  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Build:
    cache: CacheFolder
    main: str
    library: Path | None  # none for Python
    signature: Signature
    toolchain: str  # the compiler and its flags, for the record
    runtime: tuple[Path, ...] = ()  # where the compiler keeps libraries such as libstdc++

    @property
    def sources(self) -> Path:
        return self.cache.sources

    @property
    def folders(self) -> list[Path]:
        """What is the entry's own."""
        return [self.sources, self.library.parent] if self.library else [self.sources]


def build(source: Source, signature: Signature, context: Context, limit_s: float) -> Build:
    """Raises BuildError for a fault of the entry's, and JudgeError for any other."""
    language = BY_NAME[source.language]
    compiler = find_compiler(language) if language.compilers else None
    toolchain = _describe(language, compiler, source)
    header = Path(signature.header).read_text()
    # An unconfined compiler may have included what a confined one can't.
    conditions = [_RECIPE_VERSION, toolchain, header, processor(), context.sandbox.landlock]
    cache = _restored(source, conditions)
    if compiler or any(name.endswith(".so") for name in source.files):
        cache.require_executable()
    if compiler is None:
        prebuilt = cache.sources / source.main if language.name == "so" else None
        return Build(cache, source.main, prebuilt, signature, toolchain)

    try:
        library = cache.library() or cache.add_library(
            _compile(source, cache, compiler, signature, context, limit_s)
        )
    except CompilerLimitError:
        raise
    except BuildError as error:
        cache.require_whole()
        _require_working(compiler, language, signature, context)
        symbols = ", ".join(dict.fromkeys(_UNDEFINED.findall(str(error))))
        raise BuildError(f"undefined symbol: {symbols}\n{error}" if symbols else error) from None
    return Build(cache, source.main, library, signature, toolchain, compiler.readable)


def _describe(language: Language, compiler: Compiler | None, source: Source) -> str:
    if compiler is None:
        return f"Python {sys.version.split()[0]}" if language.name == "python" else "prebuilt"
    command = language.command.replace("{flags}", shlex.join(source.flags))
    flags = [part for part in command.split() if "{" not in part and part != "-o"]
    return f"{compiler.program.name} [{compiler.version}] {' '.join(flags)}"


def _restored(source: Source, conditions: object) -> CacheFolder:
    path = cache_folder() / "builds" / digest_of([source.digest, conditions])[:32]
    cache = CacheFolder(path, {n: for_todays_tools(n, code) for n, code in source.files.items()})
    cache.restore_sources()
    return cache


def _compile(
    source: Source,
    cache: CacheFolder,
    compiler: Compiler,
    signature: Signature,
    context: Context,
    limit_s: float,
) -> bytes:
    with scratch_folder() as scratch:
        shutil.copy(signature.header, scratch)
        commands = recipe.commands(source, compiler, signature, cache.sources, scratch)
        run_compiler(
            compiler,
            commands,
            sources=cache.sources,
            scratch=scratch,
            context=context,
            limit_s=limit_s,
        )
        if not (scratch / recipe.LIBRARY).is_file():
            raise BuildError("the compiler made no library")
        return (scratch / recipe.LIBRARY).read_bytes()


def _require_working(
    compiler: Compiler, language: Language, signature: Signature, context: Context
) -> None:
    """A failure is the entry's only if the same compiler can build a program that has no fault."""
    name = f"faultless{language.suffixes[0]}"
    source = Source(language.name, {name: language.faultless.encode()}, name)
    try:
        _compile(source, _restored(source, []), compiler, signature, context, Rules().load_limit_s)
    except BuildError as error:
        cause = shorten(str(error), 1000)
        raise JudgeError(f"{compiler.program} can't build any program here: {cause}") from None
