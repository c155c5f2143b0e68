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
from egglob.execution.build.cures import by_depth, which_main
from egglob.execution.build.includes import STAND_INS, with_includes_rewritten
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
class _Unit:
    """A translation unit: a source file, and the result of compiling it."""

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
    """The entry's files with their #includes rewritten, and those that its dialect adds."""
    if not source.dialect:
        return with_includes_rewritten(files, source.flags, {})
    added = {f"{STAND_INS}/{name}": text for name, text in classic_mac.own_files().items()}
    return with_includes_rewritten(files, source.flags, classic_mac.STAND_INS) | added


class CFamilyBuild:
    """Compiles and links the files of one C or C++ entry."""

    def __init__(self, source: Source, signature: Signature, job: Compilation) -> None:
        self._source, self._signature, self._job = source, signature, job
        files = (file for file in sorted(source.files) if language_of(file) in C_FAMILY)
        self._units = [_Unit(file, job.scratch / f"{n}.o") for n, file in enumerate(files)]
        self._flags = {
            language: [flag for flag in source.flags if not re.match(others, flag)]
            for language, others in _OTHER_LANGUAGES_FLAGS.items()
        }

    def make(self, export_all: bool) -> Compiled:
        """Build the library, and return which files went into it."""
        self._compile(self._units, [self._command(unit) for unit in self._units])
        again = {unit: command for unit in self._units if (command := self._retry_command(unit))}
        self._compile(list(again), list(again.values()))
        self._require_compiled()
        kept = [u for u in self._units if not (self._is_other_solver(u) or self._is_driver(u))]
        included = {file for unit in kept for file in unit.includes}
        linked = [unit for unit in kept if not unit.failed and unit.source not in included]
        main = self._main_among(linked)
        # Of two inline functions the linker takes the first, which must be one that is in use.
        used = _used_by(main, linked)
        linked.sort(key=lambda unit: unit not in used)
        printed = self._link(linked, main, export_all)
        built = included.union(unit.source for unit in linked)
        left_out = [unit.source for unit in self._units if unit.source not in built]
        return Compiled(main.source, _printed_by(linked) + printed, left_out)

    def _compile(self, units: Sequence[_Unit], commands: list[list[str]]) -> None:
        if not units:
            return
        *exits, listing = self._job.run([*commands, self._nm([unit.path for unit in units], "-g")])
        sources = {unit.source for unit in self._units}
        for unit, done in zip(units, exits, strict=True):
            self._job.context.check_stop()
            unit.failed, unit.printed = done
            read = _read_dependencies(unit.path, self._job.sources)
            unit.includes = read & sources - {unit.source}
        by_name = {unit.path.name: unit for unit in units}
        for file, kind, name in _SYMBOL.findall(listing.printed):
            if file in by_name and kind == "U":
                by_name[file].needs.add(name)
            elif file in by_name and kind not in "WwVvCu":
                by_name[file].defines[name] = kind

    def _retry_command(self, unit: _Unit) -> list[str] | None:
        """Another command to try for a file that failed to compile, or None."""
        if not unit.failed:
            return None
        if self._source.dialect and (own_names := classic_mac.declared_again(unit.printed)):
            return self._command(unit, own_names=own_names)
        # To Unix that ending is C++, and to DOS it is C.
        return self._command(unit, _CPP) if unit.source.endswith(".C") else None

    def _command(
        self, unit: _Unit, language: Language | None = None, own_names: Sequence[str] = ()
    ) -> list[str]:
        language = language or language_of(unit.source) or _C
        extra = ["-ffunction-sections", "-fdata-sections", "-MD", "-I.", f"-I{self._job.scratch}"]
        extra += ["-idirafter", STAND_INS, "-xc++" if language is _CPP else "-xc"]
        if language is _C:
            extra += _old_c_flags(self._job.compiler)
        if self._source.dialect:
            (prefix := unit.path.with_suffix(".h")).write_text(classic_mac.prefix(own_names))
            extra += [*classic_mac.FLAGS[language.name], "-include", str(prefix)]
        # With "./", a name can't pass for an option.
        return [*self._compiler(language, extra), "-c", "-o", str(unit.path), f"./{unit.source}"]

    def _compiler(self, language: Language, extra: Sequence[str] = ()) -> list[str]:
        flags = self._flags[language]
        return [
            str(self._job.compiler.program),
            *language.options_for(self._signature),
            *extra,
            *flags,
        ]

    def _nm(self, files: Iterable[Path], *options: str) -> list[str]:
        nm = _nm_of(self._job.compiler, has_lto="-flto" in self._source.flags)
        return [*nm, "-A", "-C", *options, *map(str, files)]

    def _require_compiled(self) -> None:
        """Raise BuildError for files that failed to compile, unless others include them."""
        included = {file for unit in self._units for file in unit.includes}
        failed = [unit for unit in self._units if unit.failed]
        at_fault = [unit for unit in failed if unit.source not in included]
        if failed := at_fault or (failed if len(failed) == len(self._units) else []):
            solvers = [unit.source for unit in self._units if self._defines_function(unit)]
            spare = [unit.source for unit in failed if solvers and unit.source != self._source.main]
            main = self._source.main or min(solvers, key=by_depth, default="")
            printed, options = _printed_by(failed), _C.options_for(self._signature)
            raise advice.compile_error(printed, self._source, "compile", spare, main, options)

    def _defines_function(self, unit: _Unit) -> bool:
        """Whether a file defines the game's function, and not just a C++ overload of it."""
        function, commas = self._signature.name, len(self._signature.parameters) - 1
        if function in unit.defines:
            return True
        overloads = (name for name in unit.defines if name.startswith(f"{function}("))
        called = self._called_by_c_definitions
        return any(
            called is None or (n.count(",") == commas and n not in called) for n in overloads
        )

    @functools.cached_property
    def _called_by_c_definitions(self) -> set[str] | None:
        """The names needed by files that define the function with C linkage; None if none does."""
        needs = [other.needs for other in self._units if self._signature.name in other.defines]
        return set().union(*needs) if needs else None

    def _is_other_solver(self, unit: _Unit) -> bool:
        """Whether a file defines the function, though `main:` names another file."""
        return self._source.main not in ("", unit.source) and self._defines_function(unit)

    def _is_driver(self, unit: _Unit) -> bool:
        """Whether a file is a test driver: it has main(), includes solver code and adds nothing."""
        if "main" not in unit.defines or not unit.includes or unit.source == self._source.main:
            return False
        self._job.context.check_stop()
        included = [other for other in self._units if other.source in unit.includes]
        if any(map(self._defines_function, included)):
            written = _C.defines.replace("NAME", self._signature.name)
            code = code_of(unit.source, self._source.files[unit.source][:MOST_SCANNED])
            return not re.search(written, code)
        inside, borrowed = {unit, *included}, {name for other in included for name in other.defines}

        def is_used_outside(names: Iterable[str]) -> bool:
            return any(not inside.issuperset(self._users.get(name, ())) for name in names)

        adds = is_used_outside(unit.defines.keys() - borrowed) or self._defines_function(unit)
        return is_used_outside(borrowed | unit.includes) and not adds

    @functools.cached_property
    def _users(self) -> dict[str, list[_Unit]]:
        """The units that need each name, or include each file."""
        return _by_name(self._units, lambda unit: unit.needs | unit.includes)

    def _main_among(self, linked: Sequence[_Unit]) -> _Unit:
        """The unit that defines the function. Raises BuildError unless there is exactly one."""
        function, solvers = self._signature.name, list(filter(self._defines_function, linked))
        if len(solvers) > 1:
            choice = which_main(function, [unit.source for unit in solvers])
            raise BuildError(Cause.DEFINED_TWICE, quote=choice)
        if not solvers:
            missing = f"{self._source.main or 'the entry'} defines no function named {function}"
            raise BuildError(Cause.NO_FUNCTION, quote=missing)
        if function not in solvers[0].defines and not self._source.dialect:
            raise BuildError(Cause.NO_FUNCTION, self._signature.linkage_advice)
        return solvers[0]

    def _link(self, linked: Sequence[_Unit], main: _Unit, export_all: bool) -> str:
        """Link the units into the library, and return what the linker printed."""
        job, language = self._job, linker_language(self._source)
        inputs, before = [str(unit.path) for unit in linked], []
        if self._source.dialect:
            inputs.append(f"{job.scratch}/toolbox.o")
            toolbox = ["-xc", "-c", "-o", inputs[-1], f"{STAND_INS}/{classic_mac.TOOLBOX}"]
            before.append([str(job.compiler.program), *_C.options.split(), *toolbox])
        options = self._linker_options(main, export_all)
        if language is _CPP:
            options += _own_libstdcxx(job.compiler)
        kind = "-pie" if self._signature.is_program else "-shared"
        link = [*self._compiler(language), kind, "-o", str(job.library), *inputs, "-lm"]
        link += [part for option in options for part in ("-Xlinker", option)]
        *exits, listing = job.run([*before, link, self._nm([job.library])])
        printed = "".join(done.printed for done in exits)
        if any(done.failed for done in exits):
            lacking = set(advice.undefined_in(printed))
            spare = [] if main.needs & lacking else [u.source for u in linked if u.needs & lacking]
            printed += _printed_by(linked)
            raise advice.compile_error(printed, self._source, "link", spare, main.source)
        kept = {name for _, _, name in _SYMBOL.findall(listing.printed)}
        self._refuse_duplicate_definitions(
            sorted(linked, key=lambda unit: (unit is not main, by_depth(unit.source))), kept
        )
        return printed

    def _linker_options(self, main: _Unit, export_all: bool) -> list[str]:
        """The linker's options. They export only the function, so that unused code is dropped."""
        function, script = self._signature.name, self._job.scratch / "exports.map"
        script.write_text(f"{{ global: {function}; {_NEW_AND_DELETE}; local: *; }};")
        # An entry's own `step` or `random` must not resolve to libc's, nor a typo wait for a call.
        options = ["-Bsymbolic", "-zdefs", "--gc-sections", "--allow-multiple-definition"]
        if not (export_all or self._signature.is_program):
            options.append(f"--version-script={script}")
        if function not in main.defines:
            pattern = rf"_Z{len(function)}{function}\w{{1,1000}}"  # it must fit a command
            mangled = re.findall(pattern, main.path.read_text("latin-1"))
            options.append(f"--defsym={function}={max(mangled, key=len, default=function)}")
        return options

    def _refuse_duplicate_definitions(self, linked: Sequence[_Unit], needed: set[str]) -> None:
        """Raise BuildError if two files define a name that the library needs.

        Names that the linker dropped may clash, as the helpers of two drivers often do.
        """
        definers = _by_name(linked, attrgetter("defines"))
        shared = {n: found for n, found in definers.items() if found[1:] and n != "main"}
        source, has_lto = self._source, "-flto" in self._source.flags
        inline = classic_mac.inline_names(source) if source.dialect else set()
        clashes = {
            name: units
            for name, units in sorted(shared.items())
            # After -flto has inlined a function, the library no longer shows that it was needed.
            if name in needed or has_lto
            if name not in inline
        }
        if clashes:
            kinds = {unit.defines[name] for name, units in clashes.items() for unit in units}
            files = {name: [unit.source for unit in units] for name, units in clashes.items()}
            header = self._defining_header(*next(iter(clashes.items())))
            cure = advice.which_definition(files, source, kinds == {"B"}, header)
            raise BuildError(Cause.DEFINED_TWICE, quote=cure)

    def _defining_header(self, name: str, units: Sequence[_Unit]) -> str:
        """The file in which all these units' definitions of a name are written, or ""."""
        [listing] = self._job.run([self._nm([unit.path for unit in units], "-g", "-l")])
        files = re.findall(rf"(?m) [^U] {re.escape(name[:10_000])}\t(.+):\d+$", listing.printed)
        is_one = len(files) == len(units) and len({*map(os.path.normpath, files)}) == 1
        return os.path.normpath(files[0]) if is_one else ""


