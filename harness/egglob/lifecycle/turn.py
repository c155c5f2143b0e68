"""A turn: read one upload, and play it within bounds. Nothing here is stored."""

import threading
import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from egglob.competitor import Competitor
from egglob.entries.reader import refused_entry
from egglob.entries.settings import EntrySection
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.execution.limited import within_cpu_limit
from egglob.execution.machine import cache_folder
from egglob.execution.sandbox.scratch import PREFIX, scratch_folder, sweep
from egglob.execution.stopwatch import stopwatch_for
from egglob.figures import count_of, duration, figure
from egglob.games.registry import load_game
from egglob.judging.memory import Played, heats_of, play_in_memory
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Plan, PuzzleSequence, Verdict
from egglob.results.store.uploads import Upload

MAX_TIMEOUTS = 3  # in a row


class TurnRecord(NamedTuple):
    entry: Entry
    attempts: Sequence[Played] = ()
    stop_reason: str = ""  # for its sender, so it names no puzzle


def read_upload(upload: Upload, content: bytes, plan: Plan, stop: threading.Event) -> Entry:
    """Read an upload like any submitted file, but within `load_limit_s`."""
    game, limit_s = load_game(plan.game), plan.rules.load_limit_s
    with scratch_folder() as inbox:
        (path := inbox / upload.file).write_bytes(content)
        owner = Competitor(upload.key, upload.sender)
        sent = Submission(path, EntrySection(path=str(path)), matched=True, owner=owner)
        try:
            entry = within_cpu_limit(lambda: sent.read(game), limit_s, stop)
        except TimeoutError:
            problem = f"{path} could not be read within {figure(limit_s)} s (load_limit_s)"
            entry = refused_entry(path, InputError(problem))
    return replace(entry, key=upload.key, sha256=upload.sha256, upload=upload.number)


def play_upload(
    entry: Entry, plan: Plan, voids: Collection[int], executor: Executor, stop: threading.Event
) -> TurnRecord:
    """Play the plan's sequences on one core, and leave no build in the cache."""
    rules, timeouts, reloads_ns, stop_reason = plan.rules, 0, 0, ""

    def is_last(played: Played) -> bool:
        nonlocal timeouts, reloads_ns, stop_reason
        if played.puzzle.number not in voids:
            timeouts = timeouts + 1 if played.verdict is Verdict.TIMEOUT else 0
        reloads_ns += played.attempt.load_ns * played.attempt.restarted
        if timeouts == MAX_TIMEOUTS:
            limit = f"{figure(rules.time_limit_s)} s"
            stop_reason = f"it ran out of time on {MAX_TIMEOUTS} puzzles in a row ({limit} each)"
        elif reloads_ns > rules.load_limit_s * 1e9:
            limit = f"{figure(rules.load_limit_s)} s (load_limit_s)"
            stop_reason = f"loading it again after its failures took over {limit} in all"
        return bool(stop_reason)

    sweep(parent := cache_folder() / "turns")
    with scratch_folder(parent / f"{PREFIX}{uuid.uuid4().hex}") as own:
        heats = heats_of(plan, entry, builds=own / "builds")
        attempts = play_in_memory(heats, executor, is_last, should_stop=stop.is_set, most_slots=1)
    return TurnRecord(entry, attempts, stop_reason)


def describe_longest_times(plan: Plan) -> str:
    """Describe the longest that a turn and the final can take."""
    load_limit_s = plan.rules.load_limit_s
    load_s, call_s = stopwatch_for(plan.rules).real_limits(plan.rules)

    def seconds(sequences: Sequence[PuzzleSequence], may_reload: bool) -> float:
        puzzles = sum(len(sequence.puzzles) for sequence in sequences)
        return (
            load_limit_s + (puzzles if may_reload else len(sequences)) * load_s + puzzles * call_s
        )

    turn_s = seconds(plan.provisional, may_reload=True)
    if not plan.rules.timer.is_exact:  # the reload that passes the limit may take as long again
        turn_s = min(turn_s, seconds(plan.provisional, may_reload=False) + 2 * load_s)
    words = f"A turn takes at most {duration(load_limit_s + turn_s)}."
    if not plan.has_final:
        return words
    entries = len(plan.competitors)
    usual, worst = (duration(entries * seconds(plan.deciding, r)) for r in (False, True))
    words += f" On one core, the final of {count_of(entries, 'entries')} takes at most {usual}"
    if usual != worst:
        words += f"; or {worst} if each keeps failing, and is slow to load"
    return f"{words}."
