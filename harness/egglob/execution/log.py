"""Collect what a child prints, without letting it block the child or fill our memory."""

import contextlib
import ctypes
import fcntl
import io
import mmap
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from egglob.execution.processes import memory_file

LOG_BYTES = 8192  # the first half and the last half are kept
WHOLE_LOG_BYTES = 16 * 2**20
_PIPE_BYTES = 2**18  # Linux gives a user 64 MB of pipes, and each worker has one
_USUAL_PIPE_BYTES = 2**16


class Log:
    """A pipe: give `inlet` to the child. We keep it open too, so the pipe never reads as ended."""

    def __init__(self, most_bytes: int = LOG_BYTES) -> None:
        self._most_bytes = most_bytes
        self._outlet, self.inlet = os.pipe()
        os.set_blocking(self._outlet, False)
        self._capacity = _USUAL_PIPE_BYTES
        if sys.platform == "linux":
            with contextlib.suppress(OSError):  # a roomy pipe is only a kindness
                fcntl.fcntl(self._outlet, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            self._capacity = fcntl.fcntl(self._outlet, fcntl.F_GETPIPE_SZ)
        self._pipe = io.FileIO(self._outlet, closefd=False)  # gives None when empty, and no error
        self._buffer, self._lock = memoryview(bytearray(_PIPE_BYTES)), threading.Lock()
        self._kept, self._dropped = bytearray(), 0
        self._spilled, self._spilled_before = ctypes.c_int64(), 0
        self._poll = select.poll()
        self._poll.register(self._outlet, select.POLLIN)

    @contextlib.contextmanager
    def never_filling(self) -> Iterator[None]:
        """Have overflow.py empty the pipe whenever we fall behind, as a paused judge does."""
        size = ctypes.sizeof(self._spilled)
        with memory_file(size) as counter:
            self._spilled = ctypes.c_int64.from_buffer(mmap.mmap(counter, size))
            program = Path(__file__).with_name("overflow.py")
            overflow = subprocess.Popen(
                [sys.executable, "-I", "-S", program, str(self._capacity)],
                stdin=self._outlet,
                stdout=counter,
                process_group=0,  # Ctrl-Z is for the judge alone
            )
        try:
            yield
        finally:
            overflow.kill()
            overflow.wait()

    def drain(self, timeout_s: float) -> None:
        """Wait for output at most this long, and take in what there is."""
        if self._poll.poll(timeout_s * 1000):
            self._read()

    def drain_until(self, done: Callable[[], bool], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while not done():
            if time.monotonic() > deadline:
                return False
            self.drain(0.005)
        return True

    def wake(self) -> None:
        """End a wait in drain()."""
        os.set_blocking(self.inlet, False)
        with contextlib.suppress(BlockingIOError):
            os.write(self.inlet, b"\n")

    def take(self) -> str:
        """What was printed since the last take."""
        self._read()
        with self._lock:
            kept, dropped, self._kept, self._dropped = self._kept, self._dropped, bytearray(), 0
        spilled = self._spilled.value
        dropped, self._spilled_before = dropped + spilled - self._spilled_before, spilled
        if dropped:
            half = self._most_bytes // 2
            kept = kept[:half] + f"\n[{dropped:,} bytes left out]\n".encode() + kept[half:]
        return kept.decode(errors="replace")

    def close(self) -> None:
        os.close(self._outlet)
        os.close(self.inlet)

    def _read(self) -> None:
        with self._lock:
            if not (size := self._pipe.readinto(self._buffer)):
                return
            self._kept += self._buffer[:size]
            if (excess := len(self._kept) - self._most_bytes) > 0:
                self._dropped += excess
                del self._kept[self._most_bytes // 2 : self._most_bytes // 2 + excess]
