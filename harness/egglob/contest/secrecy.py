"""Which sequences a contest file makes secret, and whether their seeds keep them so."""

import re
from collections.abc import Collection

from egglob.errors import InputError
from egglob.games.chance import drawn_seed, is_guessable

_ROLLED = re.compile(r"(?m)^\W*# *egglob puzzles .*--seed[ =](-?\d{1,100})")


def seeds_in(puzzle_file: str) -> set[int]:
    """The seeds from which `egglob puzzles` rolled this text."""
    return set(map(int, _ROLLED.findall(puzzle_file)))


def starts_secret(declared: bool | None, closes: bool, seeds_of_files: Collection[int]) -> bool:
    """Whether a sequence is secret in a new run. lifecycle/secrecy.py has it from then on."""
    if declared is not None:
        return declared
    return closes or not all(map(is_guessable, seeds_of_files))


def require_safe_seeds(name: str, seeds: Collection[int], public: Collection[int]) -> None:
    """Refuse a secret sequence's seed if it is small, or is also one of the `public` ones."""
    for seed in sorted(seeds):
        if is_guessable(seed) or seed in public:
            flaw = "small enough to guess" if is_guessable(seed) else "a public sequence's too"
            raise InputError(
                f"the sequence {name!r} is secret, but its seed {seed} is {flaw}. Give this"
                f" sequence its own, such as `seed: {drawn_seed()}`, in its `generate` or its"
                " `sample`; or roll its file without --seed; or write `secret: false`"
            )
