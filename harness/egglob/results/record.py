"""The amendments and rulings of a run, as one table."""

from dataclasses import replace

import pandas as pd

from egglob.output.tables import records
from egglob.results.competitors import Competitors
from egglob.results.store.reader import StoredRun


def record_table(run: StoredRun, competitors: Competitors) -> pd.DataFrame:
    """A run's amendments and rulings, oldest first, with times in the contest's zone."""
    events = []
    for row in records(run.events.amendments()):
        reason = competitors.reason_shown(row["reason"], row["is_personal"])
        events.append((row["made"], row["kind"], row["changes"], reason))
    for stored in run.events.rulings():
        until = stored.ruling.until and run.schedule.in_zone(stored.ruling.until)
        made = replace(stored.ruling, until=until)
        if ruling := competitors.ruling_shown(replace(made, entry=stored.name)):
            # A name that someone once had may hold an id.
            may_name = ruling.entry and not competitors.hides_names
            decision = f"{made if may_name else ruling}."
            events.append((stored.made, ruling.kind, decision, ruling.reason))
            if withdrawn := stored.withdrawn:
                events.append((withdrawn, "withdrawn", f"No longer: {decision}", ruling.reason))
    events.sort(key=lambda event: event[0])
    rows = [(run.schedule.in_zone(time).isoformat(), *rest) for time, *rest in events]
    return pd.DataFrame(rows, columns=["time", "kind", "decision", "reason"])
