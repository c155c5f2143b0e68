"""One run, or a season of them, scored at one set of prices."""

import logging
import math
import shlex
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from egglob.errors import InputError
from egglob.figures import count_of, figure, puzzle_called
from egglob.model import Nouns, Rules, check_ms_per_point
from egglob.output.escaping import inert, listed
from egglob.output.tables import records
from egglob.results import row, scoring
from egglob.results.competitors import Competitors
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import Ranks
from egglob.results.tally import PUZZLE, RunningTally, Tally, tally_attempts
from egglob.results.uncertainty import Uncertainty
from egglob.ruling import Ruling

log = logging.getLogger(__name__)

_MOST_SIZES, _SIZE_RANGES = 12, 6  # columns of a breakdown

_RANK, _SCORE = 0, 1  # of a stored place
_RESTARTED = "started afresh, with zeroed storage"


@dataclass(frozen=True, slots=True)
class Prices:
    """Scoring rules that override a run's own. None keeps the run's."""

    ms_per_point: float | None = None
    penalty: float | None = None
    time_rounding: Literal["exact", "floor"] | None = None

    def __str__(self) -> str:
        given = {rule: value for rule, value in asdict(self).items() if value is not None}
        worded = {
            rule: value if isinstance(value, str) else figure(value)
            for rule, value in given.items()
        }
        return ", ".join(f"{rule} {value}".replace("_", " ") for rule, value in worded.items())

    def applied_to(self, rules: Rules) -> Rules:
        """The rules with these prices. Raises InputError for one that is idle or out of range."""
        for rule, value in asdict(self).items():
            if value is not None and rule not in rules.in_force():
                cause = "a failure scores 0" if rule == "penalty" else "time is free"
                raise InputError(f"{rule} means nothing in this run, where {cause}; leave it out")
        if self.ms_per_point is not None:
            try:
                rules = replace(rules, ms_per_point=check_ms_per_point(self.ms_per_point))
            except ValueError as error:
                raise InputError(str(error)) from None
        if self.penalty is not None:
            if not abs(self.penalty) <= 1e15:
                raise InputError(f"penalty must be a number, not {self.penalty}")
            rules = replace(rules, penalty=abs(self.penalty))
        if self.time_rounding not in (None, "exact", "floor"):
            raise InputError(f"time_rounding must be exact or floor, not {self.time_rounding!r}")
        return replace(rules, time_rounding=self.time_rounding or rules.time_rounding)


