"""The report's tables of where the points came from, and of how the contest was run."""

import hashlib
import json
from collections import defaultdict
from itertools import chain

import pandas as pd

from egglob.figures import ungrouped
from egglob.model import Verdict
from egglob.output.tables import records
from egglob_reports.view import View

_MINUS = "\N{MINUS SIGN}"


def point_sources(view: View) -> pd.DataFrame:
    """Each entry's score, split into the parts that the game names."""
    legal = view.rows[view.rows["verdict"] == Verdict.OK].sort_values("puzzle")
    answers = defaultdict(list)
    for row in records(legal[["puzzle", "final_grid", "word_points"]]):
        answers[row["puzzle"]].append((row["final_grid"], row["word_points"]))
    sources = (
        view.game.point_sources(view.puzzles[number], accepted)
        for number, accepted in answers.items()
    )
    parts = pd.DataFrame(list(chain.from_iterable(sources)), index=legal["entry"])
    totals = parts.groupby("entry").sum().reindex(view.leaderboard["entry"], fill_value=0)
    table = view.leaderboard.join(totals, on="entry")
    secret = [] if view.is_all_public else ["secret"]
    public_points = table["entry"].map(legal.groupby("entry")["word_points"].sum()).fillna(0)
    table["secret"] = table["word_points"] - public_points
    adjusted = ["adjustment"] if table["adjustment"].any() else []
    return table[
        ["rank", "entry", *totals.columns, *secret, "time_charge", "penalties", "score", *adjusted]
    ]


def as_equation(table: pd.DataFrame, view: View) -> str:
    """Say how the columns of `point_sources` add up to the score."""
    losses = {*view.game.point_losses, "time_charge", "penalties"}
    terms = [
        f"{_MINUS if name in losses else '+'} {name.replace('_', ' ')}"
        for name in table.columns.drop(["rank", "entry", "score"])
    ]
    return f"Score = {' '.join(terms).removeprefix('+ ')}."


def provenance(view: View) -> dict[str, pd.DataFrame]:
    """The tables of how the contest was run, by their CSV files' names. They name no host."""
    setups, puzzles = view.setups(), view.puzzle_facts()
    word_lists = puzzles.query("word_list_sha256 != ''")
    word_lists = word_lists[["word_list", "word_list_size", "word_list_sha256"]].drop_duplicates()
    return {
        "record": view.record(),
        "rules": _rules(view),
        "entries": _entries(view, setups),
        "puzzle-sets": _puzzle_sets(puzzles, view.puzzles_are_files),
        "dictionaries": word_lists.set_axis(["dictionary", "words", "sha256"], axis="columns"),
        "machines": setups.groupby(["machine", "sandbox", "not_enforced", "egglob_version"])
        .agg(first_used=("first_used", "min"), entries=("entry", "nunique"))
        .reset_index(),
    }


def _rules(view: View) -> pd.DataFrame:
    versions = {"as_run": view.rules_as_run}
    if view.rescored:
        versions["as_rescored"] = view.rules
    code = view.game.ref.code
    hashes = {f"{name} sha256": hashlib.sha256(code[name]).hexdigest() for name in sorted(code)}
    columns = {
        name: {
            rule: value if isinstance(value, str) else ungrouped(value)
            for rule, value in rules.in_force().items()
        }
        | hashes
        for name, rules in versions.items()
    }
    return pd.DataFrame(columns).reset_index(names="rule")


def _entries(view: View, setups: pd.DataFrame) -> pd.DataFrame:
    toolchains = setups.drop_duplicates(["entry", "toolchain"]).groupby("entry")["toolchain"]
    entries = view.entries()
    entries["toolchain"] = entries["entry"].map(toolchains.agg("; ".join))
    entries["params"] = [
        " ".join(f"{name.lower()}={value}" for name, value in json.loads(params).items())
        for params in entries["params"]
    ]
    return entries[[*entries.columns.drop("replays"), "replays"]]


def puzzle_files(view: View) -> pd.DataFrame:
    """A row for each public puzzle, where each is a file: what it is, and its best value."""
    facts = view.puzzle_facts().rename(columns={"word_list_sha256": "sha256"})
    # The ranked are all held against the same best.
    rows = view.all_rows[view.all_rows["entry"].isin(view.ranked["entry"])]
    facts["best_value"] = facts["puzzle"].map(rows.groupby("puzzle")["best_value"].first())
    known = ["best_known"] if facts["best_known"].notna().any() else []
    return facts[["puzzle", "puzzle_name", "dimension", "best_value", *known, "sha256"]]


def _puzzle_sets(puzzles: pd.DataFrame, are_files: bool) -> pd.DataFrame:
    """A row for each stretch of puzzles that have one origin, and share any dictionary."""
    if puzzles.empty:
        return pd.DataFrame(
            columns=["first_puzzle", "last_puzzle", "sequence", "origin", "dictionary"]
        )
    seeds = puzzles["sample_key"].fillna("").astype(str).str.extract(r"/(.*)/", expand=False)
    dictionaries = puzzles["word_list"] + (", sampled with seed " + seeds).fillna("")
    origins = puzzles["origin"].replace("", "the contest file")
    described = puzzles.assign(
        origin=origins.mask(origins == puzzles["puzzle_name"], "files"),
        dictionary="" if are_files else dictionaries,
    )[["sequence", "origin", "dictionary"]]
    sets = (described != described.shift()).any(axis="columns").cumsum()
    spans = puzzles.groupby(sets)["puzzle"].agg(first_puzzle="min", last_puzzle="max")
    return pd.concat([spans, described.groupby(sets).first()], axis=1).reset_index(drop=True)