def _used_by(main: _Unit, units: Sequence[_Unit]) -> set[_Unit]:
    """The main unit, and all that it needs, directly or not."""
    definers = _by_name(units, attrgetter("defines"))
    used, waiting = {main}, [main]
    while waiting:
        more = {other for name in waiting.pop().needs for other in definers.pop(name, ())} - used
        used |= more
        waiting += more
    return used


def _by_name(
    units: Iterable[_Unit], names_of: Callable[[_Unit], Iterable[str]]
) -> dict[str, list[_Unit]]:
    found = defaultdict(list)
    for unit in units:
        for name in names_of(unit):
            found[name].append(unit)
    return found


def _printed_by(units: Iterable[_Unit]) -> str:
    return "".join(unit.printed for unit in units)


def _read_dependencies(object_file: Path, sources: Path) -> set[str]:
    """The files that the compiler read for an object, from the Makefile rule that -MD wrote."""
    rule = object_file.with_suffix(".d")
    text = rule.read_text(errors="surrogateescape") if rule.exists() else ""
    written = set(re.findall(r"(?:[^\s\\]++|\\.?)++", text))
    names = (re.sub(r"\\(.)|\$(\$)", r"\1\2", name) for name in written)
    top = os.path.normpath(sources.absolute())  # relpath is ten times as slow
    paths = (name if name.startswith("/") else f"{top}/{name}" for name in names)
    return {os.path.normpath(path).removeprefix(f"{top}/") for path in paths}


@functools.cache
def _nm_of(compiler: Compiler, has_lto: bool) -> list[str]:
    """The command for nm, with one plugin. Loading them all, with LLVM's, takes 46 ms and not 3."""
    nm, plugin = map(compiler.ask, ("-print-prog-name=nm", "-print-file-name=liblto_plugin.so"))
    return [nm] if has_lto or not Path(plugin).is_absolute() else [nm, "--plugin", plugin]


@functools.cache
def _old_c_flags(compiler: Compiler) -> list[str]:
    """The flags, of those that this compiler knows, that keep old C's faults as warnings."""
    flags = ["-Wreturn-type", *(f"-Wno-error={warning}" for warning in _OLD_C_WARNINGS)]
    return [
        f
        for f in flags
        if compiler.succeeds_with("-Werror", f, "-fsyntax-only", "-xc", "/dev/null")
    ]


@functools.cache
def _own_libstdcxx(compiler: Compiler) -> list[str]:
    """The linker options for g++'s own libstdc++, which may be newer than the system's."""
    library = Path(compiler.ask("-print-file-name=libstdc++.so.6"))
    return ["-rpath", str(library.resolve().parent)] if library.is_absolute() else []
