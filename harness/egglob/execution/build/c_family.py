"""Build a C or C++ entry: compile each source file, and link them. docs/entries.md has the rule."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from egglob.execution.build import advice, classic_mac
from egglob.execution.build.cache import Compiled
from egglob.execution.build.compilation import Compilation
from egglob.execution.build.includes import STAND_INS, with_includes_mended
from egglob.execution.build.languages import C_FAMILY, Language, language_of
from egglob.execution.build.source_text import MOST_SCANNED, code_of
from egglob.execution.build.toolchain import BuildError, Compiler
from egglob.execution.signature import Signature
from egglob.model import Cause, Source

_C, _CPP = C_FAMILY
# Old C draws these warnings, which gcc 14 and clang 16 made errors. No compiler knows them all.
_OLD_C_WARNINGS = (
    *("implicit-int", "implicit-function-declaration", "int-conversion", "return-type"),
    *("incompatible-pointer-types", "incompatible-function-pointer-types", "return-mismatch"),
    "declaration-missing-parameter-type",
)
_OTHER_LANGUAGES_FLAGS = {_C: r"-std=.*\+\+|-f.*(rtti|permissive)", _CPP: r"-std=[^+]*$"}
_NEW_AND_DELETE = "_Zn[wa]*; _Zd[la]*"  # libstdc++ must use an entry's own, if it has them
_SYMBOL = re.compile(r"(?m)^([\w.]+):[0-9a-f ]+ (\w) (.+)")  # nm's file, kind and name


@dataclass(eq=False)
class _Object:
    """A source file, and what came of compiling it."""

    source: str
    path: Path
    failed: bool = False
    printed: str = ""
    includes: set[str] = field(default_factory=set)  # other source files
    defines: dict[str, str] = field(default_factory=dict)  # nm's kind for each name; none is weak
    needs: set[str] = field(default_factory=set)


def linker_language(source: Source) -> Language:
    """The language whose compiler can take all the files."""
    has_cpp = any(language_of(file) is _CPP or file.endswith(".C") for file in source.files)
    return _CPP if has_cpp else _C


def files_to_compile(source: Source, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The entry's files with their #includes mended, and those that its dialect adds."""
    if not source.dialect:
        return with_includes_mended(files, source.flags, {})
    ours = {f"{STAND_INS}/{name}": text for name, text in classic_mac.own_files().items()}
    return with_includes_mended(files, source.flags, classic_mac.STAND_INS) | ours


