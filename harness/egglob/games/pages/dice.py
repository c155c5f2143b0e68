"""The dice of address.js, for a command that must deal what a page would."""

from collections.abc import Iterator


def page_dice(seed: int) -> Iterator[int]:
    state = seed
    while True:
        for _ in range(2):
            state = ((state ^ state >> 31) * 6364136223846793005 + 1) % 2**64
        yield state >> 32
