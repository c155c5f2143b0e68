"""Roll more puzzles like a contest's own."""

from collections import defaultdict
from dataclasses import replace

from egglob.games.registry import load_game
from egglob.model import Plan, Puzzle, digest_of


def twins_of(plan: Plan, roll: int) -> Plan:
    """The plan, with another puzzle of the same size and settings in place of each.

    They follow from the puzzles and `roll` alone, so a baseline has the same ones as its contest.
    """
    game, kinds = load_game(plan.game), []
    alike: defaultdict[int, list[Puzzle]] = defaultdict(list)  # by the place in `kinds`
    for puzzle in plan.puzzles:
        if (settings := game.settings_like(puzzle)) not in kinds:
            kinds.append(settings)
        alike[kinds.index(settings)].append(puzzle)
    twins = {}
    for kind, puzzles in alike.items():
        sizes = game.sizes_for([game.size_like(puzzle) for puzzle in puzzles], kinds[kind])
        seed = int(digest_of([roll, [puzzle.digest for puzzle in puzzles]])[:15], 16)
        for puzzle, draft in zip(
            puzzles, game.generate(len(puzzles), sizes, seed, kinds[kind]), strict=True
        ):
            twin = game.puzzle(puzzle.number, draft, kinds[kind])
            twins[puzzle.number] = replace(twin, sample=puzzle.sample, origin=puzzle.origin)
    sequences = (
        replace(sequence, puzzles=tuple(twins[puzzle.number] for puzzle in sequence.puzzles))
        for sequence in plan.sequences
    )
    return replace(plan, sequences=tuple(sequences))
