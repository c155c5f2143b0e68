"""Who is on the leaderboard of a run or a season, and what has been ruled about them."""

import itertools
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from egglob.errors import InputError
from egglob.results.store.entries import labels_after
from egglob.results.store.reader import StoredEntry, StoredRun
from egglob.results.store.state import StoredCompetitor
from egglob.ruling import Ruling


class Competitors:
    """The competitors, for the organiser or for the public.

    The public gets no id, nobody who sent nothing, and no reason for a ruling on a person. If they
    are `anonymous` it gets no name either, and only `key` has any.
    """

    def __init__(self, runs: Sequence[StoredRun], anonymous: bool, public: bool) -> None:
        self._runs, self._anonymous, self.is_public = runs, anonymous, public or anonymous
        each = [run.events.competitors() for run in runs]
        self._season_names = _season_names(each)
        self._by_run = [
            [replace(one, name=names[one.name]) for one in its]
            for its, names in zip(each, self._season_names, strict=True)
        ]
        self._all = [one for its in self._by_run for one in its]
        self._visible = {one.name for one in self._all if one.took_part or not self.is_public}
        self.hides_names = anonymous or (public and any(one.id for one in self._all))
        self._entries = {
            names[its.entry]: its
            for run, names in zip(runs, self._season_names, strict=True)
            for its in run.entries()
        }

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each anonymous label, by name. A season numbers on from its first run's."""
        labels = {one.name: one.label for one in self._by_run[0]}
        later = (one for its in self._by_run for one in sorted(its, key=lambda one: one.label))
        names = dict.fromkeys(one.name for one in later if one.name not in labels)
        return labels | dict(zip(names, labels_after([*labels.values()], len(names)), strict=True))

    def shown_in(self, run: int) -> dict[str, str]:
        """What to show for each of that run's own names."""
        return {own: self.shown_names[name] for own, name in self._season_names[run].items()}

    @cached_property
    def shown_names(self) -> dict[str, str]:
        if self._anonymous:
            return self.labels
        if not self.hides_names:
            return {name: name for name in self.labels}
        # The name of one who has left may be that of a file, with an id in it.
        names = {
            one.name: one.name if one.public_name is None else one.public_name
            for one in self._all
            if one.listed and one.took_part
        }
        by_label = sorted(self.labels.items(), key=lambda item: item[1].zfill(20))
        return _told_apart({name: names.get(name) or label for name, label in by_label})

    def ruling_shown(self, ruling: Ruling) -> Ruling | None:
        """A ruling as it may be shown, or None if it may not be at all."""
        if ruling.kind == "extend" and self.is_public:  # a name would tell who was ill
            return replace(ruling, entry=None, reason="", key=None)
        if ruling.entry and ruling.entry not in self._visible:
            return None
        entry = ruling.entry and self.shown_names[ruling.entry]
        reason = self.reason_shown(ruling.reason, is_personal=ruling.kind != "void")
        upload = None if self.is_public else ruling.upload
        return replace(ruling, entry=entry, reason=reason, key=None, upload=upload)

    @property
    def id_column(self) -> list[str]:
        """The leaderboard's column of ids, if there is a roster."""
        return ["id"] if any(one.id and one.listed for one in self._all) else []

    @cached_property
    def entries(self) -> list[StoredEntry]:
        entries = [its._replace(entry=self.shown_names[n]) for n, its in self._entries.items()]
        return [its._replace(author="", params="{}") if self._anonymous else its for its in entries]

    @cached_property
    def rulings(self) -> list[Ruling]:
        """The rulings that stand, and that count for a competitor."""
        return [ruling for _, ruling in self._rulings]

    @cached_property
    def percents(self) -> dict[tuple[int, str], float]:
        """What the rulings add, by run and competitor."""
        percents = defaultdict[tuple[int, str], float](float)
        for run, ruling in self._rulings:
            if ruling.percent and ruling.entry:
                percents[run, ruling.entry] += ruling.percent
        return dict(percents)

    @cached_property
    def _rulings(self) -> list[tuple[int, Ruling]]:
        return [
            (at, shown)
            for at, (run, names) in enumerate(zip(self._runs, self._season_names, strict=True))
            for name, ruling in run.events.rulings_on_people()
            if (shown := self.ruling_shown(replace(ruling, entry=names[name])))
        ]

    @cached_property
    def listed(self) -> pd.DataFrame:
        """Each one's `language`, `id`, `absence`, `disqualified`, `adjustment` and `reason`."""
        listed, rulings = defaultdict(list), defaultdict(list)
        for one in self._all:
            if one.listed and one.name in self._visible:
                listed[self.shown_names[one.name]].append(one)
        for ruling in self.rulings:
            rulings[ruling.entry].append(ruling)
        languages = {its.entry: its.language for its in self.entries}
        rows = [
            (
                name,
                languages.get(name, ""),
                "" if self.is_public else max(one.id for one in in_each_run),
                "" if any(one.digest for one in in_each_run) else in_each_run[-1].absence,
                any(its.kind == "disqualify" for its in rulings[name]),
                sum((its.points for its in rulings[name]), 0.0),
                "; ".join(its.reason for its in rulings[name] if its.reason),
            )
            for name, in_each_run in listed.items()
        ]
        columns = ["entry", "language", "id", "absence", "disqualified", "adjustment", "reason"]
        kinds = {"entry": str, "absence": str, "disqualified": bool, "adjustment": float}
        return pd.DataFrame(rows, columns=columns).astype(kinds)  # the public's may have no row

    def absence_of(self, name: str) -> str:
        """The status of one who has no entry."""
        return next(one.absence for one in self._all if one.name == name)

    def key(self) -> pd.DataFrame:
        """Who is behind each label, for the organiser alone."""
        ids = {one.name: one.id for one in self._all}
        hashes = {name: its.source_sha256 for name, its in self._entries.items()}
        rows = [(label, n, ids[n], hashes.get(n, "")) for n, label in self.labels.items()]
        rows.sort(key=lambda row: row[0].zfill(20))
        table = pd.DataFrame(rows, columns=["label", "entry", "id", "source_sha256"])
        return table[["label", "entry", *self.id_column, "source_sha256"]]

    def entry_called(self, written: str) -> str:
        """The name shown for the entry of one run that has this name, id or shown name."""
        shown = {its.entry for its in self.entries}
        if written not in shown:
            written = self.shown_names[name := self._runs[0].entry_called(written)]
            if written not in shown:
                raise InputError(f"{name} has no entry in the contest")
        return written

    def reason_shown(self, reason: str, is_personal: bool = False) -> str:
        """A reason, or "" if it is private. Any may name someone, so none is shown if anonymous."""
        return "" if self._anonymous or (is_personal and self.is_public) else reason


def _told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """Add a letter to each name that several have, as in Li (A) and Li (B)."""
    counts, apart = Counter(names.values()), dict(names)
    for key, name in names.items():
        if counts[name] > 1:
            lettered = (f"{name} ({letters})" for letters in _letters())
            apart[key] = next(its for its in lettered if its not in counts)
            counts[apart[key]] = 1
    return apart


def _letters() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))


def _season_names(each: Sequence[Sequence[StoredCompetitor]]) -> list[dict[str, str]]:
    """Map each run's names to the season's. A person goes by their id, under their latest name."""
    people = [[one for one in run if one.listed and one.id and len(each) > 1] for run in each]
    latest = {one.key: one for run in people for one in run}
    namesakes = Counter(one.name for one in latest.values())
    called = {key: p.name if namesakes[p.name] == 1 else str(p) for key, p in latest.items()}
    return [
        {one.name: one.name for one in run} | {one.name: called[one.key] for one in known}
        for run, known in zip(each, people, strict=True)
    ]
