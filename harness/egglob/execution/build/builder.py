"""Turn an entry's source into something that a worker can load, cached by content."""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from egglob.errors import JudgeError
from egglob.execution.build import advice, c_family, eviction, sanitizers
from egglob.execution.build.cache import CacheFolder, Compiled
from egglob.execution.build.compilation import Compilation
from egglob.execution.build.diagnostics import errors_first
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.execution.build.source_text import normalise_source
from egglob.execution.build.toolchain import BuildError, find_compiler, for_target
from egglob.execution.context import Context
from egglob.execution.machine import cache_folder, processor
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.signature import Signature
from egglob.model import Cause, Finding, Rules, Source, digest_of
from egglob.output.escaping import inert, shorten

_RECIPE_VERSION = 5  # raise it when the same source and options would give another build


class Alias(NamedTuple):
    """The fixed name under which a lone file was built, and the name that its author gave it."""

    fixed: str
    original: str

    def restore(self, text: str) -> str:
        return text.replace(self.fixed, self.original)

    def restore_in(self, finding: Finding) -> Finding:
        quote, place = self.restore(finding.quote), self.restore(finding.place)
        return replace(finding, quote=quote, place=place)


_NO_ALIAS = Alias("", "")


@dataclass(frozen=True, slots=True)
class Build:
    """A built entry, ready for a worker to load."""

    cache: CacheFolder
    compiled: Compiled
    library: Path | None  # or the executable, of a program; none for Python
    signature: Signature
    toolchain: str  # the compiler and its flags, for the record
    runtime: tuple[Path, ...] = ()  # where the compiler keeps libraries such as libstdc++
    sanitizers: tuple[Path, ...] = ()  # their libraries, if it was built with them
    alias: Alias = _NO_ALIAS

    @property
    def sources(self) -> Path:
        return self.cache.sources

    @property
    def folders(self) -> list[Path]:
        """The folders that hold the entry's own files."""
        return [self.sources, self.library.parent] if self.library else [self.sources]


def build(
    source: Source, signature: Signature, context: Context, limit_s: float, export_all: bool = False
) -> Build:
    """Build an entry, or fetch it from the cache.

    Raises BuildError for a fault of the entry's, and JudgeError for any other.
    """
    if source.refusal:
        raise BuildError(Cause.REFUSED, quote=source.refusal)
    advice.require_source_code(source, signature)
    source, alias = (source, _NO_ALIAS) if context.target == "native" else _with_fixed_name(source)
    try:
        built = _Builder(source, signature, context, limit_s).build(export_all)
    except BuildError as error:
        error.finding = alias.restore_in(error.finding)
        raise
    compiled = replace(built.compiled, warnings=alias.restore(built.compiled.warnings))
    return replace(built, compiled=compiled, alias=alias)


def _with_fixed_name(source: Source) -> tuple[Source, Alias]:
    """Rename a lone file, since its name is in the program's memory and would change a count.

    Files that refer to each other keep their names, and so does one that refers to itself.
    """
    if len(source.files) != 1 or source.main not in ("", *source.files):
        return source, _NO_ALIAS
    [(name, content)] = source.files.items()
    path = PurePosixPath(name)
    stem, whole = map(re.escape, (path.stem, path.name))
    if re.search(os.fsencode(rf"""(import|from) {stem}\b|["'/]{whole}["']"""), content):
        return source, _NO_ALIAS
    fixed = f"egglob_entry{path.suffix}"
    renamed = replace(source, files={fixed: content}, main=source.main and fixed)
    return renamed, Alias(fixed, inert(name))


