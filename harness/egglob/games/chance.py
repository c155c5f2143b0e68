"""Seeded numbers that are the same on every machine and in every release."""

import itertools
import re
import secrets
from collections.abc import Iterator
from hashlib import sha256

_HARD_TO_GUESS = 10**15
_SEED_COMMENT = re.compile(r"(?m)^\W*# *egglob puzzles .*--seed[ =](-?\d{1,100})")


def numbers(key: str) -> Iterator[int]:
    """Endless 256-bit numbers. Take one modulo n for a fair choice among n."""
    for draw in itertools.count():
        yield int.from_bytes(sha256(f"{key}/{draw}".encode()).digest(), "big")


def random_seed() -> int:
    """A random seed that nobody can guess."""
    return 2**62 + secrets.randbits(62)


def seeds_in(puzzle_file: str) -> set[int]:
    """The seeds from which `egglob puzzles` generated this text."""
    return set(map(int, _SEED_COMMENT.findall(puzzle_file)))


def is_guessable(seed: int) -> bool:
    return abs(seed) < _HARD_TO_GUESS
