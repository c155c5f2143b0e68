"""A program that keeps a worker's log from filling while the judge is not reading it.

Its standard input is the log's pipe. It drops the oldest bytes, and counts them in the file that is
its standard output. It ends when the pipe has no writer left.
"""

import fcntl
import os
import select
import sys
import termios
import time

_FAST_S, _SLOW_S = 0.0001, 0.0005


def main(capacity: int) -> None:
    pipe, spilled = select.poll(), 0
    pipe.register(0, select.POLLIN)
    while not pipe.poll()[0][1] & select.POLLHUP:
        held = int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder)
        # A pipe holds pages, so it can be full at half its capacity.
        if held > capacity // 4:
            try:  # noqa: SIM105 - contextlib would double the time that this takes to start
                spilled += len(os.read(0, held - capacity // 8))
            except BlockingIOError:
                pass  # the judge was quicker
            os.pwrite(1, spilled.to_bytes(8, sys.byteorder), 0)
        time.sleep(_FAST_S if held > capacity // 4 else _SLOW_S)


if __name__ == "__main__":
    main(int(sys.argv[1]))
