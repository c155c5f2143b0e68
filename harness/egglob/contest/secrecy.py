"""Which sequences a contest file makes secret, and whether their seeds and files keep them so."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from egglob.errors import InputError
from egglob.games.chance import is_guessable, random_seed
from egglob.model import Puzzle, PuzzleSequence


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


def require_separate_puzzles(
    sequences: Iterable[PuzzleSequence], sources: Iterable[Sequence[Puzzle]]
) -> None:
    """Refuse a file or a `generate` that is in two of: public, secret, and a secret final.

    Two sources may share a puzzle by chance, so only a source that is shared whole is refused.
    """
    kinds, homes = defaultdict[str, set[str]](set), dict[int, tuple[str, str, Puzzle]]()
    for sequence in sequences:
        kind = ("a secret final" if sequence.final else "secret") if sequence.secret else "public"
        kinds[kind] |= sequence.grids
        homes |= {puzzle.number: (sequence.name, kind, puzzle) for puzzle in sequence.puzzles}
    for source in filter(None, sources):
        name, kind, first = homes[source[0].number]
        for other in sorted(kinds.keys() - {kind}):
            if first.origin and all(puzzle.grid in kinds[other] for puzzle in source):
                raise InputError(
                    f"the puzzles of {first.origin} are {kind}, in {name!r}, but another sequence"
                    f" has them as {other}; give each sequence its own"
                )
