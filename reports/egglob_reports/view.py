"""A run as others may see it. Everything that is published comes from here.

It leaves out the secret puzzles, the roster's ids, those who sent nothing, the reasons for rulings
on people, and in an anonymous run everything that names anyone. private_view.py adds what only an
entry's author may see.
"""

import functools
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from egglob.competitor import id_pattern
from egglob.games.interface import Review
from egglob.games.registry import load_game
from egglob.model import PENALISED, WITHHELD, Entry, PuzzleSequence, Verdict
from egglob.output.files import safe_file_stems
from egglob.output.tables import Display, records
from egglob.results.record import record_table
from egglob.results.standings import Standings, as_results
from egglob.results.store.reader import Evidence, StoredEntry
from egglob.results.store.schema import Ranks
from egglob.results.wording import display_standings
from egglob.ruling import Ruling
from egglob_reports.outline import Outline
from egglob_reports.sequence_file import SequenceFile, sequence_file

Row = dict[str, Any]
BestScores = dict[int, tuple[float, str]]  # by puzzle: a ranked entry's best score, and that entry

_NUMBER_OR_ADDRESS = re.compile(r"\d{3}|@")


@dataclass(frozen=True, slots=True)
class AttemptDetails:
    """One attempt's reason and log, and a function that lays out its answer."""

    detail: str
    log: str
    review: Callable[[], Review]


class View(Outline):
    def __init__(self, standings: Standings, own_text: bool = True) -> None:
        """Without `own_text` it has no logs or compilers' words, as an anonymous view has none."""
        [run], standings = standings.runs, replace(standings, public=True)
        super().__init__(standings)
        self._hides_own_text = self.anonymous or not own_text
        self._run, self._standings, self._competitors = run, standings, standings.competitors
        ranking = standings.deciding_puzzles(run)
        self._real_names = {shown: name for name, shown in self._competitors.shown_names.items()}

        self.game, self.rescored = load_game(run.game), standings.rescored
        self.prices, self.rules_as_run = standings.prices, run.rules
        self.statement = run.statement  # the contest's own, or ""
        self.puzzle_count = standings.puzzle_count
        self.void_count = len(ranking) - standings.puzzle_count
        self.sequence_count = sum(sequence.final == run.in_final for sequence in run.sequences)
        self.rulings: list[Ruling] = self._competitors.rulings

        #: The public sequences. All below covers only these, unless it is a total.
        self.sequences = [sequence for sequence in run.due if sequence.name not in self.secret]
        self.puzzles = {p.number: p for sequence in self.sequences for p in sequence.puzzles}
        #: The public puzzles that count for the ranks, and whether no secret one counts too.
        self.ranking_puzzles = sorted(ranking & self.puzzles.keys())
        self.is_all_public = len(self.ranking_puzzles) == len(ranking)

    def outline(self) -> Outline:
        return Outline(self._standings)

    def without_own_text(self) -> "View":
        return View(self._standings, own_text=False)

    @property
    def is_released(self) -> bool:
        return self._run.is_released

    # These read every attempt, so they are lazy: one competitor's feedback needs none of them.

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self._standings.leaderboard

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

    def best_scores(self) -> BestScores:
        scores = self._standings.scores()
        if self.in_final:  # those are the final's alone
            rows = self.all_rows[self.all_rows["entry"].isin(scores.index) & ~self.all_rows["void"]]
            scores = rows.pivot(index="entry", columns=["puzzle"], values="score")
            scores = scores.reindex(self.ranked["entry"])
        scores = scores.set_axis(scores.columns.get_level_values("puzzle"), axis="columns")
        scores = scores.loc[:, scores.columns.isin(self.puzzles) & scores.notna().any()]
        if scores.empty:
            return {}
        best = pd.DataFrame({"score": scores.max(), "entry": scores.idxmax()}).reset_index()
        return {row["puzzle"]: (row["score"], row["entry"]) for row in records(best)}

    def breakdown(self, by: Literal["size", "sequence"]) -> pd.DataFrame:
        return self._standings.breakdown(by, lumped=self.secret if by == "size" else ())

    def ranks_at(self, ms_per_point: float) -> "pd.Series[int]":
        assert self.is_all_public
        return self._standings.ranks_at(replace(self.prices, ms_per_point=ms_per_point))

    def secret_totals(self) -> pd.DataFrame:
        """For each entry and secret sequence, its score, failures by verdict, and value."""
        return self.leaderboard[["entry"]].merge(self._secret_totals(self._standings.all_rows))

    def build_errors(self) -> dict[str, str]:
        """Each build error, by entry. None can hold a secret, since a build sees no puzzle."""
        rows = self._standings.all_rows
        unbuilt = rows[rows["verdict"] == Verdict.BUILD_ERROR].drop_duplicates("entry")
        return dict(
            zip(unbuilt["entry"], self._with_public_details(unbuilt)["detail"], strict=True)
        )

    def details_of(self, rows: Sequence[Row]) -> list[AttemptDetails]:
        """The details of some of `all_rows`, all of one puzzle."""
        puzzle = self.puzzles[rows[0]["puzzle"]]
        keys = [(self._real_names[row["entry"]], row["heat"]) for row in rows]
        if len(keys) > 1:
            stored = self._run.evidence_at(puzzle.number, {heat for _, heat in keys})
        else:
            stored = {keys[0]: self._run.evidence_of(*keys[0], puzzle.number)}

        def review(evidence: Evidence) -> Review:
            full = self.game.review(puzzle, evidence.given)
            shown = [o for o in full.offences if not (self._hides_own_text and o.personal)]
            return replace(full, offences=shown)

        def details(row: Row, evidence: Evidence) -> AttemptDetails:
            detail, log = evidence.finding.detail, evidence.log
            if self._hides_own_text:
                detail, log = row["detail"], log and f"(the log is {WITHHELD})"
            else:
                detail, log = (self._without_ids(row["entry"], text) for text in (detail, log))
            return AttemptDetails(detail, log, functools.partial(review, evidence))

        return [details(row, stored[key]) for row, key in zip(rows, keys, strict=True)]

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
        setups["first_used"] = [self.schedule.in_zone(t).isoformat() for t in setups["first_used"]]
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
        if self._hides_own_text:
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