class CFamilyBuild:
    def __init__(self, source: Source, signature: Signature, job: Compilation) -> None:
        self._source, self._signature, self._job = source, signature, job
        files = (file for file in sorted(source.files) if language_of(file) in C_FAMILY)
        self._objects = [_Object(file, job.scratch / f"{n}.o") for n, file in enumerate(files)]
        self._flags = {
            language: [flag for flag in source.flags if not re.match(others, flag)]
            for language, others in _OTHER_LANGUAGES_FLAGS.items()
        }

    def make(self, export_all: bool) -> Compiled:
        self._compile(self._objects, [self._command(its) for its in self._objects])
        again = {its: command for its in self._objects if (command := self._second_try(its))}
        self._compile(list(again), list(again.values()))
        self._require_compiled()
        kept = [o for o in self._objects if not (self._is_passed_over(o) or self._is_driver(o))]
        parts = {file for its in kept for file in its.includes}
        linked = [its for its in kept if not its.failed and its.source not in parts]
        main = self._main_among(linked)
        # Of two inline functions the linker takes the first, which must be one that is in use.
        used = _used_by(main, linked)
        linked.sort(key=lambda its: its not in used)
        printed = self._link(linked, main, export_all)
        built = parts.union(its.source for its in linked)
        left_out = [its.source for its in self._objects if its.source not in built]
        return Compiled(main.source, _printed_by(linked) + printed, left_out)

    def _compile(self, objects: Sequence[_Object], commands: list[list[str]]) -> None:
        if not objects:
            return
        *exits, listing = self._job.run([*commands, self._nm([its.path for its in objects], "-g")])
        sources = {its.source for its in self._objects}
        for its, done in zip(objects, exits, strict=True):
            self._job.context.check_stop()
            its.failed, its.printed = done
            its.includes = _read_dependencies(its.path, self._job.sources) & sources - {its.source}
        by_name = {its.path.name: its for its in objects}
        for file, kind, name in _SYMBOL.findall(listing.printed):
            if file in by_name and kind == "U":
                by_name[file].needs.add(name)
            elif file in by_name and kind not in "WwVvCu":
                by_name[file].defines[name] = kind

    def _second_try(self, its: _Object) -> list[str] | None:
        if not its.failed:
            return None
        if self._source.dialect and (own_names := classic_mac.declared_again(its.printed)):
            return self._command(its, own_names=own_names)
        # To Unix that ending is C++, and to DOS it is C.
        return self._command(its, _CPP) if its.source.endswith(".C") else None

    def _command(
        self, its: _Object, language: Language | None = None, own_names: Sequence[str] = ()
    ) -> list[str]:
        language = language or language_of(its.source) or _C
        extra = ["-ffunction-sections", "-fdata-sections", "-MD", "-I.", f"-I{self._job.scratch}"]
        extra += ["-idirafter", STAND_INS, "-xc++" if language is _CPP else "-xc"]
        if language is _C:
            extra += _old_c_flags(self._job.compiler)
        if self._source.dialect:
            (prefix := its.path.with_suffix(".h")).write_text(classic_mac.prefix(own_names))
            extra += [*classic_mac.FLAGS[language.name], "-include", str(prefix)]
        # With "./", a name can't pass for an option.
        return [*self._compiler(language, extra), "-c", "-o", str(its.path), f"./{its.source}"]

    def _compiler(self, language: Language, extra: Sequence[str] = ()) -> list[str]:
        flags = self._flags[language]
        return [str(self._job.compiler.program), *language.options.split(), *extra, *flags]

    def _nm(self, files: Iterable[Path], *options: str) -> list[str]:
        nm = _nm_of(self._job.compiler, has_lto="-flto" in self._source.flags)
        return [*nm, "-A", "-C", *options, *map(str, files)]

    def _require_compiled(self) -> None:
        """A file that another includes need not compile alone."""
        parts = {file for its in self._objects for file in its.includes}
        failed = [its for its in self._objects if its.failed]
        if failed := [its for its in failed if its.source not in parts] or (
            failed if len(failed) == len(self._objects) else []
        ):
            solvers = [its.source for its in self._objects if self._defines_function(its)]
            spare = [its.source for its in failed if solvers and its.source != self._source.main]
            main = self._source.main or min(solvers, key=advice.by_depth, default="")
            raise advice.compile_error(_printed_by(failed), self._source, "compile", spare, main)

    def _defines_function(self, its: _Object) -> bool:
        """With C's linkage, or with C++'s unless that is an overload beside a true one."""
        function, commas = self._signature.name, len(self._signature.parameters) - 1
        if function in its.defines:
            return True
        overloads = (name for name in its.defines if name.startswith(f"{function}("))
        called = self._called_by_true_ones
        return any(
            called is None or (n.count(",") == commas and n not in called) for n in overloads
        )

    @functools.cached_property
    def _called_by_true_ones(self) -> set[str] | None:
        """None if no file defines the function with C's linkage."""
        needs = [other.needs for other in self._objects if self._signature.name in other.defines]
        return set().union(*needs) if needs else None

    def _is_passed_over(self, its: _Object) -> bool:
        return self._source.main not in ("", its.source) and self._defines_function(its)

    def _is_driver(self, its: _Object) -> bool:
        """It has main(), includes a source file that the solver uses too, and adds nothing."""
        if "main" not in its.defines or not its.includes or its.source == self._source.main:
            return False
        self._job.context.check_stop()
        included = [other for other in self._objects if other.source in its.includes]
        if any(map(self._defines_function, included)):
            written = _C.defines.replace("NAME", self._signature.name)
            code = code_of(its.source, self._source.files[its.source][:MOST_SCANNED])
            return not re.search(written, code)
        inside, borrowed = {its, *included}, {name for other in included for name in other.defines}

        def is_used_outside(names: Iterable[str]) -> bool:
            return any(not inside.issuperset(self._users.get(name, ())) for name in names)

        adds = is_used_outside(its.defines.keys() - borrowed) or self._defines_function(its)
        return is_used_outside(borrowed | its.includes) and not adds

    @functools.cached_property
    def _users(self) -> dict[str, list[_Object]]:
        """Those that need each name, or include each file."""
        return _by_name(self._objects, lambda made: made.needs | made.includes)

    def _main_among(self, linked: Sequence[_Object]) -> _Object:
        function, solvers = self._signature.name, list(filter(self._defines_function, linked))
        if len(solvers) > 1:
            choice = advice.which_main(function, [its.source for its in solvers])
            raise BuildError(Cause.DEFINED_TWICE, quote=choice)
        if not solvers:
            missing = f"{self._source.main or 'the entry'} defines no function named {function}"
            raise BuildError(Cause.NO_FUNCTION, quote=missing)
        if function not in solvers[0].defines and not self._source.dialect:
            raise BuildError(Cause.NO_FUNCTION, self._signature.linkage_advice)
        return solvers[0]

    def _link(self, linked: Sequence[_Object], main: _Object, export_all: bool) -> str:
        job, language = self._job, linker_language(self._source)
        inputs, before = [str(its.path) for its in linked], []
        if self._source.dialect:
            inputs.append(f"{job.scratch}/toolbox.o")
            toolbox = ["-xc", "-c", "-o", inputs[-1], f"{STAND_INS}/{classic_mac.TOOLBOX}"]
            before.append([str(job.compiler.program), *_C.options.split(), *toolbox])
        options = self._linker_options(main, export_all)
        if language is _CPP:
            options += _own_libstdcxx(job.compiler)
        link = [*self._compiler(language), "-shared", "-o", str(job.library), *inputs, "-lm"]
        link += [part for option in options for part in ("-Xlinker", option)]
        *exits, listing = job.run([*before, link, self._nm([job.library])])
        printed = "".join(done.printed for done in exits)
        if any(done.failed for done in exits):
            lacking = set(advice.undefined_in(printed))
            spare = [] if main.needs & lacking else [o.source for o in linked if o.needs & lacking]
            printed += _printed_by(linked)
            raise advice.compile_error(printed, self._source, "link", spare, main.source)
        kept = {name for _, _, name in _SYMBOL.findall(listing.printed)}
        self._require_one_of_each(
            sorted(linked, key=lambda its: (its is not main, advice.by_depth(its.source))), kept
        )
        return printed

    def _linker_options(self, main: _Object, export_all: bool) -> list[str]:
        """With only the function exported, the linker drops all that it does not need."""
        function, script = self._signature.name, self._job.scratch / "exports.map"
        script.write_text(f"{{ global: {function}; {_NEW_AND_DELETE}; local: *; }};")
        # An entry's own `step` or `random` must not resolve to libc's, nor a typo wait for a call.
        options = ["-Bsymbolic", "-zdefs", "--gc-sections", "--allow-multiple-definition"]
        if not export_all:
            options.append(f"--version-script={script}")
        if function not in main.defines:
            pattern = rf"_Z{len(function)}{function}\w{{1,1000}}"  # it must fit a command
            mangled = re.findall(pattern, main.path.read_text("latin-1"))
            options.append(f"--defsym={function}={max(mangled, key=len, default=function)}")
        return options

    def _require_one_of_each(self, linked: Sequence[_Object], needed: set[str]) -> None:
        """Two files may define a name that the linker dropped, as two drivers' helpers often do."""
        definers = _by_name(linked, attrgetter("defines"))
        shared = {n: found for n, found in definers.items() if found[1:] and n != "main"}
        source, has_lto = self._source, "-flto" in self._source.flags
        inline = classic_mac.inline_names(source) if source.dialect else set()
        clashes = {
            name: objects
            for name, objects in sorted(shared.items())
            # After -flto has inlined a function, the library no longer shows that it was needed.
            if name in needed or has_lto
            if name not in inline
        }
        if clashes:
            kinds = {its.defines[name] for name, objects in clashes.items() for its in objects}
            files = {name: [its.source for its in objects] for name, objects in clashes.items()}
            header = self._header_with(*next(iter(clashes.items())))
            cure = advice.which_definition(files, source, kinds == {"B"}, header)
            raise BuildError(Cause.DEFINED_TWICE, quote=cure)

    def _header_with(self, name: str, objects: Sequence[_Object]) -> str:
        """The one file in which all these objects' definitions of a name are written, or ""."""
        [listing] = self._job.run([self._nm([its.path for its in objects], "-g", "-l")])
        files = re.findall(rf"(?m) [^U] {re.escape(name[:10_000])}\t(.+):\d+$", listing.printed)
        is_one = len(files) == len(objects) and len({*map(os.path.normpath, files)}) == 1
        return os.path.normpath(files[0]) if is_one else ""


