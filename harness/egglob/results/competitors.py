"""Who is on the leaderboard of a run or a season, and what has been ruled about them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from egglob.results.store.entries import labels_after
from egglob.results.store.reader import StoredRun


class Competitors:
    """The competitors as they may be published. If `anonymous`, only `key` names anyone."""

    def __init__(self, runs: Sequence[StoredRun], anonymous: bool) -> None:
        self._runs, self._anonymous = runs, anonymous
        each = [run.events.competitors() for run in runs]
        self._season_names = _season_names(each)
        self._all = self._joined(each)
        entries = self._joined([run.entries() for run in runs])
        self._entries = entries.drop_duplicates("entry", keep="last", ignore_index=True)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each anonymous label, by name.

        A season has its first run's, and numbers on from there.
        """
        first = self._all[self._all["run"] == 0]
        labels = dict(zip(first["entry"], first["label"], strict=True))
        later = self._all[~self._all["entry"].isin(labels)].sort_values(["run", "label"])
        names = later["entry"].unique()
        return labels | dict(zip(names, labels_after([*labels.values()], len(names)), strict=True))

    def shown_in(self, run: int) -> dict[str, str]:
        """What to show for each of that run's own names."""
        return {own: self.shown_names[name] for own, name in self._season_names[run].items()}

    @cached_property
    def shown_names(self) -> dict[str, str]:
        return self.labels if self._anonymous else {name: name for name in self._all["entry"]}

    @property
    def id_column(self) -> list[str]:
        """The leaderboard's column of ids, if there is a roster."""
        return ["id"] if self._all.loc[self._all["listed"], "id"].ne("").any() else []

    @cached_property
    def entries(self) -> pd.DataFrame:
        entries = self._entries.assign(entry=self._entries["entry"].map(self.shown_names))
        entries = entries.drop(columns="run")
        return entries.assign(author="", params="{}") if self._anonymous else entries

    @cached_property
    def rulings(self) -> pd.DataFrame:
        """The rulings that stand, and that count for a competitor."""
        rulings = self._joined([run.events.rulings() for run in self._runs])
        rulings = rulings[rulings["withdrawn"].isna() & rulings["entry"].notna()]
        rulings = rulings[(rulings["kind"] == "disqualify") | ~rulings["removed"]]
        shown = rulings["entry"].map(self.shown_names)
        return rulings.assign(entry=shown, reason=rulings["reason"].map(self.reason_shown))

    @cached_property
    def listed(self) -> pd.DataFrame:
        """A row for each: `language`, `id`, `sent`, `disqualified`, `adjustment` and `reason`."""
        table = self._all[self._all["listed"]].groupby("entry").agg({"id": "max", "sent": "any"})
        table, rulings = table.rename(index=self.shown_names), self.rulings
        reasons = rulings[rulings["reason"] != ""].groupby("entry")["reason"].agg("; ".join)
        table = table.assign(
            id="" if self._anonymous else table["id"],
            language=self.entries.set_index("entry")["language"].reindex(
                table.index, fill_value=""
            ),
            disqualified=table.index.isin(rulings.loc[rulings["kind"] == "disqualify", "entry"]),
            adjustment=rulings.groupby("entry")["points"]
            .sum()
            .reindex(table.index, fill_value=0.0),
            reason=reasons.astype(object).reindex(table.index, fill_value=""),
        )
        return table.reset_index()

    def key(self) -> pd.DataFrame:
        """Who is behind each label, for the organiser alone."""
        table = self._all.drop_duplicates("entry", keep="last").merge(
            self._entries, "left", "entry"
        )
        table = table.assign(label=table["entry"].map(self.labels)).fillna({"source_sha256": ""})
        columns = ["label", "entry", *self.id_column, "source_sha256"]
        table = table.sort_values("label", key=lambda labels: labels.str.zfill(20))
        return table[columns].reset_index(drop=True)

    def reason_shown(self, reason: str) -> str:
        """A ruling's reason, or "" if anonymous: what an organiser types may name anyone."""
        return "" if self._anonymous else reason

    def _joined(self, each: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """A table from each run, under the names that the season gives."""
        renamed = (
            table.assign(entry=table["entry"].map(self._season_names[run]), run=run)
            for run, table in enumerate(each)
        )
        return pd.concat(renamed, ignore_index=True)


def _season_names(each: Sequence[pd.DataFrame]) -> list[dict[str, str]]:
    """Map each run's names to the season's. A person goes by their id, under their latest name."""
    if len(each) == 1:
        return [{name: name for name in each[0]["entry"]}]
    people = [[*its.loc[its["listed"] & its["id"].ne(""), ["entry", "id"]].values] for its in each]
    latest = {its_id.casefold(): (name, its_id) for run in people for name, its_id in run}
    namesakes = Counter(name for name, _ in latest.values())
    called = {k: n if namesakes[n] == 1 else f"{n} ({its_id})" for k, (n, its_id) in latest.items()}
    return [
        {name: name for name in table["entry"]} | {n: called[its.casefold()] for n, its in run}
        for table, run in zip(each, people, strict=True)
    ]
