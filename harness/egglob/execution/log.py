"""Collect what a child prints, without letting it block the child or fill our memory."""

import contextlib
import ctypes
import fcntl
import io
import mmap
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from egglob.execution.resources import memory_file
from egglob.figures import count_of

LOG_BYTES = 8192  # the first half and the last half are kept
WHOLE_LOG_BYTES = 16 * 2**20
_PIPE_BYTES = 2**18  # Linux gives a user 64 MB of pipes, and each worker has one


class _Overflow:
    """The process that runs overflow.py. All logs share it, and it ends with its last user."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @contextlib.contextmanager
    def running(self) -> Iterator[socket.socket]:
        """Keep the process running. Around many workers, this saves starting it for each."""
        with self._lock:
            if not self._users:
                self._start()
            self._users += 1
        try:
            yield self._channel
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._channel.close()
                    self._process.kill()
                    self._process.wait()

    def _start(self) -> None:
        self._channel, childs_end = socket.socketpair()
        with childs_end:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", Path(__file__).with_name("overflow.py")],
                stdin=childs_end.fileno(),
                stdout=subprocess.DEVNULL,
                process_group=0,  # Ctrl-Z is for the judge alone
            )


overflow = _Overflow()


class Log:
    """The pipe that a worker prints to, and the start and end of what has come through it.

    Give `inlet` to the child. We keep it open too, so the pipe never reads as ended.
    """

    def __init__(self, most_bytes: int = LOG_BYTES) -> None:
        self._most_bytes = most_bytes
        self._outlet, self.inlet = os.pipe()
        os.set_blocking(self._outlet, False)
        with contextlib.suppress(OSError):  # a smaller pipe works too
            fcntl.fcntl(self._outlet, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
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
        with overflow.running() as channel:
            with memory_file(size) as counter, contextlib.suppress(ConnectionError):
                self._spilled = ctypes.c_int64.from_buffer(mmap.mmap(counter, size))
                socket.send_fds(channel, [b"+"], [self._outlet, counter])
            yield

    def drain(self, timeout_s: float) -> None:
        """Wait at most this long for output, and read what there is."""
        if self._poll.poll(timeout_s * 1000):
            self._read()

    def wake(self) -> None:
        """End a wait in drain()."""
        os.set_blocking(self.inlet, False)
        with contextlib.suppress(BlockingIOError):
            os.write(self.inlet, b"\n")

    def take(self) -> str:
        """Return and forget what was printed since the last call."""
        self._read()
        if not self._kept and self._spilled.value == self._spilled_before:
            return ""
        with self._lock:
            kept, dropped, self._kept, self._dropped = self._kept, self._dropped, bytearray(), 0
        spilled = self._spilled.value
        dropped, self._spilled_before = dropped + spilled - self._spilled_before, spilled
        if dropped:
            half, note = self._most_bytes // 2, f"\n[{count_of(dropped, 'bytes')} left out]\n"
            kept = kept[:half] + note.encode() + kept[half:]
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
