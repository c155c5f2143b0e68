"""Read a contest file's `rulings`. Whom each means is settled with the run."""

from collections.abc import Sequence

from egglob.contest.schema import RulingSection
from egglob.errors import InputError
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Plan, Ruling


def read_rulings(
    sections: Sequence[RulingSection], plan: Plan, file: YamlFile
) -> tuple[Ruling, ...]:
    rulings, last = list[Ruling](), len(plan.puzzles)
    for index, section in enumerate(sections):
        with file.noting("rulings", index):
            rulings.append(_ruling(section, last, f"{file.path}:{file.line_of('rulings', index)}"))
    with file.noting("rulings"):
        voids = {ruling.puzzle for ruling in rulings}
        stages = {one.final for one in plan.sequences}
        if stages - {s.final for s in plan.sequences for p in s.puzzles if p.number not in voids}:
            where = " of a stage" if len(stages) > 1 else ""
            raise InputError(f"every puzzle{where} is void, so nothing is left to score")
    return tuple(rulings)


def _ruling(section: RulingSection, last_puzzle: int, place: str) -> Ruling:
    if sum(map(section.has, ("void", "disqualify", "adjust"))) != 1:
        raise InputError("a ruling needs just one of `void`, `disqualify` and `adjust`")
    if section.has("points") + section.has("percent") != section.has("adjust"):
        raise InputError("`adjust` and either `points` or `percent` go together")
    if section.void is not None:
        if not 1 <= section.void <= last_puzzle:
            raise InputError(f"there is no puzzle {section.void}; they go from 1 to {last_puzzle}")
        return Ruling("void", section.reason, puzzle=section.void, place=place)
    return Ruling(
        "adjust" if section.adjust else "disqualify",
        section.reason,
        entry=section.adjust or section.disqualify,
        points=section.points or 0,
        percent=section.percent or 0,
        removed=section.removed,
        place=place,
    )
