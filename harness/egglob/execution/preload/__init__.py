"""The library that a worker loads ahead of libc, so that a busy machine can't hurry an entry.

clock.c replaces the clocks, and deadlines.c the timed waits.
"""

import platform
from dataclasses import replace
from pathlib import Path

from egglob.errors import JudgeError, ShortageError
from egglob.execution.build.builder import build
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

_built: list[bytes] = []


def preloaded_library(context: Context) -> bytes:
    """The library's bytes, built on first use. Empty if this machine can't build it."""
    if not _built and READS_QUEUE_TIME:
        files = {path.name: path.read_bytes() for path in _FOLDER.glob("*.[ch]")}
        try:
            source = Source("c", files, "clock.c", _FLAGS)
            cached = replace(context, builds=None)
            made = build(source, _SIGNATURE, cached, Rules().load_limit_s, export_all=True)
        except ShortageError:
            raise
        except (BuildError, JudgeError):
            return b""
        assert made.library
        _built.append(made.library.read_bytes())
    return _built[0] if _built else b""
