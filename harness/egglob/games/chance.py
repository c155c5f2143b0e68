"""Seeded numbers that are the same on every machine and in every release."""

import itertools
import secrets
from collections.abc import Iterator
from hashlib import sha256

_HARD_TO_GUESS = 10**15


def numbers(key: str) -> Iterator[int]:
    """Endless 256-bit numbers. Take one modulo n for a fair choice among n."""
    for draw in itertools.count():
        yield int.from_bytes(sha256(f"{key}/{draw}".encode()).digest(), "big")


def random_seed() -> int:
    """A random seed that nobody can guess."""
    return 2**62 + secrets.randbits(62)


def is_guessable(seed: int) -> bool:
    return abs(seed) < _HARD_TO_GUESS
