"""Which sequences a contest file makes secret, and whether their seeds and files keep them so."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from egglob.errors import InputError
from egglob.games.chance import is_guessable, random_seed
from egglob.model import PuzzleSequence


def starts_secret(declared: bool | None, closes: bool, seeds_of_files: Collection[int]) -> bool:
    """Whether a sequence is secret in a new run. After that, lifecycle/transition.py decides."""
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
                f" sequence its own, such as `seed: {random_seed()}`, in its `generate` or its"
                " `sample`; or roll its file without --seed; or write `secret: false`"
            )


def require_separate_puzzles(sequences: Iterable[PuzzleSequence]) -> None:
    """Refuse a file or a `generate` that is in two of: public, secret, and a secret final.

    Two sources may share a puzzle by chance, so only a source that is shared whole is refused.
    """
    kinds, batches = defaultdict[str, set[str]](set), defaultdict(set)
    for sequence in sequences:
        kind = ("a secret final" if sequence.final else "secret") if sequence.secret else "public"
        kinds[kind] |= sequence.grids
        for puzzle in sequence.puzzles:
            batches[sequence.name, kind, puzzle.origin].add(puzzle.grid)
    for (name, kind, origin), grids in batches.items():
        for other in sorted(kinds.keys() - {kind}):
            if origin and grids <= kinds[other]:
                raise InputError(
                    f"the puzzles of {origin} are {kind}, in {name!r}, but another sequence has"
                    f" them as {other}; give each sequence its own"
                )
