"""Work out how a plan differs from what its run has stored. Nothing here reads or writes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from egglob.competitor import Competitor, id_key
from egglob.lifecycle.rulings import ruling_changes
from egglob.model import Plan
from egglob.results.store.state import Changes, Edition, RunState, SequenceChange, StoredCompetitor


def diff(stored: RunState, plan: Plan) -> Changes:
    """The changes that the plan makes. Raises InputError for a ruling with no clear target."""
    if not stored.editions:  # only a roster is stored so far
        stored = replace(stored, rules=plan.rules, has_roster=False)
    sequences, dropped = _sequence_changes(stored.editions, plan)
    known, successions = stored.competitors, _match_successors(stored.competitors, plan)
    successors = {old.key: keys for leavers, keys in successions for old in leavers}
    kept, made, withdrawn = ruling_changes(stored, plan, successors)
    ruled_on = {standing.ruling.key for standing in (*kept, *made)}
    renamed, rekeyed = dict[str, StoredCompetitor](), {}
    for leavers, keys in successions:
        for old, new in zip((c for c in leavers if c.key not in ruled_on), keys, strict=False):
            renamed[new] = old
            # A label stays with a person's id, and with any ruling that is on record.
            if len(leavers) == len(keys) == 1 and not (old.id or old.is_ruled_on or new in known):
                rekeyed[new] = old.key
    # Under another person's id an entry is new, whatever its code.
    key_now = {old.key: new for new, old in renamed.items() if not old.id}
    before = {key_now.get(key, key): old for key, old in known.items() if old.digest}
    digests = {key: old.digest for key, old in before.items()}
    entered = {entry.key for entry in plan.entries}
    return Changes(
        stored,
        outdates_plays=stored.rules.for_play() != plan.rules.for_play(),
        sequences=sequences if dropped or not all(map(_is_unchanged, sequences)) else [],
        dropped=dropped,
        secrecy=[c.sequence for c in sequences if c.kept and c.kept.secret != c.sequence.secret],
        rekeyed=rekeyed,
        inherited={new: old.key for new, old in renamed.items() if new not in rekeyed},
        former=dict(_former_names(known, plan.competitors)),
        arrived=[entry.name for entry in plan.entries if digests.get(entry.key) != entry.digest],
        withdrawn=[old.name for key, old in before.items() if key not in entered],
        rulings_kept=kept,
        rulings_made=made,
        rulings_withdrawn=withdrawn,
    )


def _match_successors(
    stored: Mapping[str, StoredCompetitor], plan: Plan
) -> list[tuple[list[StoredCompetitor], list[str]]]:
    """Pair departing competitors with the new keys that have their path, or else their code."""
    present = plan.competitors
    leavers = [c for c in stored.values() if c.digest and not (c.key in present or c.has_upload)]
    newcomers = [e for e in plan.entries if not (e.key in stored and stored[e.key].digest)]
    paths = {c.path for c in leavers if c.path and not c.key.startswith(("id:", "name:"))}
    paths &= {entry.path for entry in newcomers}
    going, coming = defaultdict(list), defaultdict(list)
    for old in leavers:
        going[old.path if old.path in paths else old.digest or ""].append(old)
    for new in newcomers:
        coming[new.path if new.path in paths else new.digest].append(new.key)
    return [(going[mark], coming[mark]) for mark in going]


def _former_names(
    stored: Mapping[str, Competitor], present: Mapping[str, Competitor]
) -> Iterator[tuple[str, str]]:
    """The key and name of each who has left. A name that is now another's gets a suffix."""
    names = {competitor.name for competitor in present.values()}
    for number, (key, old) in enumerate(stored.items(), 1):
        if key not in present:
            is_taken = old.name in names or id_key(old.name) in present
            yield key, f"{old.name} (former, {number})" if is_taken else old.name


def _sequence_changes(
    editions: Sequence[Edition], plan: Plan
) -> tuple[list[SequenceChange], list[str]]:
    """What becomes of each of the plan's sequences, and the names of those that are dropped."""
    spare = defaultdict(list)
    for old in editions:
        spare[old.digests].append(old)
    alike = {s.name: spare[tuple(puzzle.digest for puzzle in s.puzzles)] for s in plan.sequences}
    tests: list[Callable[[Edition, str], bool]] = [
        lambda old, name: old.name == name,
        lambda old, _: old.in_contest and old.name not in alike,  # renamed
    ]
    kept: dict[str, Edition] = {}
    for fits in tests:
        for name in (name for name in alike if name not in kept):
            if found := next((old for old in alike[name] if fits(old, name)), None):
                kept[name] = found
                alike[name].remove(found)
    going = {old.name: old for unused in spare.values() for old in unused if old.in_contest}
    changes = [SequenceChange(s, kept.get(s.name), going.pop(s.name, None)) for s in plan.sequences]
    return changes, list(going)


def _is_unchanged(change: SequenceChange) -> bool:
    old, new = change.kept, change.sequence
    as_planned = (True, new.name, new.final, new.puzzles[0].number)
    if old is None or (old.in_contest, old.name, old.final, old.numbers[0]) != as_planned:
        return False
    labels = [(puzzle.name, puzzle.size, puzzle.best_known) for puzzle in new.puzzles]
    return labels == [*zip(old.names, old.sizes, old.best_known, strict=True)]
