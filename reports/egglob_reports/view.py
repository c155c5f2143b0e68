"""A run as others may see it. Everything that is published comes from here.

It leaves out the secret puzzles, the roster's ids, those who sent nothing, the reasons for rulings
on people, and in an anonymous run everything that names anyone. The few methods that give one
competitor's private feedback say so.
"""

import functools
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from egglob.competitor import id_key, id_pattern
from egglob.games.interface import Review
from egglob.games.registry import load_game
from egglob.model import PENALISED, WITHHELD, Entry, PuzzleSequence, Verdict
from egglob.output.files import safe_file_stems
from egglob.output.tables import Display, records
from egglob.results.record import record_table
from egglob.results.scoring import score_attempts
from egglob.results.standings import Standings, as_results
from egglob.results.store.reader import Evidence, StoredEntry
from egglob.results.store.schema import Ranks
from egglob.results.submissions import Totals, totals_by_version, version_totals
from egglob.results.wording import display_standings
from egglob.ruling import Ruling
from egglob_reports.sequence_file import SequenceFile, sequence_file

Row = dict[str, Any]

_NUMBER_OR_ADDRESS = re.compile(r"\d{3}|@")


@dataclass(frozen=True, slots=True)
class Author:
    """Private: what one competitor may be told of their own entry, even in an anonymous run."""

    name: str
    shown: str  # what the rest of the view calls them
    id: str
    row: Row  # of the leaderboard
    rulings: list[Ruling]  # with their reasons
    build_log: str
    build_error: str


@dataclass(frozen=True, slots=True)
class AttemptDetails:
    """One attempt's reason and log, and a function that lays out its answer."""

    detail: str
    log: str
    review: Callable[[], Review]


@dataclass(frozen=True, slots=True)
class VersionFeedback:
    """Private: what an author may be told of one version of their entry."""

    rows: pd.DataFrame  # each with its `log`
    secret: pd.DataFrame  # as `secret_totals`
    totals: Totals
    build_log: str
    build_error: str


