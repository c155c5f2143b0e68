"""A program that keeps workers' logs from filling while the judge is not reading them.

Its standard input is a socket. Over it come, for each log, the pipe's capacity, the pipe, and a
file in which to count the bytes dropped, which are the oldest. It ends when the socket does.
"""

import contextlib
import fcntl
import os
import select
import socket
import sys
import termios
import time

_FAST_S, _SLOW_S = 0.0001, 0.0005


class _Pipe:
    def __init__(self, capacity: int, outlet: int, counter: int) -> None:
        self._capacity, self._outlet, self._counter, self._spilled = capacity, outlet, counter, 0

    def spill(self) -> bool:
        """Drop the oldest bytes if the pipe is filling, and return whether it was."""
        held = int.from_bytes(fcntl.ioctl(self._outlet, termios.FIONREAD, bytes(4)), sys.byteorder)
        if held <= self._capacity // 4:  # a pipe holds pages, so it can be full at half
            return False
        with contextlib.suppress(BlockingIOError):  # the judge was quicker
            self._spilled += len(os.read(self._outlet, held - self._capacity // 8))
        os.pwrite(self._counter, self._spilled.to_bytes(8, sys.byteorder), 0)
        return True

    def close(self) -> None:
        os.close(self._outlet)
        os.close(self._counter)


def main() -> None:
    judge, waiting = socket.socket(fileno=0), select.poll()
    waiting.register(judge, select.POLLIN)
    pipes: dict[int, _Pipe] = {}
    while True:
        pressed = False
        for descriptor, event in waiting.poll():
            if descriptor == judge.fileno():
                capacity, sent, *_ = socket.recv_fds(judge, 8, 2)
                if not capacity:
                    return
                pipes[sent[0]] = _Pipe(int.from_bytes(capacity), *sent)
                waiting.register(sent[0], select.POLLIN)
            elif event & select.POLLHUP:  # it has no writer left
                waiting.unregister(descriptor)
                pipes.pop(descriptor).close()
            else:
                pressed |= pipes[descriptor].spill()
        time.sleep(_FAST_S if pressed else _SLOW_S)


if __name__ == "__main__":
    main()
