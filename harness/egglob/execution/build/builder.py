"""Turn an entry's source into something that a worker can load, cached by content."""

import contextlib
import functools
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import JudgeError
from egglob.execution.build import recipe, sanitizers, selective
from egglob.execution.build.advice import after_limit, disguise_of, with_advice
from egglob.execution.build.cache import CacheFolder
from egglob.execution.build.compilation import Compilation, CompilerLimitError
from egglob.execution.build.diagnostics import errors_first
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.execution.build.source_text import for_todays_tools
from egglob.execution.build.toolchain import BuildError, find_compiler
from egglob.execution.context import Context
from egglob.execution.machine import cache_folder, processor
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.signature import Signature
from egglob.model import Rules, Source, digest_of
from egglob.output.escaping import inert, shorten

_RECIPE_VERSION = 4  # raise it when the same command would now give another build


@dataclass(frozen=True, slots=True)
class Build:
    cache: CacheFolder
    main: str
    library: Path | None  # none for Python
    signature: Signature
    toolchain: str  # the compiler and its flags, for the record
    runtime: tuple[Path, ...] = ()  # where the compiler keeps libraries such as libstdc++
    warnings: str = ""
    sanitizers: tuple[Path, ...] = ()  # the libraries that it needs, if it was built with them

    @property
    def sources(self) -> Path:
        return self.cache.sources

    @property
    def folders(self) -> list[Path]:
        """What is the entry's own."""
        return [self.sources, self.library.parent] if self.library else [self.sources]


def build(source: Source, signature: Signature, context: Context, limit_s: float) -> Build:
    """Raises BuildError for a fault of the entry's, and JudgeError for any other.

    Whatever builds whole is built so, as it was in every release.
    """
    if refusal := source.refusal or inert(disguise_of(source)):
        raise BuildError(refusal)
    builder = functools.partial(_Builder, source, signature, context, limit_s)
    if source.dialect:
        return builder(in_parts=True).build()
    whole = builder(in_parts=False)
    if BY_NAME[source.language] not in C_FAMILY:
        return whole.build()
    if not whole.cache.has_failed():
        with contextlib.suppress(_CompileError):
            return whole.build()
    built = builder(in_parts=True).build()
    whole.cache.note_failure()
    return built


class _CompileError(BuildError):
    """Within the compiler's limits, so that another way may do better."""


class _Builder:
    def __init__(
        self,
        source: Source,
        signature: Signature,
        context: Context,
        limit_s: float,
        *,
        in_parts: bool,
    ) -> None:
        self._source, self._signature, self._context = source, signature, context
        self._limit_s, self._in_parts = limit_s, in_parts
        self._language = selective.language_for(source) if in_parts else BY_NAME[source.language]
        self._compiler = find_compiler(self._language) if self._language.compilers else None
        self._toolchain = self._describe()
        header = Path(signature.header).read_text()
        # An unconfined compiler may have included what a confined one can't.
        conditions = [
            _RECIPE_VERSION,
            self._toolchain,
            header,
            processor(),
            context.sandbox.landlock,
            float(limit_s),  # or a slow build would pass a lower limit, for being cached
        ]
        files = {name: for_todays_tools(name, code) for name, code in source.files.items()}
        if in_parts:
            files = selective.prepared(source, files)
            conditions.append(source.named_main)
        key = digest_of([source.digest, conditions])[:32]
        self.cache = CacheFolder(cache_folder() / "builds" / key, files)

    def build(self) -> Build:
        source, cache = self._source, self.cache
        cache.restore_sources()
        if self._compiler or any(name.endswith(".so") for name in source.files):
            cache.require_executable()
        if self._compiler is None:
            prebuilt = cache.sources / source.main if self._language.name == "so" else None
            return Build(cache, source.main, prebuilt, self._signature, self._toolchain)
        sanitizers.require_support(self._compiler, source.flags)
        try:
            library = cache.library() or cache.add_library(*self._compile())
        except CompilerLimitError as error:
            raise CompilerLimitError(after_limit(str(error), source)) from None
        except BuildError as error:
            cache.require_whole()
            self._require_working_compiler()
            raise _CompileError(inert(with_advice(str(error), source))) from None
        preloaded = sanitizers.libraries_for(self._compiler, source.flags, library)
        made_by = (self._toolchain, self._compiler.readable, cache.warnings(), preloaded)
        return Build(cache, source.main, library, self._signature, *made_by)

    def _describe(self) -> str:
        language, compiler = self._language, self._compiler
        if compiler is None:
            return f"Python {sys.version.split()[0]}" if language.name == "python" else "prebuilt"
        command = language.command.replace("{flags}", shlex.join(recipe.flags_of(self._source)))
        flags = [part for part in command.split() if "{" not in part and part != "-o"]
        way = f"; {self._source.dialect or 'file by file'}" * self._in_parts
        return f"{compiler.program.name} [{compiler.version}] {' '.join(flags)}{way}"

    def _compile(self) -> tuple[bytes, str]:
        """The library, and the warnings."""
        assert self._compiler
        source, signature, cache = self._source, self._signature, self.cache
        with scratch_folder() as scratch:
            shutil.copy(signature.header, scratch)
            job = Compilation(self._compiler, cache.sources, scratch, self._context, self._limit_s)
            if self._in_parts:
                printed = selective.SelectiveBuild(source, cache.files, signature, job).make()
            else:
                steps = recipe.Recipe(self._compiler, recipe.flags_of(source), scratch)
                printed = job.run(steps.whole(source, signature, cache.sources))
            if not (scratch / recipe.LIBRARY).is_file():
                raise BuildError("the compiler made no library")
            return (scratch / recipe.LIBRARY).read_bytes(), inert(errors_first(printed))

    def _require_working_compiler(self) -> None:
        """A failure is the entry's only if the same compiler can build a program with no fault."""
        language, name = self._language, f"faultless{self._language.suffixes[0]}"
        source = Source(language.name, {name: language.faultless.encode()}, name)
        trial = _Builder(
            source, self._signature, self._context, Rules().load_limit_s, in_parts=False
        )
        trial.cache.restore_sources()
        try:
            trial._compile()
        except BuildError as error:
            compiler, cause = trial._toolchain.partition(" ")[0], shorten(str(error), 1000)
            raise JudgeError(f"{compiler} can't build any program here: {cause}") from None
