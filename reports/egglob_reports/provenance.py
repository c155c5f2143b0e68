"""All that it would take to check a run, or to hold it again."""

import json
from dataclasses import asdict

import pandas as pd

from egglob.figures import ungrouped
from egglob_reports.view import View


def provenance(view: View) -> dict[str, pd.DataFrame]:
    """The tables of how it was run, by the names of their CSV files. They name no host."""
    setups, puzzles = view.setups(), view.puzzle_facts()
    return {
        "record": view.record(),
        "rules": _rules(view),
        "entries": _entries(view, setups),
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


def _rules(view: View) -> pd.DataFrame:
    versions = {"as_run": view.rules_as_run}
    if view.rescored:
        versions["as_rescored"] = view.rules
    columns = {
        name: {
            rule: value if isinstance(value, str) else ungrouped(value)
            for rule, value in (asdict(rules) | {"penalty": rules.penalty_points}).items()
            if rule != "mips" or rules.is_counted
        }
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


def _puzzle_sets(puzzles: pd.DataFrame) -> pd.DataFrame:
    """Runs of puzzles that have one origin and one attachment."""
    if puzzles.empty:
        return pd.DataFrame(
            columns=["first_puzzle", "last_puzzle", "sequence", "origin", "dictionary"]
        )
    seeds = puzzles["sample_key"].fillna("").astype(str).str.extract(r"/(.*)/", expand=False)
    described = puzzles.assign(
        origin=puzzles["origin"].replace("", "the contest file"),
        dictionary=puzzles["word_list"] + (", sampled with seed " + seeds).fillna(""),
    )[["sequence", "origin", "dictionary"]]
    sets = (described != described.shift()).any(axis="columns").cumsum()
    spans = puzzles.groupby(sets)["puzzle"].agg(first_puzzle="min", last_puzzle="max")
    return pd.concat([spans, described.groupby(sets).first()], axis=1).reset_index(drop=True)
