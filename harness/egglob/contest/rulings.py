"""A contest file's `rulings`, checked against its puzzles and its competitors."""

from collections.abc import Sequence

from egglob.contest.schema import RulingSection
from egglob.errors import InputError
from egglob.inputs.suggestions import competitor_called
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Plan, Ruling


def read_rulings(
    sections: Sequence[RulingSection], plan: Plan, file: YamlFile
) -> tuple[Ruling, ...]:
    rulings: list[Ruling] = []
    for index, section in enumerate(sections):
        with file.noting("rulings", index):
            if (ruling := _ruling(section, plan)) in rulings:
                raise InputError("this ruling is repeated; to apply it twice, give another reason")
            rulings.append(ruling)
    with file.noting("rulings"):
        if len({ruling.puzzle for ruling in rulings if ruling.puzzle}) == len(plan.puzzles):
            raise InputError("every puzzle is void, so nothing is left to score")
    return tuple(rulings)


def _ruling(section: RulingSection, plan: Plan) -> Ruling:
    if sum(map(section.has, ("void", "disqualify", "adjust"))) != 1:
        raise InputError("a ruling needs just one of `void`, `disqualify` and `adjust`")
    if section.has("points") != section.has("adjust"):
        raise InputError("`adjust` and `points` go together")
    if section.void is not None:
        last = len(plan.puzzles)
        if not 1 <= section.void <= last:
            raise InputError(f"there is no puzzle {section.void}; they go from 1 to {last}")
        return Ruling("void", section.reason, puzzle=section.void)
    written = section.adjust or section.disqualify or ""
    name = competitor_called(written, plan.competitors, f"there is no entry {written!r}")
    if section.points is None:
        return Ruling("disqualify", section.reason, entry=name)
    return Ruling("adjust", section.reason, entry=name, points=section.points)
