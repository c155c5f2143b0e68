"""The languages that entries come in, one row each."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

from egglob.execution.build import pascal
from egglob.execution.signature import Signature


@dataclass(frozen=True, slots=True)
class Language:
    """In `command`, recipe.py fills in what is in braces."""

    name: str
    suffixes: tuple[str, ...]  # the first is the starter's
    compilers: tuple[str, ...] = ()  # the first one found is used
    install: str = ""
    command: str = ""
    faultless: str = ""  # the least program that shows whether the compiler works
    safe_flags: str = "(?!)"  # a pattern for the flags that an entry may add
    unoptimised: str = ""  # the flags for a debugger
    defines: str = ""  # a pattern for the text of a folder's main file, given the function's name
    version_flag: str = "--version"
    prefix_query: str = ""  # flags that print where the real compiler is installed
    settings: tuple[str, ...] = ()  # other files that the compiler reads
    bypasses_libc: bool = False  # it may ask the kernel for memory, where we can't see a refusal
    wrap: Callable[[Path, str, Signature, Path], list[str]] | None = None  # fills in {main}

    def allows(self, flag: str) -> bool:
        return bool(re.fullmatch(self.safe_flags, flag, re.ASCII))


# An entry's own `step` or `random` must not resolve to libc's, nor a typo wait until a call.
_LINK = "-Wl,-Bsymbolic -Wl,-z,defs" if sys.platform == "linux" else ""
_COMPILE = "-O3 -march=native -g -fPIC -pthread -I. -I{scratch}"
_GCC = f"{_COMPILE} -shared {_LINK} {{flags}}"
_OBJECT = f"{_COMPILE} {{flags}} -c -o {{object}} {{main}}"
OBJECT_COMMANDS = {
    "c": f"-xc -std=gnu17 {{old_c}} {_OBJECT}",
    "cpp": f"-xc++ -std=gnu++20 {_OBJECT}",
}
_GCC_FLAGS = (
    r"-O([0-3gs]|fast)|-std=[a-z+0-9]+|-[DU]\w+(=[\w.+-]*)?|-I(?!.*\.\.)\w[\w./-]*|-w|-W[a-z+-]+"
    r"|-f(no-)?(unroll-loops|fast-math|strict-aliasing|wrapv|lto|exceptions|rtti|permissive"
    r"|common|signed-char|unsigned-char|omit-frame-pointer|tree-vectorize)"
    r"|-g([1-3]|gdb)?|-pthread|-lpthread|-lm|-pedantic|-march=native"
)

# A folder's language is the first that it has a file of.
LANGUAGES = (
    Language(
        "cpp",
        (".cpp", ".cc", ".cp", ".cxx"),
        compilers=("c++", "g++", "clang++"),
        install="apt-get install g++",
        command=f"-std=gnu++20 {_GCC} {{runtime}} -o {{library}} {{sources}}",
        faultless="#include <new>\n",
        safe_flags=_GCC_FLAGS,
        unoptimised="-O0",
    ),
    Language(
        "c",
        (".c",),
        compilers=("cc", "gcc", "clang"),
        install="apt-get install gcc",
        command=f"-std=gnu17 {{old_c}} {_GCC} -o {{library}} {{sources}} -lm",
        faultless="#include <stdlib.h>\n",
        safe_flags=_GCC_FLAGS,
        unoptimised="-O0",
    ),
    Language(
        "pascal",
        (".pas", ".p"),
        compilers=("fpc",),
        install="apt-get install fp-compiler",
        command="-O3 -g -Cg -l- -v0ew -Mobjfpc -Fu. -Fi. -FE{scratch} -o{library} {main} {flags}",
        faultless="library faultless; begin end.",
        safe_flags=r"-O[1-4-]|-M(macpas|objfpc|fpc|delphi|tp)|-d\w+|-C[ior]-?|-S[cgh]|-g",
        defines=r"(?i)\bfunction\s+{name}\b",
        unoptimised="-O-",
        version_flag="-iV",
        settings=("/etc/fpc.cfg", "/usr/local/etc/fpc.cfg"),
        bypasses_libc=True,
        wrap=pascal.wrap,
    ),
    Language(
        "rust",
        (".rs",),
        compilers=("rustc",),
        install="apt-get install rustc, or use rustup",
        command="--crate-type=cdylib --crate-name=entry -Copt-level=3 -g"
        " -Ctarget-cpu=native -Cpanic=abort {flags} -o {library} {main}",
        safe_flags=r"-C(opt-level=[0-3sz]|lto(=\w+)?|codegen-units=\d+|overflow-checks=\w+)"
        r"|--cfg=\w+|--edition=20\d\d|-g",
        defines=r"\bfn\s+{name}\b",
        unoptimised="-Copt-level=0",
        prefix_query="--print=sysroot",  # rustup's `rustc` is a proxy that needs the user's home
    ),
    Language("python", (".py",), defines=r"(?m)^(def\s+{name}\b|{name}\s*=)"),
    Language("so", (".so",), bypasses_libc=True),
)
BY_NAME = {language.name: language for language in LANGUAGES}
SUFFIXES = " ".join(suffix for language in LANGUAGES for suffix in language.suffixes)
C_FAMILY = (BY_NAME["c"], BY_NAME["cpp"])


def language_of(file: str | PurePath) -> Language | None:
    suffix = PurePath(file).suffix.lower()
    return next((language for language in LANGUAGES if suffix in language.suffixes), None)


def has_late_suffix(file: str) -> bool:
    """egglob 0.1 passed such files over, so they count only in an entry that needs them."""
    return file.lower().endswith(".cxx")