def _used_by(main: _Object, objects: Sequence[_Object]) -> set[_Object]:
    """The main file, those that define a name that it needs, and so on."""
    definers = _by_name(objects, attrgetter("defines"))
    used, waiting = {main}, [main]
    while waiting:
        more = {other for name in waiting.pop().needs for other in definers.pop(name, ())} - used
        used |= more
        waiting += more
    return used


def _by_name(
    objects: Iterable[_Object], names_of: Callable[[_Object], Iterable[str]]
) -> dict[str, list[_Object]]:
    found = defaultdict(list)
    for made in objects:
        for name in names_of(made):
            found[name].append(made)
    return found


def _printed_by(objects: Iterable[_Object]) -> str:
    return "".join(its.printed for its in objects)


def _read_dependencies(made: Path, sources: Path) -> set[str]:
    """The files that the compiler read for an object, from the Makefile rule that -MD wrote."""
    rule = made.with_suffix(".d")
    text = rule.read_text(errors="surrogateescape") if rule.exists() else ""
    written = set(re.findall(r"(?:[^\s\\]++|\\.?)++", text))
    names = (re.sub(r"\\(.)|\$(\$)", r"\1\2", name) for name in written)
    top = os.path.normpath(sources.absolute())  # relpath is ten times as slow
    paths = (name if name.startswith("/") else f"{top}/{name}" for name in names)
    return {os.path.normpath(path).removeprefix(f"{top}/") for path in paths}


@functools.cache
def _nm_of(compiler: Compiler, has_lto: bool) -> list[str]:
    """Unless it is given a plugin, nm loads them all. With LLVM's, it takes 46 ms and not 3."""
    nm, plugin = map(compiler.ask, ("-print-prog-name=nm", "-print-file-name=liblto_plugin.so"))
    return [nm] if has_lto or not Path(plugin).is_absolute() else [nm, "--plugin", plugin]


@functools.cache
def _old_c_flags(compiler: Compiler) -> list[str]:
    flags = ["-Wreturn-type", *(f"-Wno-error={warning}" for warning in _OLD_C_WARNINGS)]
    return [f for f in flags if compiler.accepts("-Werror", f, "-fsyntax-only", "-xc", "/dev/null")]


@functools.cache
def _own_libstdcxx(compiler: Compiler) -> list[str]:
    """A g++ in a prefix of its own needs its own libstdc++, perhaps newer than the system's."""
    library = Path(compiler.ask("-print-file-name=libstdc++.so.6"))
    return ["-rpath", str(library.resolve().parent)] if library.is_absolute() else []