class View:
    def __init__(self, standings: Standings) -> None:
        [run], standings = standings.runs, replace(standings, public=True)
        self._run, self._standings, self._competitors = run, standings, standings.competitors
        ranking = standings.deciding_puzzles(run)
        self._real_names = {shown: name for name, shown in self._competitors.shown_names.items()}

        self.name, self.game, self.nouns = run.name, load_game(run.game), standings.nouns
        self.anonymous, self.rescored = standings.anonymous, standings.rescored
        self.prices, self.rules_as_run = standings.prices, run.rules
        self.rules = standings.prices.applied_to(run.rules)
        self.stage, self.schedule = run.stage, run.schedule
        self.submissions_per_day = run.submissions_per_day
        self.statement = run.statement  # the contest's own, or ""
        self.in_final, self.puzzle_count = run.in_final, standings.puzzle_count
        self.void_count = len(ranking) - standings.puzzle_count
        self.sequence_count = sum(sequence.final == run.in_final for sequence in run.sequences)
        self.rulings: list[Ruling] = self._competitors.rulings

        #: The names of the sequences that are secret, and of the finals that are still to come.
        self.secret = run.secret_names
        self.finals_to_come = [seq.name for seq in run.sequences if seq.final and not run.in_final]
        #: The public sequences. All below covers only these, unless it is a total.
        self.sequences = [sequence for sequence in run.due if sequence.name not in self.secret]
        self.puzzles = {p.number: p for sequence in self.sequences for p in sequence.puzzles}
        reason = self._competitors.reason_shown
        self.voids = {n: reason(why) for n, why in run.voids.items() if n in self.puzzles}
        self.secret_void_count = len(ranking & run.voids.keys() - self.voids.keys())
        #: The public puzzles that count for the ranks, and whether no secret one counts too.
        self.ranking_puzzles = sorted(ranking & self.puzzles.keys())
        self.is_all_public = len(self.ranking_puzzles) == len(ranking)

    # These read every attempt, so they are lazy: one competitor's feedback needs none of them.

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self._standings.leaderboard

    @property
    def field_mark(self) -> str:
        """Private: it changes whenever a rival's answers may have changed an entry's score."""
        return self._run.field_mark

    @cached_property
    def ranked(self) -> pd.DataFrame:
        return self._standings.ranked

    @property
    def places(self) -> Ranks:
        return self._standings.places

    @property
    def challengers(self) -> list[Row]:
        """The leaderboard's rows of the entries that are too close to first place to call."""
        winners = self.ranked.loc[self.ranked["rank"] == 1, "entry"]
        rivals = winners.map(self._standings.close_rivals)
        return records(self.ranked[self.ranked["entry"].isin(rivals)])

    @property
    def warnings(self) -> list[str]:
        return self._standings.warnings

    @property
    def unfinished(self) -> int:
        return self._standings.unfinished

    @cached_property
    def all_rows(self) -> pd.DataFrame:
        rows = self._standings.all_rows
        return self._with_public_details(rows[rows["puzzle"].isin(self.puzzles)])

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The attempts that count toward the ranks."""
        return self.all_rows[self.all_rows["in_stage"] & ~self.all_rows["void"]]

    def results(self) -> pd.DataFrame:
        results = as_results(self.all_rows, self.rules, ids={}).drop(columns="host")
        # Heats are formed in the order of the files' names.
        return results.assign(heat=None) if self.anonymous else results

    def standings_table(self) -> Display:
        return display_standings(self.leaderboard, self._standings)

    @property
    def has_sizes(self) -> bool:
        return any(puzzle.size for puzzle in self.puzzles.values())

    @property
    def puzzles_are_files(self) -> bool:
        """Whether each puzzle is its own attachment, which its grid only stands for."""
        return "grid" in self.nouns.hidden

    def breakdown(self, by: Literal["size", "sequence"]) -> pd.DataFrame:
        return self._standings.breakdown(by, lumped=self.secret if by == "size" else ())

    def ranks_at(self, ms_per_point: float) -> "pd.Series[int]":
        assert self.is_all_public
        return self._standings.ranks_at(replace(self.prices, ms_per_point=ms_per_point))

    def secret_totals(self) -> pd.DataFrame:
        """For each entry and secret sequence, its score, failures by verdict, and value."""
        return self.leaderboard[["entry"]].merge(self._secret_totals(self._standings.all_rows))

    def rows_by_key(self) -> dict[str, Row]:
        """Private: each person's row, by a key that stays the same if they are renamed."""
        ids = self._run.events.ids()
        return {id_key(ids[name]): row for name, row in self._own_rows().items() if ids[name]}

    def _own_rows(self) -> dict[str, Row]:
        """Private: each competitor's row of the leaderboard, by their real name.

        A competitor who has a ruling has a row with its `reason`, even if they sent nothing.
        """
        rows = {self._real_names[row["entry"]]: row for row in records(self.leaderboard)}
        for name, rulings in self._own_rulings.items():
            is_out = any(ruling.kind == "disqualify" for ruling in rulings)
            status = "disqualified" if is_out else self._competitors.absence_of(name)
            absent = {"entry": name, "status": status}
            row = rows.setdefault(name, dict.fromkeys(self.leaderboard) | absent)
            row["reason"] = "; ".join(ruling.reason for ruling in rulings)
        return rows

    def judged(self, version: int) -> VersionFeedback:
        """Private: the attempts, totals and build log of one version of an entry."""
        rows = score_attempts(self._run.attempts_by([version]), self._run, self.rules)
        rows["entry"] = rows["entry"].map(self._competitors.shown_names)
        evidence = {stored.puzzle: stored for stored in self._run.evidence_by(version)}
        public = rows[rows["puzzle"].isin(self.puzzles)]
        return VersionFeedback(
            public.assign(log=[evidence[number].log for number in public["puzzle"]]),
            self._secret_totals(rows).drop(columns="entry"),
            totals_by_version(rows, self._run),
            next((stored.build_log for stored in evidence.values()), ""),
            "".join(_build_errors(rows).values()),
        )

    def version_totals(self, versions: Collection[int]) -> Totals:
        """The totals before any final, of each version that played all of that."""
        return version_totals(self._run, versions)

    def versions(self) -> pd.DataFrame:
        """Each `version` that has counted for an `entry`, and `since` when, in order of time."""
        versions = self._run.events.versions()
        return versions.assign(entry=versions["entry"].map(self._competitors.shown_names))

    def build_errors(self) -> dict[str, str]:
        """Each build error, by entry. None can hold a secret, since a build sees no puzzle."""
        return _build_errors(self._with_public_details(self._standings.all_rows))

    def details_of(self, rows: Sequence[Row], by_author: bool = False) -> list[AttemptDetails]:
        """The details of some of `all_rows`, all of one puzzle. `by_author` makes them private."""
        puzzle = self.puzzles[rows[0]["puzzle"]]
        keys = [(self._real_names[row["entry"]], row["heat"]) for row in rows]
        if len(keys) > 1:
            stored = self._run.evidence_at(puzzle.number, {heat for _, heat in keys})
        else:
            stored = {keys[0]: self._run.evidence_of(*keys[0], puzzle.number)}
        hides = self.anonymous and not by_author

        def review(evidence: Evidence) -> Review:
            full = self.game.review(puzzle, evidence.given)
            shown = [offence for offence in full.offences if not (hides and offence.personal)]
            return replace(full, offences=shown)

        def details(row: Row, evidence: Evidence) -> AttemptDetails:
            detail, log = evidence.finding.detail, evidence.log
            if hides:
                detail, log = row["detail"], log and f"(the log is {WITHHELD})"
            elif not by_author:
                detail, log = (self._without_ids(row["entry"], text) for text in (detail, log))
            return AttemptDetails(detail, log, functools.partial(review, evidence))

        return [details(row, stored[key]) for row, key in zip(rows, keys, strict=True)]

    def authors(self) -> list[Author]:
        """Private: the feedback of everyone who has an entry or a ruling."""
        ids, errors = self._run.events.ids(), _build_errors(self._standings.all_rows)
        logs = self._run.setups().groupby("entry")["build_log"].last()
        return [
            Author(
                name,
                shown := self._competitors.shown_names[name],
                ids[name],
                row,
                self._own_rulings.get(name, []),
                logs.get(name, ""),
                errors.get(shown, ""),
            )
            for name, row in sorted(self._own_rows().items())
        ]

    def entries(self) -> pd.DataFrame:
        """A row for each entry, best first, with how often it was replayed."""
        table = pd.DataFrame(self._competitors.entries, columns=StoredEntry._fields)
        replays = self._run.events.replays().set_index("entry")["replays"]
        replays = table["entry"].map(self._real_names).map(replays).astype("Int64")
        table = self._table_without_ids(table, "author", "params")
        return self.leaderboard[["entry"]].merge(table.assign(replays=replays))

    def find_entry(self, written: str) -> str:
        """What the view calls the entry that has this name, id or label."""
        return self._competitors.find_entry(written)

    def code_of(self, shown: str) -> Entry:
        """An entry as it was sent. Code can't be made anonymous, so it may name its author."""
        entry = self._run.entry(self._real_names[shown])
        return Entry(shown, entry.source, entry.params)

    def setups(self) -> pd.DataFrame:
        setups = self._run.setups().drop(columns=["host", "build_log", "left_out"])
        setups["entry"] = setups["entry"].map(self._competitors.shown_names)
        if self.anonymous:  # an entry's own flags could name it
            setups["toolchain"] = [re.sub(r"\].*", "]", text) for text in setups["toolchain"]]
        return self._table_without_ids(setups, "toolchain")

    def puzzle_facts(self) -> pd.DataFrame:
        facts = self._run.puzzle_facts()
        return facts[facts["puzzle"].isin(self.puzzles)]

    def record(self) -> pd.DataFrame:
        return record_table(self._run, self._competitors)

    def file_of(self, sequence: PuzzleSequence) -> SequenceFile:
        """The file that lists one of `sequences` in an export."""
        stem = safe_file_stems({seq.name: seq.name for seq in self._run.sequences})[sequence.name]
        return sequence_file(sequence, self.game, stem, self._run.salt_of(sequence))

    def commitments(self) -> pd.DataFrame:
        """The hash of the exported file of each sequence that is or was secret."""
        committed = self._run.committed()
        files = {
            seq.name: self.file_of(seq) for seq in self._run.sequences if seq.name in committed
        }
        rows = [(name, f.path, hashlib.sha256(f.content).hexdigest()) for name, f in files.items()]
        return pd.DataFrame(rows, columns=["sequence", "file", "sha256"])

    def _secret_totals(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows[rows["sequence"].isin(self.secret) & ~rows["void"]].dropna(subset="score")
        failures = {str(v): rows["verdict"] == v for v in Verdict if v in PENALISED}
        groups = rows.assign(**failures).groupby(["entry", "sequence"])
        return groups[["score", *failures, "value"]].sum(min_count=1).reset_index()

    def _with_public_details(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.anonymous:
            return rows.assign(detail=rows["anonymous_detail"])
        return self._table_without_ids(rows, "detail")

    def _table_without_ids(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Remove roster ids from the columns that hold the entries' own text."""
        if table.empty or not self._id_patterns:
            return table
        texts = {
            name: list(map(self._without_ids, table["entry"], table[name])) for name in columns
        }
        return table.assign(**texts)

    def _without_ids(self, shown: str, text: str) -> str:
        """Remove an entry's roster ids, which people put in file names that compilers repeat."""
        return (
            self._id_patterns[shown].sub("…", text) if text and shown in self._id_patterns else text
        )

    @cached_property
    def _id_patterns(self) -> dict[str, re.Pattern[str]]:
        """For each entry, a pattern for the ids and addresses of all who sent the same code."""
        ids, book = self._run.events.ids(), self._run.gradebook()
        found, senders = {}, defaultdict[str, set[str]](set)
        for entry in self._competitors.entries:
            if roster_id := ids[self._real_names[entry.entry]]:
                cells = book.rows.get(roster_id, ()) if book else ()
                found[entry.entry] = senders[entry.source_sha256 or entry.entry]
                found[entry.entry] |= {roster_id, *filter(_NUMBER_OR_ADDRESS.search, cells)}
        return {shown: id_pattern(sender_ids) for shown, sender_ids in found.items()}

    @cached_property
    def _own_rulings(self) -> dict[str, list[Ruling]]:
        """Private: the rulings in force on each competitor, with their reasons."""
        rulings = defaultdict(list)
        for name, ruling in self._run.events.rulings_on_people():
            rulings[name].append(ruling)
        return rulings


def _build_errors(rows: pd.DataFrame) -> dict[str, str]:
    unbuilt = rows[rows["verdict"] == Verdict.BUILD_ERROR].drop_duplicates("entry")
    return dict(zip(unbuilt["entry"], unbuilt["detail"], strict=True))
