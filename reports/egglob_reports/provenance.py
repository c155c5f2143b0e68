"""All that it would take to check a run, or to hold it again."""

import json
from dataclasses import asdict

import pandas as pd

from egglob.results.record import record_of
from egglob.results.standings import Standings
from egglob.results.store.reader import StoredEntry


def provenance(standings: Standings) -> dict[str, pd.DataFrame]:
    """The tables of how it was run, by the names of their CSV files. They name no host."""
    [run] = standings.runs
    setups = run.setups()
    setups["entry"] = setups["entry"].map(standings.competitors.shown_names)
    puzzles = run.puzzle_facts()
    return {
        "record": record_of(run, standings.competitors),
        "rules": _rules(standings),
        "entries": _entries(standings, setups),
        "puzzle-sets": _puzzle_sets(puzzles),
        "dictionaries": puzzles.query("word_list_sha256 != ''")[
            ["word_list", "word_list_size", "word_list_sha256"]
        ]
        .drop_duplicates()
        .set_axis(["dictionary", "words", "sha256"], axis="columns"),
        "machines": setups.groupby(["machine", "sandbox", "not_enforced", "egglob_version"])
        .agg(first_used=("first_used", "min"), entries=("entry", "nunique"))
        .reset_index(),
    }


def _rules(standings: Standings) -> pd.DataFrame:
    [run] = standings.runs
    versions = {"as_run": run.rules}
    if standings.rescored:
        versions["as_rescored"] = standings.prices.applied_to(run.rules)
    columns = {
        name: {
            rule: value if isinstance(value, str) else f"{value:.10g}"
            for rule, value in (asdict(rules) | {"penalty": rules.penalty_points}).items()
        }
        for name, rules in versions.items()
    }
    return pd.DataFrame(columns).reset_index(names="rule")


def _entries(standings: Standings, setups: pd.DataFrame) -> pd.DataFrame:
    toolchains = setups.drop_duplicates(["entry", "toolchain"]).groupby("entry")["toolchain"]
    entries = pd.DataFrame(standings.competitors.entries, columns=StoredEntry._fields)
    entries = standings.leaderboard[["entry"]].merge(entries)
    entries["toolchain"] = entries["entry"].map(toolchains.agg("; ".join))
    if standings.anonymous:  # an entry's own flags could name it
        entries["toolchain"] = entries["toolchain"].replace(r"\].*", "]", regex=True)
    entries["params"] = [
        " ".join(f"{name.lower()}={value}" for name, value in json.loads(params).items())
        for params in entries["params"]
    ]
    replays = standings.runs[0].events.replays().set_index("entry")["replays"]
    replays = replays.rename(standings.competitors.shown_names)
    entries["replays"] = entries["entry"].map(replays).astype("Int64")
    return entries


def _puzzle_sets(puzzles: pd.DataFrame) -> pd.DataFrame:
    """Runs of puzzles that have one origin and one attachment."""
    seeds = puzzles["sample_key"].fillna("").astype(str).str.extract(r"/(.*)/", expand=False)
    described = puzzles.assign(
        origin=puzzles["origin"].replace("", "the contest file"),
        dictionary=puzzles["word_list"] + (", sampled with seed " + seeds).fillna(""),
    )[["sequence", "origin", "dictionary"]]
    sets = (described != described.shift()).any(axis="columns").cumsum()
    spans = puzzles.groupby(sets)["puzzle"].agg(first_puzzle="min", last_puzzle="max")
    return pd.concat([spans, described.groupby(sets).first()], axis=1).reset_index(drop=True)
