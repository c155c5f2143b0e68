"""Play a stored sequence again as a contest would, and compare the findings."""

import contextlib
from dataclasses import replace

from egglob.contest.naming import entry_named
from egglob.errors import JudgeError
from egglob.execution.build.languages import BY_NAME
from egglob.execution.context import Scrutiny
from egglob.judging.confinement import sandbox_for
from egglob.judging.heat import Heat, play
from egglob.model import Entry, Finding, PuzzleSequence, Verdict
from egglob.output.escaping import gist
from egglob.output.terminal import say, show
from egglob.tools.stored_attempt import StoredAttempt
from egglob.tools.variants import with_flags


def replay(attempt: StoredAttempt, entry: Entry, mode: str | None) -> Verdict:
    """Returns the verdict on the last puzzle that its process reached."""
    sandbox = sandbox_for([entry], mode, [str(attempt.run.folder)])
    sandbox.warn_of_gaps()
    sequence = PuzzleSequence(attempt.row["sequence"], tuple(attempt.lead_up()))
    heat = Heat(attempt.game.name, (entry,), sequence, attempt.rules)
    with contextlib.closing(play(heat, sandbox, scrutiny=Scrutiny(whole_log=True))) as turns:
        for _, again in turns:
            if again.finding.verdict is Verdict.JUDGE_ERROR:
                raise JudgeError(again.finding.detail)
            if again.log:
                show(again.log)
            say(compared(attempt, again.puzzle, again.finding))
            if again.answer is None:
                break
    return again.finding.verdict


def entry_to_replay(attempt: StoredAttempt, source: str | None, unoptimised: bool) -> Entry:
    entry = attempt.entry
    if source:
        entry = replace(entry, source=entry_named(source, attempt.game).source)
    if unoptimised and entry.source.language:
        entry = with_flags(entry, BY_NAME[entry.source.language].unoptimised.split())
    return entry


def compared(attempt: StoredAttempt, puzzle: int, found: Finding) -> str:
    stored, points = attempt.row_for(puzzle), attempt.game.nouns.points
    outcome = gist(found.detail) or f"{found.word_points:,.10g} {points}"
    line = f"puzzle {puzzle}: {found.verdict}: {outcome}"
    if found.verdict != stored["verdict"]:
        line += f". This differs from the stored verdict, {stored['verdict']}"
    elif found.word_points != stored["word_points"]:
        line += f". This differs from the stored {stored['word_points']:,.10g}"
    return f"{line}\n{found.detail}" if "\n" in found.detail else line