@dataclass(frozen=True)
class Standings:
    runs: Sequence[StoredRun]
    prices: Prices = Prices()
    anonymous: bool = False
    nouns: Nouns = Nouns()
    public: bool = False  # not for the organiser alone; `anonymous` implies it
    running: RunningTally | None = None  # sums kept from earlier standings of a single run

    def __post_init__(self) -> None:
        folders = [run.folder.resolve() for run in self.runs]
        for run, folder in zip(self.runs, folders, strict=True):
            if folders.count(folder) > 1:
                raise InputError(f"{run.folder} is given twice")
        object.__setattr__(self, "nouns", self.nouns.under(*(run.rules for run in self.runs)))

    @property
    def rescored(self) -> bool:
        return self.prices != Prices()

    @cached_property
    def competitors(self) -> Competitors:
        return Competitors(self.runs, self.anonymous, self.public)

    @cached_property
    def all_rows(self) -> pd.DataFrame:
        """Every attempt, scored. `run` is the position of its run in the season."""
        return self._scored([run.attempts() for run in self.runs])

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The attempts that count: at puzzles of this stage that are not void."""
        return _counted_rows(self.all_rows)

    @cached_property
    def puzzle_count(self) -> int:
        """How many puzzles count."""
        return sum(len(self.deciding_puzzles(run) - run.voids.keys()) for run in self.runs)

    def deciding_puzzles(self, run: StoredRun) -> set[int]:
        """The numbers of the puzzles that decide a run's ranks, including void ones."""
        return {number for number, final in run.is_final.items() if final == run.in_final}

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        totals = self._totals
        before = self.ranks_at(Prices()) if self.rescored else self._previous_ranks()
        earlier = totals["entry"].map(before).astype("Int64")
        movement = {
            "stored_rank" if self.rescored else "previous_rank": earlier,
            "places_gained": earlier - totals["rank"],
        }
        # Scripts read the CSV by position, so later columns go at the end.
        table = totals.loc[:, :"status"].join(self._uncertainty.intervals()).assign(**movement)
        table = table.join(totals[["adjustment", "reason", *self.competitors.id_column]])
        if len(self.runs) > 1 or not self.runs[0].in_final:
            return table.assign(value=totals["value"])
        last = next(iter(self.runs[0].events.last_leaderboards(final=False)), {})
        return table.assign(
            provisional_rank=table["entry"].map(self._by_name(last, _RANK)).astype("Int64"),
            value=totals["value"],
            provisional_score=table["entry"].map(self._by_name(last, _SCORE)).astype(float),
        )

    @cached_property
    def places(self) -> Ranks:
        """Each rank and score by label, as stored for comparison with the next leaderboard."""
        labels = self.competitors.labels
        label_of = {self.competitors.shown_names[name]: labels[name] for name in labels}
        scored = records(self._totals.dropna(subset="score").round({"score": 6}))
        return {label_of[total["entry"]]: [total["rank"], total["score"]] for total in scored}

    @property
    def ranked(self) -> pd.DataFrame:
        return self.leaderboard[self.leaderboard["rank"].notna()]

    @property
    def unfinished(self) -> int:
        """How many entries lack results through no fault of their own."""
        return int((self.leaderboard["status"] == "incomplete").sum())

    def results(self) -> pd.DataFrame:
        return as_results(self.all_rows, self.runs[0].rules, self.runs[0].events.ids())

    def scores(self) -> pd.DataFrame:
        """A row for each ranked entry, and a column for each run and puzzle."""
        return self._tally.scores[self.ranked["entry"]].T.sort_index(axis="columns")

    def with_relative(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add each ranked entry's mean percentage of the best, and its rank by that."""
        points = self.competitors.listed.set_index("entry")["adjustment"]
        means = scoring.relative(*self._shares(), points, self.competitors.percents)
        relative = table["entry"].map(means).astype(float)
        table = table.assign(relative=relative, relative_rank=scoring.rank_of(relative))
        return table[sorted(table.columns, key=("value", "provisional_score").__contains__)]  # last

    def _shares(self) -> tuple[pd.DataFrame, float]:
        """As `scores`, but each as a share of the best; and the points at stake in all."""
        scores = self.scores()
        shares, stakes = scoring.shares_of_best(scores), scores.max().clip(lower=0)
        if not all(run.rules.charges_time for run in self.runs):  # those go by the values
            rows = self.rows[self.rows["entry"].isin(scores.index)].dropna(subset="share")
            by_value = rows.pivot(index="entry", columns=PUZZLE, values="share")
            if len(rows):
                shares.update(by_value)
                stakes.update(rows.groupby(PUZZLE)["stake"].max())
        return shares, float(stakes.sum())

    def breakdown(
        self, by: Literal["size", "sequence"], lumped: Collection[str] = ()
    ) -> pd.DataFrame:
        """Each entry's score, with a column for each size or each sequence.

        The sequences in `lumped` share one instead.
        """
        rows = self.rows.sort_values(["dimension"] if by == "size" else ["run", "puzzle"])
        is_lumped = rows["sequence"].isin(lumped)
        keys = rows["dimension" if by == "size" else "sequence"]
        if by == "size" and not any(run.rules.charges_time for run in self.runs):
            keys = keys.map(_size_labels(sorted(keys[~is_lumped].unique())))
        # The prefix also keeps a sequence that is called "entry" apart from that column.
        parts = (f"{by} " + keys.astype(str)).mask(is_lumped, "secret")
        scores = rows.groupby([rows["entry"], parts.rename("part")])["score"].sum(min_count=1)
        order = sorted(parts.unique(), key=lambda part: part == "secret")
        wide = scores.unstack().reindex(columns=order)
        table = self.leaderboard[["rank", "entry", "score"]].join(wide, on="entry")
        more = ["adjustment"] if self.leaderboard["adjustment"].any() else []
        more += ["id", "status"] if self.competitors.id_column else []
        more += [] if "value" in self.nouns.hidden else ["value"]
        return table.join(self.leaderboard[more])

    def ranks_at(self, prices: Prices) -> "pd.Series[int]":
        """The ranks at other prices, which never change who is ranked."""
        if prices not in self._rank_cache:
            totals = self._totals.set_index("entry")
            scored = pd.concat(
                scoring.score_timed(rows, prices.applied_to(run.rules))
                for run, rows in zip(self.runs, self._rescoring_columns, strict=True)
            )
            parts = scored.groupby("entry", observed=True)[scoring.PARTS].sum()
            score = scoring.net(parts).reindex(totals.index, fill_value=0)
            adjustments = self._adjustments(scored).set_axis(self.competitors.listed["entry"])
            score = score + adjustments.reindex(totals.index)
            self._rank_cache[prices] = scoring.rank_of(
                score.astype(float).where(totals["rank"].notna()), parts["earned"]
            )
        return self._rank_cache[prices]

    @property
    def notes(self) -> list[str]:
        """A sentence for each ruling in force."""
        rulings = self.competitors.rulings
        unscored = set(self.leaderboard.loc[self.leaderboard["score"].isna(), "entry"])
        notes = [
            (_describe_ruling(ruling, ruling.entry in unscored), ruling.reason)
            for ruling in rulings
        ]
        for run in self.runs:
            where = f"In {run.name}: " if len(self.runs) > 1 else ""
            for number, reason in run.voids.items():
                shown = self.competitors.reason_shown(reason)
                puzzle = puzzle_called(number, run.public_names.get(number, ""), "Puzzle")
                notes.append((f"{where}{puzzle} is void", shown))
        return [inert(f"{what}: {why}" if why else f"{what}.") for what, why in notes]

    @property
    def close_rivals(self) -> dict[str, str]:
        """For each entry whose lead is too close to call, the rival that it is over."""
        return self._uncertainty.close_rivals

    @cached_property
    def warnings(self) -> list[str]:
        """What a reader of these standings should know."""
        warnings = []
        lacking = f"{self.unfinished} of {count_of(len(self.competitors.entries), 'entries')}"
        if self.unfinished and len(self.runs) > 1:
            warnings.append(f"Unranked, for missing a run or not finishing one: {lacking}.")
        elif self.unfinished:
            warnings.append(f"This run is incomplete: results are missing for {lacking}.")
        if len({run.game for run in self.runs}) > 1:
            warnings.append("These runs are of different games.")
        if len({run.rules.clock_in_words for run in self.runs}) > 1:
            each = "; ".join(f"{run.folder}: {run.rules.clock_in_words}" for run in self.runs)
            warnings.append(inert(f"These runs were timed by different clocks. {each}."))
        timed = self._tally.plays[self._tally.plays["puzzles"] > 0]
        for _, machines in timed.groupby("run")["machine"].unique().items():
            if len(machines) > 1:
                each = "; ".join(sorted(machines))
                warnings.append(f"Times come from unlike machines, and may be unfair: {each}.")
        if unsettled := self._uncertainty.unsettled:
            cause = f"{listed(unsettled)} did not all play in one heat"
            warnings.append(f"A podium place hangs on the machine's speed, since {cause}.")
        if hurried := self._uncertainty.hurried:
            cause = f"{listed(hurried)} can read real time, and may have stopped early"
            warnings.append(f"A rank is unsure, since the machine was busy: {cause}.")
        return warnings

    @property
    def advice(self) -> str:
        """The command that would settle the ranks that the warnings doubt. It is not public."""
        names = dict.fromkeys([*self._uncertainty.unsettled, *self._uncertainty.hurried])
        if not names or self.competitors.is_public or len(self.runs) > 1:
            return ""  # it needs real names, and one run
        options = shlex.join(part for name in names for part in ("--replay", name))
        command = f"egglob run {options}, with the same contest file and --out"
        return f"To settle that, on a quiet machine: {command}."

    @cached_property
    def _tally(self) -> Tally:
        if not self.running:
            return tally_attempts(self.rows)
        [run], shown = self.runs, self.competitors.shown_names_in(0)
        counted = {
            shown[name]: (version, heats, run.field_mark)
            for name, version, heats in run.counted_heats()
        }

        def rows_of(names: list[str]) -> pd.DataFrame:
            return _counted_rows(self._scored([run.attempts_by([counted[n][0] for n in names])]))

        return self.running.update(counted, rows_of)

    @cached_property
    def _totals(self) -> pd.DataFrame:
        adjusted = self.competitors.listed.assign(adjustment=self._adjustments(self._tally.plays))
        return scoring.totals(self._tally.plays, adjusted, self.puzzle_count)

    def _adjustments(self, scored: pd.DataFrame) -> "pd.Series[float]":
        """Each competitor's adjustment. A percentage is of their absolute total in that run."""
        table = self.competitors.listed
        if not (percents := self.competitors.percents):
            return table["adjustment"]
        sums = scored.groupby(["run", "entry"], observed=True)["score"].sum().abs()
        shares = (sums * pd.Series(percents).rename_axis(["run", "entry"]) / 100).groupby("entry")
        return table["adjustment"] + table["entry"].map(shares.sum()).fillna(0.0)

    @cached_property
    def _rank_cache(self) -> dict[Prices, "pd.Series[int]"]:
        return {}

    @cached_property
    def _rescoring_columns(self) -> list[pd.DataFrame]:
        """For each run, only the columns that rescoring needs."""
        slim = self.rows.filter(
            ["run", "entry", "verdict", "word_points", "time_ms", *scoring.FIELD]
        )
        slim = slim.astype({"entry": "category", "verdict": "category"})
        return [slim[self.rows["run"] == position] for position in range(len(self.runs))]

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        # An adjustment by a percentage scales an entry's luck as it does its total.
        plays, scores = self._tally.plays, self._tally.scores.copy()
        for (run, entry), percent in self.competitors.percents.items():
            if entry in scores:
                own = scores[entry] * (scores.index.get_level_values("run") == run)
                scores[entry] += own * np.sign(own.sum()) * percent / 100
        return Uncertainty(self._totals, Tally(plays, scores))

    def _previous_ranks(self) -> dict[str, float | None]:
        """The ranks before the last `run` that changed the leaderboard."""
        [run, *others] = self.runs
        noted = [] if others else run.events.last_leaderboards(run.in_final)
        return self._by_name(next((places for places in noted if places != self.places), {}), _RANK)

    def _by_name(self, places: Ranks, part: int) -> dict[str, float | None]:
        labels, shown = self.competitors.labels, self.competitors.shown_names
        return {shown[n]: places[label][part] for n, label in labels.items() if label in places}

    def _scored(self, attempts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """Each run's attempts, scored, in one table."""
        rules = [self.prices.applied_to(run.rules) for run in self.runs]
        scored = [
            scoring.score_attempts(rows, self.runs[position], rules[position]).assign(
                run=position,
                entry=rows["entry"].map(self.competitors.shown_names_in(position)),
                points_per_ms=rules[position].points_per_ms,
                is_exact=rules[position].timer.is_exact,
                in_stage=rows["puzzle"].isin(self.deciding_puzzles(self.runs[position])),
            )
            for position, rows in enumerate(attempts)
        ]
        table = pd.concat([rows for rows in scored if len(rows)] or scored)
        return table.sort_values(["entry", "run", "puzzle"], ignore_index=True)


def _counted_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["in_stage"] & ~rows["void"]]


def _describe_ruling(ruling: Ruling, is_unscored: bool) -> str:
    if ruling.kind == "adjust" and is_unscored:
        adjustment = f"An adjustment of {ruling.amount}"
        return f"{adjustment} counts for nothing while {ruling.entry} has no score"
    return str(ruling)


def _size_labels(sizes: Sequence[int]) -> dict[int, str]:
    """The heading for each size: its own, or if there are too many to read, a range's."""
    step = 1 if len(sizes) <= _MOST_SIZES else math.ceil(len(sizes) / _SIZE_RANGES)
    ranges = [sizes[start : start + step] for start in range(0, len(sizes), step)]
    return {
        size: f"{part[0]} to {part[-1]}" if len(part) > 1 else str(size)
        for part in ranges
        for size in part
    }


def entry_results(run: StoredRun, entry: str) -> pd.DataFrame:
    """One entry's rows of `results`, even if it has been removed."""
    attempts = run.attempts(name := run.find_entry(entry))
    if attempts.empty:
        log.warning("no attempt of %s counts now; `egglob explain` shows any earlier one", name)
    return as_results(scoring.score_attempts(attempts, run), run.rules, run.events.ids())


def as_results(rows: pd.DataFrame, rules: Rules, ids: dict[str, str]) -> pd.DataFrame:
    """Give scored attempts the columns of `results`. `ids` are the roster's, by name."""
    noted = (rows["detail"].astype(str) + f"; {_RESTARTED}").str.removeprefix("; ")
    return rows.assign(
        detail=rows["detail"].mask(rows["restarted"] == 1, noted),
        restarted=rows["restarted"].astype(bool),
        id=rows["entry"].map(lambda name: ids.get(name, "")).astype(str),
    )[row.columns_under(rules)]
