"""Preview what a run would play, and why. Nothing is built, played or changed."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from egglob.judging.contest import entries_to_replay
from egglob.judging.executors import RunOptions
from egglob.lifecycle.intake import apply_plan
from egglob.lifecycle.new_code import findings_under
from egglob.lifecycle.transition import transition, with_recorded_secrecy
from egglob.model import Nouns, Plan
from egglob.output.escaping import listed
from egglob.output.tables import as_text, display
from egglob.results.store.opening import scratch_copy
from egglob.results.store.plays import Plays
from egglob.results.store.reader import stored_run
from egglob.stages import Stage


@dataclass(frozen=True)
class DryRun:
    changes: list[str]
    #: A row for each entry and sequence to play: `sequence`, `entry`, `puzzles` and `why`.
    plays: pd.DataFrame
    needs_amend: bool

    def __str__(self) -> str:
        parts = ["\n".join(self.changes), "Nothing would be played."]
        if len(self.plays):
            alike = self.plays.groupby(["sequence", "puzzles", "why"], sort=False, as_index=False)
            table = as_text(display(alike.agg(entries=("entry", listed)), Nouns()))
            parts[1:] = [f"{table}\nAttempts to play: {self.plays['puzzles'].sum():,}."]
        if self.needs_amend:
            parts.append("It takes --amend REASON to make these changes.")
        return "\n\n".join(filter(None, parts))


def preview_run(plan: Plan, folder: Path, options: RunOptions) -> DryRun:
    again = {entry.name for entry in entries_to_replay(plan, folder, options)}
    run = stored_run(folder)
    plan = with_recorded_secrecy(plan, run)
    move = transition(plan, run)
    begins_final = move.stage is Stage.CLOSING and plan.has_final
    with scratch_copy(folder) as database:
        intake = apply_plan(database, plan, folder, move, "", findings_under(plan, run))
        stored = Plays(database, plan.rules, plan.sequences)
        plays = []
        for sequence in plan.sequences if move.stage.has_closed else plan.provisional:
            replayed = again if sequence.final or not move.in_final else ()
            for entry in plan.entries:
                why = "--replay" if entry.name in replayed else stored.why_to_play(entry, sequence)
                if why:
                    plays.append((sequence.name, entry.name, len(sequence.puzzles), why))
    changes = [*intake.news, *intake.warnings]
    return DryRun(
        [*changes, "The final would begin."] if begins_final else changes,
        pd.DataFrame(plays, columns=["sequence", "entry", "puzzles", "why"]),
        needs_amend=intake.needs_amend and not options.amend,
    )
