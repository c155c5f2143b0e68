"""The interface through which a worker calls an entry, and the loader for native entries."""

from __future__ import annotations

import ctypes
import io
import sys

from egglob.execution.worker.protocol import MAX_ARGUMENTS

_LINE_BUFFERED, _UNBUFFERED = 1, 2  # C's _IOLBF and _IONBF
# libstdc++'s names for cout and clog, ostream::flush and ios::rdbuf.
_OSTREAMS = ("_ZSt4cout", "_ZSt4clog")
_FLUSH, _RDBUF = "_ZNSo5flushEv", "_ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv"
_libc = ctypes.CDLL(None)

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol
else:
    Protocol = object


class Plugin(Protocol):
    """A loaded entry. Both methods get the judge's MAX_ARGUMENTS integers."""

    def prepare(self, *arguments: int) -> None:
        """Get ready, off the clock and before the puzzle is in memory."""

    @property
    def call(self) -> Callable[..., int]: ...


class LoadError(Exception):
    """The entry's function can't be called, for a reason that needs no traceback."""


class _NativePlugin:
    def __init__(self, function: Callable[..., int]) -> None:
        self.call = function

    def prepare(self, *arguments: int) -> None:
        """There is nothing to do: the judge writes straight into a native entry's memory."""


class _CppStream:
    """Flushes cout, whose buffer fflush() does not reach after sync_with_stdio(false)."""

    def __init__(self, library: ctypes.CDLL, address: int) -> None:
        self._flush, self._rdbuf = library[_FLUSH], library[_RDBUF]
        self._rdbuf.restype = ctypes.c_void_p
        self._stream = ctypes.c_void_p(address)
        self._base = ctypes.c_void_p(address + ctypes.sizeof(ctypes.c_void_p))  # its basic_ios
        self._buffer, self._is_static = None, False
        self.flush()  # dladdr() is slow, so do it while loading

    def flush(self) -> None:
        # An entry may have given it a buffer on the stack or the heap, which is gone by now.
        if (buffer := self._rdbuf(self._base)) != self._buffer:
            found = _libc.dladdr(ctypes.c_void_p(buffer), (ctypes.c_void_p * 4)())
            self._buffer, self._is_static = buffer, bool(found)
        if self._is_static:
            self._flush(self._stream)


class NativeLoader:
    """Loads a shared library as a plugin, and flushes its output."""

    def __init__(self, path: str, function: str, linkage_advice: str) -> None:
        self._path, self._function, self._linkage_advice = path, function, linkage_advice
        self._streams: list[_CppStream] = []

    def flush(self) -> None:
        for stream in self._streams:
            stream.flush()
        _libc.fflush(None)

    def load(self) -> Plugin:
        try:
            library = ctypes.CDLL(self._path, use_errno=True)  # ctypes always adds RTLD_NOW
        except OSError as error:
            raise LoadError(str(error).replace(self._path, "the library")) from None
        if not hasattr(library, self._function):
            raise LoadError(self._missing_function_message())
        # Each is all zeros unless some file has included <iostream>.
        found = (ctypes.c_void_p.in_dll(library, n) for n in _OSTREAMS if hasattr(library, n))
        if hasattr(library, _FLUSH) and hasattr(library, _RDBUF):
            self._streams = [_CppStream(library, ctypes.addressof(s)) for s in found if s.value]
        function = library[self._function]
        function.argtypes, function.restype = [ctypes.c_long] * MAX_ARGUMENTS, ctypes.c_long
        return _NativePlugin(function)

    def describe(self, error: BaseException) -> str:
        return str(error) if isinstance(error, LoadError) else repr(error)

    def _missing_function_message(self) -> str:
        import re

        with open(self._path, "rb") as file:
            if re.search(rf"_Z\w*{len(self._function)}{self._function}".encode(), file.read()):
                return self._linkage_advice
        return f"the entry exports no function named {self._function}"


def buffer_output(by_line: bool) -> None:
    """Buffer by line at most, so that the log keeps what an entry printed before it died."""
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(line_buffering=True, errors="backslashreplace")
    stdout = ctypes.c_void_p.in_dll(_libc, "stdout")
    _libc.setvbuf(stdout, None, _LINE_BUFFERED if by_line else _UNBUFFERED, ctypes.c_size_t(0))


def flush_output() -> None:
    _libc.fflush(None)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except Exception:
        pass  # the entry has closed or replaced them
