"""The library that a worker loads ahead of libc, so that a busy machine can't hurry an entry.

clock.c replaces the clocks, deadlines.c the timed waits, and program.c starts them in a program.
"""

import platform
import re
from dataclasses import replace
from pathlib import Path

from egglob.errors import JudgeError, ShortageError
from egglob.execution.build.builder import build
from egglob.execution.build.languages import BY_NAME, language_of
from egglob.execution.build.source_text import MOST_SCANNED, code_of, is_code
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context
from egglob.execution.machine import READS_QUEUE_TIME
from egglob.execution.signature import Signature
from egglob.model import Rules, Source

GAP = "clocks for entries that leave out waits for a core (needs a C compiler, and glibc 2.30)"

_FOLDER = Path(__file__).parent
_SIGNATURE = Signature("egglob_attach", (), _FOLDER / "preload.h")
_FLAGS = (
    *("-O2", "-Wl,--no-as-needed", "-ldl"),  # before glibc 2.34, dlsym() is in a library apart
    *(["-march=x86-64"] if platform.machine() == "x86_64" else []),  # valgrind lacks AVX-512
)
# docs/rules.md lists these ways. Assembly lies in strings, and may give rdtsc as bytes.
_REAL_TIME_SIGNS = re.compile(
    r"rdtsc|cyclecounter|cntvct|0x0f, ?0x31|syscall\s*[(;\"\\]|/proc/uptime"
    r"|sigalrm|setitimer|alarm\s*\("
    r"|(import|from) select|fd_set|select\s*\(\s*0\s*,\s*(0|null|nil)|poll\.h|pollfd"
)

_built: list[bytes] = []
_reads_real_time: dict[str, bool] = {}  # by digest, since each sequence asks again


def preloaded_library(context: Context) -> bytes:
    """The library's bytes, built on first use. Empty if this machine can't build it."""
    if not _built and READS_QUEUE_TIME:
        files = {path.name: path.read_bytes() for path in _FOLDER.glob("*.[ch]")}
        try:
            source = Source("c", files, "clock.c", _FLAGS)
            cached = replace(context, builds=None, target="native")
            made = build(source, _SIGNATURE, cached, Rules().load_limit_s, export_all=True)
        except ShortageError:
            raise
        except (BuildError, JudgeError):
            return b""
        assert made.library
        _built.append(made.library.read_bytes())
    return _built[0] if _built else b""


def can_read_real_time(source: Source) -> bool:
    """Whether an entry's code may bypass these clocks. A prebuilt library or a huge source may.

    The answer can only widen a range of ranks in the entry's favour, so hiding it gains nothing.
    """
    if source.digest not in _reads_real_time:
        code = {name: content for name, content in source.files.items() if is_code(name)}
        texts = (code_of(name, code[name], with_strings=True).lower() for name in code)
        _reads_real_time[source.digest] = (
            any(language_of(name) is BY_NAME["so"] for name in source.files)
            or sum(map(len, code.values())) > MOST_SCANNED
            or any(map(_REAL_TIME_SIGNS.search, texts))
        )
    return _reads_real_time[source.digest]
