"""Load an entry into the worker, as a shared library or as a Python module."""

import contextlib
import ctypes
import io
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

from egglob.execution.signature import Signature
from egglob.execution.worker.importing import import_main
from egglob.execution.worker.protocol import MAX_ARGUMENTS

_LINE_BUFFERED, _UNBUFFERED = 1, 2  # C's _IOLBF and _IONBF
_libc = ctypes.CDLL(None)


class Plugin(Protocol):
    """Both methods get the judge's MAX_ARGUMENTS integers."""

    def prepare(self, *arguments: int) -> None:
        """Get ready, off the clock and before the puzzle is in memory."""

    @property
    def call(self) -> Callable[..., int]: ...


class LoadError(Exception):
    """A mistake that needs no traceback."""


class _Plain:
    def __init__(self, function: Callable[..., int]) -> None:
        self.call = function

    def prepare(self, *arguments: int) -> None:
        """The judge writes all that it needs straight into its memory."""


def load_native(path: str, signature: Signature) -> Plugin:
    try:
        library = ctypes.CDLL(path, use_errno=True)  # ctypes always adds RTLD_NOW
    except OSError as error:
        raise LoadError(str(error).replace(path, "the library")) from None
    if not hasattr(library, signature.name):
        mangled = rf"_Z\w*{len(signature.name)}{signature.name}".encode()
        if re.search(mangled, Path(path).read_bytes()):
            raise LoadError(signature.linkage_advice)
        raise LoadError(f"the entry exports no function named {signature.name}")
    function = library[signature.name]
    function.argtypes, function.restype = [ctypes.c_long] * MAX_ARGUMENTS, ctypes.c_long
    return _Plain(function)


def load_python(
    folder: str, main: str, signature: Signature, memory: Mapping[str, memoryview]
) -> Plugin:
    sys.argv = [main]
    if main.endswith(".py"):
        function = getattr(import_main(Path(folder), main), signature.name, None)
    else:
        sys.path.insert(0, folder)
        function = pkgutil.resolve_name(main)
    if not callable(function):
        raise LoadError(f"{main} defines no function named {signature.name}")
    plugin: Plugin = import_adapter(signature)(function, signature, memory)
    return plugin


def import_adapter(signature: Signature) -> Any:
    """Our own source may lie outside the jail, so this is first done before entering it."""
    return pkgutil.resolve_name(signature.python_adapter)


def describe(error: BaseException, folder: str) -> str:
    """The traceback from the entry's first frame on, with paths relative to the entry."""
    if isinstance(error, LoadError):
        return str(error)
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith(folder):
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return "".join(lines).replace(f"{folder}/", "").rstrip()


def buffer_output(by_line: bool) -> None:
    """So that the log keeps what an entry printed before it crashed or hung."""
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(line_buffering=True, errors="backslashreplace")
    stdout = ctypes.c_void_p.in_dll(_libc, "__stdoutp" if sys.platform == "darwin" else "stdout")
    _libc.setvbuf(stdout, None, _LINE_BUFFERED if by_line else _UNBUFFERED, ctypes.c_size_t(0))


def flush_output() -> None:
    _libc.fflush(None)
    with contextlib.suppress(Exception):  # the entry may have closed or replaced them
        sys.stdout.flush()
        sys.stderr.flush()
