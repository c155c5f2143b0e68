"""Resolve the target of each ruling in a contest file. A ruling never moves to another."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

import yaml

from egglob.competitor import Competitor, id_key
from egglob.errors import InputError
from egglob.figures import moment
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.yaml_file import Mistakes
from egglob.model import Plan
from egglob.output.escaping import listed
from egglob.results.store.state import RunState, StoredRuling
from egglob.ruling import Ruling

_MAX_SUGGESTIONS = 5
_ONE_LINE: dict[str, Any] = {"default_flow_style": True, "allow_unicode": True, "width": math.inf}


def ruling_changes(
    stored: RunState, plan: Plan, successors: Mapping[str, list[str]]
) -> tuple[list[StoredRuling], list[StoredRuling], list[StoredRuling]]:
    """The rulings that are kept, made and withdrawn. `successors` serve only in messages."""
    grids: dict[int | None, str] = {puzzle.number: puzzle.grid for puzzle in plan.puzzles}
    resolver, mistakes = _RulingResolver(stored, plan, successors), Mistakes()
    wanted: dict[Ruling, StoredRuling] = {}
    for index, ruling in enumerate(plan.rulings):
        try:
            if not (resolved := resolver.resolve(ruling)):
                continue
            if resolved.until and not any(old.ruling == resolved for old in stored.rulings):
                _require_after_close(resolved.until, plan)
            if resolved in wanted:
                raise InputError("this ruling is repeated; to apply it twice, give another reason")
            wanted[resolved] = StoredRuling(resolved, ruling.entry or "", grids.get(ruling.puzzle))
        except InputError as error:
            mistakes.add(f"{ruling.place}: {error}", index)
    mistakes.raise_any()
    kept, withdrawn = [], []
    for old in stored.rulings:
        if old.grid and old.grid != grids.get(old.ruling.puzzle):
            _require_same_puzzle(old.ruling, old.grid, plan)
            withdrawn.append(old)
        elif old.ruling in wanted:
            kept.append(replace(wanted.pop(old.ruling), id=old.id))
        else:
            withdrawn.append(old)
    return kept, [*wanted.values()], withdrawn


class _RulingResolver:
    def __init__(self, stored: RunState, plan: Plan, successors: Mapping[str, list[str]]) -> None:
        self._present, self._successors = plan.competitors, successors
        self._gone = {key: c for key, c in stored.competitors.items() if key not in self._present}
        known = {**self._gone, **self._present}
        self._senders = {upload: known[key] for upload, key in stored.senders.items()}
        #: Whom each name in the file meant when the file was last applied.
        self._meant = {r.written: known[r.ruling.key] for r in stored.rulings if r.ruling.key}

    def resolve(self, ruling: Ruling) -> Ruling | None:
        """The ruling with its competitor's key and name, or None if the run never had them."""
        if sender := self._senders.get(ruling.upload or ""):
            return replace(ruling, entry=sender.name, key=sender.key, removed=False)
        if ruling.upload and ruling.removed:
            return None
        if ruling.upload is not None:
            cure = "`egglob submissions` lists its own. If it was lost, take the ruling out"
            raise InputError(f"the run has no submission with the id {ruling.upload!r}; {cure}")
        if (written := ruling.entry) is None:
            return ruling
        fitting, gone = _matching(written, self._present), _matching(written, self._gone)
        meant = self._meant.get(written)
        if not meant and len(gone) == 1 and (ruling.removed or not fitting):
            [meant] = gone
        if ruling.removed:
            if back := [c for c in ([meant] if meant else fitting) if c.key in self._present]:
                cure = "take out `removed`; or if that is someone else, give their item a `name`"
                raise InputError(f"{back[0]} is in the contest, so {cure}")
        elif len(fitting) == 1 and meant in (None, fitting[0]):
            [meant] = fitting
        else:
            raise InputError(self._describe_ambiguity(ruling, written, meant, fitting))
        is_idle = ruling.removed and ruling.kind == "adjust"
        return replace(ruling, entry=meant.name, key=meant.key, removed=is_idle) if meant else None

    def _describe_ambiguity(
        self, ruling: Ruling, written: str, meant: Competitor | None, fitting: list[Competitor]
    ) -> str:
        """Say why a ruling's name does not identify one competitor, and how to rewrite it."""
        if not (meant or fitting):
            known = (name for c in self._present.values() for name in (c.name, c.id) if name)
            return f"there is no entry {written!r}; {did_you_mean(written, known)}"
        names = listed(map(str, fitting)) or "nobody"
        if not meant:
            return f"{written!r} fits {names}.{self._suggestions(ruling, fitting)}"
        others = [competitor for competitor in fitting if competitor != meant]
        problem = f"this ruling is on {meant}, but {written!r} now fits {names}."
        if meant.key in self._present:
            return problem + self._suggestions(ruling, [meant, *others])
        others = others or [self._present[key] for key in self._successors.get(meant.key, [])]
        if_back = self._suggestions(ruling, others) or " If they have a new name, write that."
        return f"{problem}{if_back} If they left, write `{_as_yaml(ruling, written, removed=True)}`"

    def _suggestions(self, ruling: Ruling, competitors: list[Competitor]) -> str:
        return "".join(
            f" For {competitor}, write `{_as_yaml(ruling, self._unambiguous_name(competitor))}`."
            for competitor in competitors[:_MAX_SUGGESTIONS]
        )

    def _unambiguous_name(self, competitor: Competitor) -> str:
        """A name that fits only this competitor, and that no ruling has used for another."""
        for name in filter(None, _names_of(competitor)):
            is_free = self._meant.get(name, competitor) == competitor
            if is_free and _matching(name, self._present) == [competitor]:
                return name
        return competitor.key


def _matching(written: str, competitors: Mapping[str, Competitor]) -> list[Competitor]:
    if written in competitors:
        return [competitors[written]]
    as_id = id_key(written)
    return [c for c in competitors.values() if c.key == as_id or written in _names_of(c)]


def _names_of(competitor: Competitor) -> tuple[str, ...]:
    """The names by which a ruling may refer to a competitor, the most stable first."""
    return competitor.id or competitor.key.partition(":")[2], competitor.path, competitor.name


def _as_yaml(ruling: Ruling, name: str, **more: bool) -> str:
    """The ruling as an item of `rulings`."""
    return str(yaml.safe_dump(ruling.as_item(name) | more, sort_keys=False, **_ONE_LINE)).strip()


def _require_after_close(until: datetime, plan: Plan) -> None:
    if not (closes := plan.schedule.closes):
        raise InputError("there is no deadline to extend; set `closes`")
    if until <= closes:
        raise InputError(f"`until` must come after `closes`, which is {moment(closes)}")


def _require_same_puzzle(void: Ruling, grid: str, plan: Plan) -> None:
    """Refuse a void whose number an amendment has given to another puzzle."""
    voids = {ruling.puzzle for ruling in plan.rulings}
    moved = [puzzle.number for puzzle in plan.puzzles if puzzle.grid == grid]
    if void.puzzle in voids and moved and voids.isdisjoint(moved):
        raise InputError(
            f"the puzzle that was void as number {void.puzzle} is now number {moved[0]};"
            " change that ruling to match"
        )
    if void in plan.rulings and not moved:
        raise InputError(
            f"the void puzzle {void.puzzle} has been replaced; take that ruling out, or give it a"
            " new reason to make the new puzzle void"
        )
