"""A contest file's `rulings`, checked against its puzzles and its competitors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from egglob.contest.schema import RulingSection
from egglob.errors import InputError
from egglob.inputs.suggestions import competitor_called
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Plan, Ruling
from egglob.results.store.rulings import REPEATED


def read_rulings(
    sections: Sequence[RulingSection], plan: Plan, former: Mapping[str, str], file: YamlFile
) -> tuple[Ruling, ...]:
    """Check the rulings. `former` has the names that the run has known, with their ids."""
    rulings: list[Ruling] = []
    for index, section in enumerate(sections):
        with file.noting("rulings", index):
            if (ruling := _ruling(section, plan, former)) in rulings:
                raise InputError(REPEATED)
            rulings.append(replace(ruling, place=f"{file.path}:{file.line_of('rulings', index)}"))
    with file.noting("rulings"):
        voids = {ruling.puzzle for ruling in rulings}
        stages = {one.final for one in plan.sequences}
        if stages - {s.final for s in plan.sequences for p in s.puzzles if p.number not in voids}:
            where = " of a stage" if len(stages) > 1 else ""
            raise InputError(f"every puzzle{where} is void, so nothing is left to score")
    return tuple(rulings)


def _ruling(section: RulingSection, plan: Plan, former: Mapping[str, str]) -> Ruling:
    if sum(map(section.has, ("void", "disqualify", "adjust"))) != 1:
        raise InputError("a ruling needs just one of `void`, `disqualify` and `adjust`")
    if section.has("points") + section.has("percent") != section.has("adjust"):
        raise InputError("`adjust` and either `points` or `percent` go together")
    if section.void is not None:
        last = len(plan.puzzles)
        if not 1 <= section.void <= last:
            raise InputError(f"there is no puzzle {section.void}; they go from 1 to {last}")
        return Ruling("void", section.reason, puzzle=section.void)
    written = section.adjust or section.disqualify or ""
    paths = {entry.path: "" for entry in plan.entries if entry.path == written}
    # Whom it means is settled with the run, which knows who has been renamed.
    if written.casefold() not in map(str.casefold, former.values()):
        competitor_called(
            written, {**former, **paths, **plan.competitors}, f"there is no entry {written!r}"
        )
    return Ruling(
        "adjust" if section.adjust else "disqualify",
        section.reason,
        entry=written,
        points=section.points or 0,
        percent=section.percent or 0,
        removed=section.removed,
    )
