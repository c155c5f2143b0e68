"""What `check` plays, and `try --cases` too: the cases, and an entry as a contest would take it."""

from dataclasses import dataclass, replace
from pathlib import Path

from egglob.baselines.file import is_baseline
from egglob.contest.planner import Planner
from egglob.entries.settings import EntrySection
from egglob.entries.submission import Submission
from egglob.games.interface import Case
from egglob.model import Plan, PuzzleSequence
from egglob.session import Session

# Time is dear here, so that a solver which sets its effort by the price is quick.
MS_PER_POINT = 0.2
TIME_LIMIT_S = 30.0


@dataclass(frozen=True, slots=True)
class Suite:
    cases: tuple[Case, ...]
    plan: Plan  # whose one sequence is the cases' puzzles


def suite_for(session: Session) -> Suite:
    """A game's cases, under a contest's limits if there is one."""
    cases = list(session.game.cases(session.plan if session.contest else None))
    sequence = PuzzleSequence("check", tuple(case.puzzle for case in cases))
    plan = session.plan_of(sequence, time_limit_s=TIME_LIMIT_S)
    return Suite(tuple(cases), replace(plan, rules=replace(plan.rules, ms_per_point=MS_PER_POINT)))


class Submissions:
    """Finds a submission by its path, with the settings that a contest file gives it."""

    def __init__(self, contest: Path | None) -> None:
        lists_entries = contest and not (contest.is_dir() or is_baseline(contest))
        listed = Planner(contest).submissions() if contest and lists_entries else []
        self._listed = {submission.identity[0]: submission for submission in reversed(listed)}

    def named(self, name: str, matched: bool = False, is_stray_link: bool = False) -> Submission:
        # A file's name need not be Unicode, as a contest file's text is.
        section = EntrySection.model_construct(path=name)
        plain = Submission(Path(name), section, matched, is_stray_link=is_stray_link)
        return plain if plain.is_builtin else self._listed.get(plain.identity[0], plain)
