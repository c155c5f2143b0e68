"""The languages that entries come in, one row each."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path, PurePath

from egglob.execution.build import pascal, rust
from egglob.execution.signature import Signature
from egglob.model import Source


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    suffixes: tuple[str, ...]  # the first is the starter's
    compilers: tuple[str, ...] = ()  # the first one found is used
    install: str = ""
    options: str = ""  # the compiler's, for every entry
    for_program: tuple[str, str] = ("", "")  # a part of those, and what a program has instead
    faultless: str = ""  # a minimal program that shows whether the compiler works
    safe_flags: str = "(?!)"  # a pattern for the flags that an entry may add
    unoptimised: str = ""  # the flags for a debugger
    defines: str = ""  # a pattern for text that defines the function NAME
    has_main: str = ""  # and for a program's main file, if it needs no function called main
    version_flag: str = "--version"
    prefix_query: str = ""  # flags that print where the real compiler is installed
    settings: tuple[str, ...] = ()  # other files that the compiler reads
    flags_of: Callable[[Source], Sequence[str]] = attrgetter("flags")
    #: The compiler's other arguments, given the sources' folder and the library to make.
    #: C and C++ take several commands; see c_family.py.
    arguments: Callable[[Source, Signature, Path, Path], list[str]] | None = None

    def options_for(self, signature: Signature) -> list[str]:
        options = self.options.replace(*self.for_program) if signature.is_program else self.options
        return options.split()

    def allows(self, flag: str) -> bool:
        return bool(re.fullmatch(self.safe_flags, flag, re.ASCII))


_GCC_OPTIONS = "-O3 -march=native -g -fPIC -pthread"
# Programs that were written for other judges look for this macro.
_GCC_PROGRAM = ("-fPIC", "-fPIE -DONLINE_JUDGE")
# Its parameters, perhaps their types as before ANSI C, and the start of a body; or a macro for it.
_C_DEFINITION = (
    r"\bNAME\s*+\((?:[^;{}()]++|\([^;{}()]*+\)){0,30}+\)(?:\s*+\w[^{}()]{0,300}+|\s*+)\{"
    r"|#\s*define\s+\w+\s+NAME\b"
)
_PYTHON_DEFINITION = (
    r"(?m)^[ \t]*+(def\s+NAME\b(?!\s*\(\s*(self|cls)\b)|NAME\s*(:[^=\n]*+)?=(?!=))"
    r"|(?<!\bNAME) as NAME\b"
)
_GCC_FLAGS = (
    r"-O([0-3gs]|fast)|-std=[a-z+0-9]+|-[DU]\w+(=[\w.+-]*)?|-I(?!.*\.\.)\w[\w./-]*|-w|-W[a-z+-]+"
    r"|-f(no-)?(unroll-loops|fast-math|strict-aliasing|wrapv|lto|exceptions|rtti|permissive"
    r"|common|signed-char|unsigned-char|omit-frame-pointer|tree-vectorize)"
    r"|-g([1-3]|gdb)?|-pthread|-lpthread|-lm|-pedantic|-march=native"
)

LANGUAGES = (
    Language(
        "cpp",
        (".cpp", ".cc", ".cp", ".cxx"),
        compilers=("c++", "g++", "clang++"),
        install="apt-get install g++",
        options=f"-std=gnu++20 {_GCC_OPTIONS}",
        for_program=_GCC_PROGRAM,
        faultless='#include <new>\nextern "C" void faultless() {}',
        defines=_C_DEFINITION,
        safe_flags=_GCC_FLAGS,
        unoptimised="-O0",
    ),
    Language(
        "c",
        (".c",),
        compilers=("cc", "gcc", "clang"),
        install="apt-get install gcc",
        options=f"-std=gnu17 {_GCC_OPTIONS}",
        for_program=_GCC_PROGRAM,
        faultless="#include <stdlib.h>\nvoid faultless(void) {}",
        defines=_C_DEFINITION,
        safe_flags=_GCC_FLAGS,
        unoptimised="-O0",
    ),
    Language(
        "pascal",
        (".pas", ".pp", ".p"),
        compilers=("fpc",),
        install="apt-get install fp-compiler",
        options="-O3 -g -Cg -l- -v0ew -Mobjfpc",
        for_program=("-Cg", "-dONLINE_JUDGE"),
        has_main=r"(?m)\A(?![\s\S]*^[ \t]*+(unit|library)\s)[\s\S]*\bend\s*+\.",
        faultless="library faultless; begin end.",
        safe_flags=r"-O[1-4-]|-M(macpas|objfpc|fpc|delphi|tp)|-d\w+|-C[ior]-?|-S[cgh]|-g",
        defines=r"\bfunction\s+NAME\b",
        unoptimised="-O-",
        version_flag="-iV",
        settings=("/etc/fpc.cfg", "/usr/local/etc/fpc.cfg"),
        arguments=pascal.arguments,
    ),
    Language(
        "rust",
        (".rs",),
        compilers=("rustc",),
        install="apt-get install rustc, or use rustup",
        options="--crate-type=cdylib -Copt-level=3 -g -Ctarget-cpu=native -Cpanic=abort",
        for_program=("cdylib", "bin"),
        safe_flags=r"-C(opt-level=[0-3sz]|lto(=\w+)?|codegen-units=\d+|overflow-checks=\w+)"
        r"|--cfg=\w+|--edition=20\d\d|-g",
        defines=r'\bfn\s+NAME\b(?:(?!\bfn\s+NAME\b)[^;{]){0,999}+\{|export_name\s*=\s*"NAME"',
        flags_of=rust.with_edition,
        arguments=rust.arguments,
        unoptimised="-Copt-level=0",
        prefix_query="--print=sysroot",  # rustup's `rustc` is a proxy that needs the user's home
    ),
    Language("python", (".py",), defines=_PYTHON_DEFINITION, has_main=r"(?m)^if\b.{0,9}__name__"),
    Language("so", (".so",), defines=r"NAME\x00"),
)
BY_NAME = {language.name: language for language in LANGUAGES}
SUFFIXES = " ".join(suffix for language in LANGUAGES for suffix in language.suffixes)
C_FAMILY = (BY_NAME["c"], BY_NAME["cpp"])


def language_of(file: str | PurePath) -> Language | None:
    suffix = PurePath(file).suffix.lower()
    return next((language for language in LANGUAGES if suffix in language.suffixes), None)
