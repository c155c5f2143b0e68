"""A contest file's `rulings`, checked against its puzzles and its competitors."""

from collections.abc import Mapping, Sequence

from egglob.contest.schema import RulingSection
from egglob.errors import InputError
from egglob.inputs.suggestions import competitor_called
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Plan, Ruling


def read_rulings(
    sections: Sequence[RulingSection], plan: Plan, former: Mapping[str, str], file: YamlFile
) -> tuple[Ruling, ...]:
    """`former` are those whom the run has known, since a ruling outlasts its entry."""
    rulings: list[Ruling] = []
    for index, section in enumerate(sections):
        with file.noting("rulings", index):
            if (ruling := _ruling(section, plan, former)) in rulings:
                raise InputError("this ruling is repeated; to apply it twice, give another reason")
            rulings.append(ruling)
    with file.noting("rulings"):
        if len({ruling.puzzle for ruling in rulings if ruling.puzzle}) == len(plan.puzzles):
            raise InputError("every puzzle is void, so nothing is left to score")
    return tuple(rulings)


def _ruling(section: RulingSection, plan: Plan, former: Mapping[str, str]) -> Ruling:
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
    here = plan.competitors
    gone = {n: i for n, i in former.items() if not i or i not in here.values()}  # not just renamed
    name = competitor_called(written, gone | here, f"there is no entry {written!r}")
    if section.points is None:
        return Ruling("disqualify", section.reason, entry=name)
    return Ruling("adjust", section.reason, entry=name, points=section.points)
