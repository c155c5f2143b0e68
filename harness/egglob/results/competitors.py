"""Who is on the leaderboard of a run or a season, and what has been ruled about them."""

import re
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from egglob.results.store.enrolment import labels_after
from egglob.results.store.reader import StoredRun

WITHHELD = "(withheld, since it may name an entry)"

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")  # CJK text has no spaces


class Competitors:
    """All that it gives is fit to publish, but for `key`: if `anonymous`, it names nobody."""

    def __init__(self, runs: Sequence[StoredRun], anonymous: bool) -> None:
        self._runs, self._anonymous = runs, anonymous
        self._all = pd.concat([run.history.competitors() for run in runs], ignore_index=True)
        entries = pd.concat([run.entries() for run in runs])
        self._entries = entries.drop_duplicates("entry", keep="last", ignore_index=True)

    @cached_property
    def labels(self) -> dict[str, str]:
        """By name. A season has its first run's, and numbers on from there."""
        first = self._runs[0].history.competitors()
        labels = dict(zip(first["entry"], first["label"], strict=True))
        later = self._all[~self._all["entry"].isin(labels)].sort_values("label")["entry"].unique()
        return labels | dict(zip(later, labels_after([*labels.values()], len(later)), strict=True))

    @cached_property
    def shown_names(self) -> dict[str, str]:
        return self.labels if self._anonymous else {name: name for name in self._all["entry"]}

    @property
    def have_ids(self) -> bool:
        return bool(self._all.loc[self._all["listed"], "id"].ne("").any())

    @cached_property
    def entries(self) -> pd.DataFrame:
        entries = self._entries.assign(entry=self._entries["entry"].map(self.shown_names))
        return entries.assign(author="", params="{}") if self._anonymous else entries

    @cached_property
    def listed(self) -> pd.DataFrame:
        """A row for each: `language`, `id`, `sent`, `disqualified`, `adjustment` and `reason`."""
        table = self._all[self._all["listed"]].groupby("entry").agg({"id": "max", "sent": "any"})
        rulings = pd.concat([run.history.rulings() for run in self._runs], ignore_index=True)
        rulings = rulings[rulings["withdrawn"].isna() & rulings["entry"].notna()]
        reasons = rulings["reason"].map(self.safe).groupby(rulings["entry"]).agg("; ".join)
        table = table.assign(
            id="" if self._anonymous else table["id"],
            language=self._entries.set_index("entry")["language"].reindex(
                table.index, fill_value=""
            ),
            disqualified=table.index.isin(rulings.loc[rulings["kind"] == "disqualify", "entry"]),
            adjustment=rulings.groupby("entry")["points"]
            .sum()
            .reindex(table.index, fill_value=0.0),
            reason=reasons.astype(object).reindex(table.index, fill_value=""),
        )
        return table.rename(index=self.shown_names).reset_index()

    def key(self) -> pd.DataFrame:
        """Who is behind each label, for the organiser alone."""
        table = self._all.drop_duplicates("entry", keep="last").merge(self._entries, how="left")
        table = table.assign(label=table["entry"].map(self.labels)).fillna({"source_sha256": ""})
        columns = ["label", "entry", *["id"] * self.have_ids, "source_sha256"]
        table = table.sort_values("label", key=lambda labels: labels.str.zfill(20))
        return table[columns].reset_index(drop=True)

    def safe(self, reason: str) -> str:
        """An organiser's own words, unless they share one with a name that is to be hidden."""
        telling = self._anonymous and self._telling_words & set(_WORD.findall(reason.casefold()))
        return WITHHELD if telling else reason

    @cached_property
    def _telling_words(self) -> set[str]:
        names = [*self._all["entry"], *self._all["id"], *self._entries["author"]]
        words = _WORD.findall(" ".join(names).casefold())
        # An initial alone gives nobody away.
        return {word for word in words if word[1:] or not word.isascii()} | {*names}
