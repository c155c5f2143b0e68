"""The amendments and rulings of a run, as one table in the order in which they were made."""

import pandas as pd

from egglob.model import Ruling
from egglob.output.tables import records
from egglob.results.competitors import Competitors
from egglob.results.store.reader import StoredRun
from egglob.results.store.update import Update

COLUMNS = ["time", "kind", "decision", "reason"]


def record_of(run: StoredRun, competitors: Competitors) -> pd.DataFrame:
    events = [
        (row["made"], "amendment", row["changes"], row["reason"])
        for row in records(run.events.amendments())
    ]
    for row in records(run.events.rulings()):
        entry, reason = competitors.shown_names.get(row["entry"]), row["reason"]
        removed = row["removed"] and not row["withdrawn"]
        decision = f"{Ruling(row['kind'], reason, row['puzzle'], entry, row['points'], removed)}."
        events.append((row["made"], row["kind"], decision, reason))
        if row["withdrawn"]:
            events.append((row["withdrawn"], "withdrawn", f"No longer: {decision}", reason))
    table = pd.DataFrame(sorted(events, key=lambda event: event[0]), columns=COLUMNS)
    return table.assign(reason=table["reason"].map(competitors.reason_shown))


def idle_adjustments(run: StoredRun) -> list[Ruling]:
    """The adjustments that stand though their entries have left."""
    return [
        Ruling("adjust", row["reason"], entry=row["entry"], points=row["points"], removed=True)
        for row in records(run.events.rulings())
        if row["kind"] == "adjust" and row["removed"] and not row["withdrawn"]
    ]


def ruling_changes(updated: Update) -> list[str]:
    return [
        *(f"Ruling taken out: {ruling}." for ruling in updated.rulings_withdrawn),
        *(f"New ruling: {ruling}." for ruling in updated.rulings_made),
    ]
