"""Seeded numbers that are the same on every machine and in every release."""

import hashlib
import itertools
from collections.abc import Iterator


def numbers(key: str) -> Iterator[int]:
    """Endless 256-bit numbers. Take one modulo n for a fair choice among n."""
    for draw in itertools.count():
        yield int.from_bytes(hashlib.sha256(f"{key}/{draw}".encode()).digest(), "big")
