"""Seeded numbers that are the same on every machine and in every release."""

import itertools
import secrets
from collections.abc import Iterator, Sequence
from hashlib import sha256

_HARD_TO_GUESS = 10**15
_LIMBS = 8  # of 32 bits, in one number


def numbers(key: str) -> Iterator[int]:
    """Endless 256-bit numbers. Take one modulo n for a fair choice among n."""
    for draw in itertools.count():
        yield int.from_bytes(sha256(f"{key}/{draw}".encode()).digest(), "big")


def choices(keys: Sequence[str], among: Sequence[int]) -> list[list[int]]:
    """For each key, its first `numbers`, each modulo one of `among`. These must be under 2**28."""
    import numpy as np

    draws = [f"/{draw}".encode() for draw in range(len(among))]
    hashes = [sha256(key + draw).digest() for key in map(str.encode, keys) for draw in draws]
    limbs = np.frombuffer(b"".join(hashes), ">u4").reshape(len(keys), len(among), _LIMBS)
    weights = [[pow(2**32, place, n) for place in reversed(range(_LIMBS))] for n in among]
    chosen: list[list[int]] = (np.einsum("kdl,dl->kd", limbs, weights) % among).tolist()
    return chosen


def drawn_seed() -> int:
    """A seed that nobody can guess."""
    return 2**62 + secrets.randbits(62)


def is_guessable(seed: int) -> bool:
    return abs(seed) < _HARD_TO_GUESS