class _Builder:
    def __init__(
        self, source: Source, signature: Signature, context: Context, limit_s: float
    ) -> None:
        self._source, self._signature, self._context = source, signature, context
        self._limit_s, self._language = limit_s, BY_NAME[source.language]
        files = {name: normalise_source(name, code) for name, code in source.files.items()}
        if self._language in C_FAMILY:
            self._language = c_family.linker_language(source)
            files = c_family.files_to_compile(source, files)
        self._compiler = find_compiler(self._language) if self._language.compilers else None
        self._toolchain = self._describe()
        conditions = [
            _RECIPE_VERSION,
            self._toolchain,
            processor() if context.target == "native" else context.target,
            signature.name,
            signature.header and Path(signature.header).read_text(),
            context.sandbox.landlock,  # an unconfined compiler can include more files
            float(limit_s),  # or a cached slow build would escape a lower limit
        ]
        key = digest_of([source.digest, conditions])[:32]
        self._cache = CacheFolder((context.builds or cache_folder() / "builds") / key, files)

    def build(self, export_all: bool) -> Build:
        with eviction.in_use(self._cache.path):
            is_new = not self._cache.sources.exists()
            try:
                return self._build(export_all)
            finally:
                eviction.note_use(self._cache.path, is_new)

    def _build(self, export_all: bool) -> Build:
        source, cache, compiler = self._source, self._cache, self._compiler
        cache.restore_sources()
        if compiler or any(name.endswith(".so") for name in source.files):
            cache.require_executable()
        if compiler is None:
            prebuilt = cache.sources / source.main if self._language.name == "so" else None
            return Build(cache, Compiled(source.main), prebuilt, self._signature, self._toolchain)
        sanitizers.require_support(compiler, source.flags)
        try:
            library, compiled = cache.library() or cache.add_library(*self._compile(export_all))
        except BuildError as error:
            if error.finding.cause in (Cause.COMPILER_ERROR, Cause.NO_FUNCTION):
                cache.require_whole()
                self._require_working_compiler()
            elif error.finding.cause is Cause.COMPILER_LIMIT and not source.main:
                hint = "`exclude:` in entry.yaml can leave out what the solver does not need"
                error.finding = replace(error.finding, hint=hint)
            raise
        if self._signature.is_program:
            library.chmod(0o755)
        preloaded = sanitizers.libraries_for(compiler, source.flags, library)
        made_by = (self._toolchain, compiler.readable, preloaded)
        return Build(cache, compiled, library, self._signature, *made_by)

    def _describe(self) -> str:
        """The compiler, its version and its flags, as the results record them."""
        language, compiler, source = self._language, self._compiler, self._source
        if compiler is None:
            return f"Python {sys.version.split()[0]}" if language.name == "python" else "prebuilt"
        given = [*language.options_for(self._signature), *language.flags_of(source)]
        flags = shlex.join(for_target(self._context.target, given))
        dialect = f"; {source.dialect}" if source.dialect else ""
        return f"{compiler.program.name} [{compiler.version}] {flags}{dialect}"

    def _compile(self, export_all: bool = False) -> tuple[bytes, Compiled]:
        assert self._compiler
        source, signature, language = self._source, self._signature, self._language
        with scratch_folder() as scratch:
            if signature.header:
                shutil.copy(signature.header, scratch)
            sources = self._cache.sources
            job = Compilation(self._compiler, sources, scratch, self._context, self._limit_s)
            if language.arguments:
                command = [str(self._compiler.program), *language.options_for(signature)]
                command += language.arguments(source, signature, sources, job.library)
                [(failed, printed)] = job.run([[*command, *language.flags_of(source)]])
                if failed:
                    raise advice.compile_error(printed, source)
                compiled = Compiled(source.main, printed)
            else:
                compiled = c_family.CFamilyBuild(source, signature, job).make(export_all)
            if not job.library.is_file():
                raise BuildError(Cause.COMPILER_ERROR, "the compiler made no library")
            warnings = inert(errors_first(compiled.warnings))
            return job.library.read_bytes(), replace(compiled, warnings=warnings)

    def _require_working_compiler(self) -> None:
        """Raise JudgeError if this compiler can't build even a program with no fault."""
        language, name = self._language, f"faultless{self._language.suffixes[0]}"
        source = Source(language.name, {name: language.faultless.encode()}, name)
        signature = self._signature._replace(name="faultless")
        trial = _Builder(source, signature, self._context, Rules().load_limit_s)
        trial._cache.restore_sources()
        try:
            trial._compile()
        except BuildError as error:
            compiler, cause = trial._toolchain.partition(" ")[0], shorten(str(error), 1000)
            raise JudgeError(f"{compiler} can't build any program here: {cause}") from None
