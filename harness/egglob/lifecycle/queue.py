"""Play the uploads whose turn it is, by the rules and puzzles that the run has stored."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from egglob.competitor import Competitor
from egglob.entries.settings import EntrySection
from egglob.entries.submission import Submission
from egglob.games.registry import game_named
from egglob.judging.collector import Keeper
from egglob.judging.contest import Recorder, RunOptions, place_for, play_wanted
from egglob.judging.heat import Heat
from egglob.judging.line_up import ToPlay
from egglob.model import Attempt, Entry, Plan, Verdict
from egglob.output.escaping import gist
from egglob.results.store.entries import store_version, version_of
from egglob.results.store.plays import Plays
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import transaction
from egglob.results.store.uploads import Upload, Uploads
from egglob.results.store.writer import Writer
from egglob.results.wording import VERDICTS

log = logging.getLogger(__name__)


class QueueRunner:
    """Plays the queue. Recreate it after the contest file changes."""

    def __init__(
        self, folder: Path, uploads: Uploads, options: RunOptions, private: Sequence[str]
    ) -> None:
        self._run, self._uploads = StoredRun(folder), uploads
        self._options = replace(options, heat_size=1)
        self._private = (*private, str(folder.resolve()))

    def play_next(self, alone: bool = False) -> None:
        """Play an upload for each job, or one `alone`.

        Nothing is stored until all is played, so the run's leaderboard is whole at every moment.
        """
        run, played = self._run, _Played()
        with place_for(None, run.rules, self._options, self._private) as place:
            taken = self._uploads.begin_turn(1 if alone else place.slots())
            entries = tuple(map(self._entry_of, taken))
            plan = Plan(run.name, run.game, run.rules, entries, run.sequences)
            new = [entry for entry in entries if not self._has_played(entry, plan)]
            wanted = [ToPlay(sequence, new) for sequence in run.due]
            play_wanted(plan, wanted, place, played, self._options)
        with transaction(self._uploads.database) as database:
            versions = {entry.key: store_version(database, entry) for entry in entries}
            played.hand_to(Recorder(Writer(database, run.rules)))
            for upload, entry in zip(taken, entries, strict=True):
                outcome = self._outcome(upload, played.attempts_of(entry))
                self._uploads.finish(upload, entry, versions[entry.key], outcome)

    def _has_played(self, entry: Entry, plan: Plan) -> bool:
        """As in any run, code that is sent again keeps its results."""
        if not version_of(self._uploads.database, entry):
            return False
        plays = Plays(self._uploads.database, plan.rules, plan.sequences)
        return not any(plays.why_to_play(entry, sequence) for sequence in self._run.due)

    def _entry_of(self, upload: Upload) -> Entry:
        """Read it as a file in an inbox is read."""
        with tempfile.TemporaryDirectory(prefix="egglob-upload-") as inbox:
            (path := Path(inbox, upload.file)).write_bytes(self._uploads.content_of(upload))
            owner = Competitor(upload.key, upload.sender)
            sent = Submission(path, EntrySection(path=str(path)), matched=True, owner=owner)
            entry = sent.read(game_named(self._run.game))
        return replace(entry, key=upload.key, sha256=upload.sha256, upload=upload.number)

    def _outcome(self, upload: Upload, attempts: list[Attempt]) -> Verdict:
        sent = f"{upload.sender}: {upload.file}"
        for finding, puzzle in ((its.finding, its.puzzle) for its in attempts):
            if finding.verdict is Verdict.BUILD_ERROR:
                log.info("%s %s (%s)", sent, VERDICTS[finding.verdict], upload.id)
                return finding.verdict
            if finding.verdict is Verdict.JUDGE_ERROR and puzzle not in self._run.voids:
                log.warning(
                    "%s could not be judged (%s): %s", sent, upload.id, gist(finding.detail)
                )
                return finding.verdict
        log.info("%s has played (%s)", sent, upload.id)
        return Verdict.OK


class _Played(Keeper):
    """Holds the attempts of heats of one entry each."""

    def __init__(self) -> None:
        self._heats: dict[Heat, list[Attempt]] = {}

    def start(self, heat: Heat) -> None:
        self._heats[heat] = []

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        self._heats[heat].append(attempt)

    def attempts_of(self, entry: Entry) -> list[Attempt]:
        return [one for heat, its in self._heats.items() if heat.entries[0] is entry for one in its]

    def hand_to(self, keeper: Keeper) -> None:
        for heat, attempts in self._heats.items():
            keeper.start(heat)
            for attempt in attempts:
                keeper.add(heat, heat.entries[0], attempt)
            keeper.end(heat)
