"""A program that keeps workers' log pipes from filling while the judge is paused or busy.

Without it, an entry that prints would block on a full pipe and be charged for the wait.

Its standard input is a socket, and it ends when that closes. Each message has two descriptors: a
log's pipe, and a file in which to count the bytes that are dropped from it.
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


def _drop_oldest(pipe: int, counter: int) -> bool:
    """Drop the oldest bytes if the pipe is filling, and return whether it was."""
    capacity = fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)
    held = int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)
    if held <= capacity // 4:  # a pipe holds pages, so it can be full at half
        return False
    with contextlib.suppress(BlockingIOError):  # the judge was quicker
        dropped = len(os.read(pipe, held - capacity // 8))
        dropped += int.from_bytes(os.pread(counter, 8, 0), sys.byteorder)
        os.pwrite(counter, dropped.to_bytes(8, sys.byteorder), 0)
    return True


def main() -> None:
    judge, poller = socket.socket(fileno=0), select.poll()
    poller.register(judge, select.POLLIN)
    counters: dict[int, int] = {}  # by pipe
    while True:
        is_filling = False
        for descriptor, event in poller.poll():
            if descriptor == judge.fileno():
                message, sent, *_ = socket.recv_fds(judge, 1, 2)
                if not message:
                    return
                counters[sent[0]] = sent[1]
                poller.register(sent[0], select.POLLIN)
            elif event & select.POLLHUP:  # the pipe has no writer left
                poller.unregister(descriptor)
                os.close(counters.pop(descriptor))
                os.close(descriptor)
            else:
                is_filling |= _drop_oldest(descriptor, counters[descriptor])
        time.sleep(_FAST_S if is_filling else _SLOW_S)


if __name__ == "__main__":
    main()
