"""Who is on the leaderboard of a run or a season, and what has been ruled about them."""

import itertools
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from egglob.errors import InputError
from egglob.results.store.entries import next_labels
from egglob.results.store.reader import StoredEntry, StoredRun
from egglob.results.store.state import StoredCompetitor
from egglob.ruling import Ruling


class Competitors:
    """The competitors of a run or a season, as the organiser or the public may see them.

    The public sees no id, nobody who sent nothing, and no reason for a ruling on a person. If
    `anonymous`, it sees no name either, and only `key` has any.
    """

    def __init__(self, runs: Sequence[StoredRun], anonymous: bool, public: bool) -> None:
        self._runs, self._anonymous, self.is_public = runs, anonymous, public or anonymous
        per_run = [run.events.competitors() for run in runs]
        self._season_names = _season_names(per_run)
        self._by_run = [
            [replace(person, name=names[person.name]) for person in people]
            for people, names in zip(per_run, self._season_names, strict=True)
        ]
        self._all = [person for people in self._by_run for person in people]
        self._visible = {p.name for p in self._all if p.took_part or not self.is_public}
        self.hides_names = anonymous or (public and any(person.id for person in self._all))
        self._entries = {
            names[entry.entry]: entry
            for run, names in zip(runs, self._season_names, strict=True)
            for entry in run.entries()
        }

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each competitor's anonymous label, by name. A season continues its first run's."""
        labels = {person.name: person.label for person in self._by_run[0]}
        later = (p for people in self._by_run for p in sorted(people, key=lambda p: p.label))
        names = dict.fromkeys(person.name for person in later if person.name not in labels)
        return labels | dict(zip(names, next_labels([*labels.values()], len(names)), strict=True))

    def shown_names_in(self, run: int) -> dict[str, str]:
        """Map the names stored in one run of the season to the names to show."""
        return {own: self.shown_names[name] for own, name in self._season_names[run].items()}

    @cached_property
    def shown_names(self) -> dict[str, str]:
        if self._anonymous:
            return self.labels
        if not self.hides_names:
            return {name: name for name in self.labels}
        # The name of one who has left may be that of a file, with an id in it.
        names = {
            person.name: person.name if person.public_name is None else person.public_name
            for person in self._all
            if person.listed and person.took_part
        }
        by_label = sorted(self.labels.items(), key=lambda item: item[1].zfill(20))
        return _disambiguate({name: names.get(name) or label for name, label in by_label})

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
        return ["id"] if any(person.id and person.listed for person in self._all) else []

    @cached_property
    def entries(self) -> list[StoredEntry]:
        entries = [entry._replace(entry=self.shown_names[n]) for n, entry in self._entries.items()]
        if self._anonymous:
            return [entry._replace(author="", params="{}") for entry in entries]
        return entries

    @cached_property
    def rulings(self) -> list[Ruling]:
        """The rulings that stand, and that count for a competitor."""
        return [ruling for _, ruling in self._rulings]

    @cached_property
    def percents(self) -> dict[tuple[int, str], float]:
        """The percentage adjustments, by run and competitor."""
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
        """A row for each competitor on the leaderboard, with the rulings on them summed up."""
        listed, rulings = defaultdict(list), defaultdict(list)
        for person in self._all:
            if person.listed and person.name in self._visible:
                listed[self.shown_names[person.name]].append(person)
        for ruling in self.rulings:
            rulings[ruling.entry].append(ruling)
        languages = {entry.entry: entry.language for entry in self.entries}
        rows = [
            (
                name,
                languages.get(name, ""),
                "" if self.is_public else max(person.id for person in in_each_run),
                "" if any(person.digest for person in in_each_run) else in_each_run[-1].absence,
                any(ruling.kind == "disqualify" for ruling in rulings[name]),
                sum((ruling.points for ruling in rulings[name]), 0.0),
                "; ".join(ruling.reason for ruling in rulings[name] if ruling.reason),
            )
            for name, in_each_run in listed.items()
        ]
        columns = ["entry", "language", "id", "absence", "disqualified", "adjustment", "reason"]
        kinds = {"entry": str, "absence": str, "disqualified": bool, "adjustment": float}
        return pd.DataFrame(rows, columns=columns).astype(kinds)  # the public's may have no row

    def absence_of(self, name: str) -> str:
        """The status of a competitor who has no entry."""
        return next(person.absence for person in self._all if person.name == name)

    def key(self) -> pd.DataFrame:
        """Who is behind each label, for the organiser alone."""
        ids = {person.name: person.id for person in self._all}
        hashes = {name: entry.source_sha256 for name, entry in self._entries.items()}
        rows = [(label, n, ids[n], hashes.get(n, "")) for n, label in self.labels.items()]
        rows.sort(key=lambda row: row[0].zfill(20))
        table = pd.DataFrame(rows, columns=["label", "entry", "id", "source_sha256"])
        return table[["label", "entry", *self.id_column, "source_sha256"]]

    def find_entry(self, written: str) -> str:
        """The name to show for the entry with this name, id or shown name, in a single run."""
        shown = {entry.entry for entry in self.entries}
        if written not in shown:
            written = self.shown_names[name := self._runs[0].find_entry(written)]
            if written not in shown:
                raise InputError(f"{name} has no entry in the contest")
        return written

    def reason_shown(self, reason: str, is_personal: bool = False) -> str:
        """The reason, or "" if private. If anonymous, all are private: any may name someone."""
        return "" if self._anonymous or (is_personal and self.is_public) else reason


def _disambiguate(names: Mapping[str, str]) -> dict[str, str]:
    """Add a letter to each name that several have, as in Li (A) and Li (B)."""
    counts, apart = Counter(names.values()), dict(names)
    for key, name in names.items():
        if counts[name] > 1:
            lettered = (f"{name} ({letters})" for letters in _letters())
            apart[key] = next(candidate for candidate in lettered if candidate not in counts)
            counts[apart[key]] = 1
    return apart


def _letters() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))


def _season_names(per_run: Sequence[Sequence[StoredCompetitor]]) -> list[dict[str, str]]:
    """Map each run's names to the season's. A person goes by their id, under their latest name."""
    people = [
        [person for person in run if person.listed and person.id and len(per_run) > 1]
        for run in per_run
    ]
    latest = {person.key: person for run in people for person in run}
    namesakes = Counter(person.name for person in latest.values())
    called = {key: p.name if namesakes[p.name] == 1 else str(p) for key, p in latest.items()}
    return [
        {person.name: person.name for person in run}
        | {person.name: called[person.key] for person in known}
        for run, known in zip(per_run, people, strict=True)
    ]
