"""What any page may say of a contest, apart from its puzzles and results."""

from datetime import datetime
from typing import NamedTuple

from egglob import stages
from egglob.figures import puzzle_called
from egglob.games.registry import load_game
from egglob.output.tables import records
from egglob.results.standings import Standings


class Notice(NamedTuple):
    at: datetime  # in the contest's zone
    kind: str  # announcement, or a kind of the record's: amendment or schedule
    text: str
    reason: str = ""


class Outline:
    """It is small and plain, so that a server's judge can pass it to the web's process."""

    def __init__(self, standings: Standings) -> None:
        [run], competitors = standings.runs, standings.competitors
        assert competitors.is_public
        game = load_game(run.game)
        self.name, self.nouns, self.anonymous = run.name, standings.nouns, standings.anonymous
        self.scoring, self.rules = game.scoring, standings.prices.applied_to(run.rules)
        self.stage, self.schedule, self.in_final = run.stage, run.schedule, run.in_final
        self.submissions_per_day = run.submissions_per_day
        self.practice_per_day = run.practice_per_day

        #: The names of the sequences that are secret, and of the finals that are still to come.
        self.secret = run.secret_names
        self.finals_to_come = [seq.name for seq in run.sequences if seq.final and not run.in_final]
        public = {p.number: p for part in run.due if not part.secret for p in part.puzzles}
        self.has_sizes = any(puzzle.size for puzzle in public.values())
        #: Whether each puzzle is its own attachment, which its grid only stands for.
        self.puzzles_are_files = "grid" in self.nouns.hidden

        #: The reason for each void puzzle that is public, and what that puzzle is called.
        self.voids = {
            n: competitors.reason_shown(why) for n, why in run.voids.items() if n in public
        }
        self.void_names = {n: puzzle_called(n, public[n].name, "Puzzle") for n in self.voids}
        ranking = standings.deciding_puzzles(run)
        self.secret_void_count = len(ranking & run.voids.keys() - self.voids.keys())

        in_zone = run.schedule.in_zone
        self._notices = [
            Notice(in_zone(at), "announcement", text) for at, text in run.events.announcements()
        ]
        amendments = records(run.events.amendments())
        for row in (row for row in amendments if row["kind"] != "release"):
            reason = competitors.reason_shown(row["reason"], row["is_personal"])
            self._notices.append(Notice(in_zone(row["made"]), row["kind"], row["changes"], reason))
        self._notices.sort(key=lambda notice: notice.at)

    def notices(self) -> list[Notice]:
        """The amendments, and the announcements whose time has come. The newest is first."""
        return [
            notice
            for notice in reversed(self._notices)
            if notice.kind != "announcement" or stages.has_passed(notice.at)
        ]
