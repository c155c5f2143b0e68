"""A contest's status: its stage, its queue, and any mistake that its server has found."""

import contextlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from egglob.figures import duration, moment
from egglob.model import Nouns
from egglob.output.files import is_locked, write_atomically
from egglob.output.tables import as_text, display
from egglob.results.store.opening import JUDGING, SERVING
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import Upload, UploadState
from egglob.stages import Schedule

_MISTAKE_FILE = "mistake.txt"  # in the folder that a server keeps locked
_UNJUDGED = "The judge failed at these. Its log says why, and `egglob run` tries them again:"


@dataclass(frozen=True)
class Status:
    stage: str
    released: bool
    closes: str | None
    #: The `sender` and `until` of each extension.
    extensions: list[dict[str, str]]
    serving: bool
    #: An error in the contest file. The server goes on as it was until that is fixed.
    mistake: str | None
    #: The uploads in order of play: `id`, `sender`, `sender_id`, `file`, `received`, `state`,
    #: `playing_s`, `failed_tries` and `practice`.
    queue: list[dict[str, Any]]
    #: What plays outside the queue, such as the final: `entry`, `sequence`, `played`, `puzzles`,
    #: and `playing_s` since the judge began on all that.
    heats: list[dict[str, Any]]
    #: The uploads at which the judge failed, and which may yet count: `id`, `sender` and `file`.
    unjudged: list[dict[str, str]]

    def __str__(self) -> str:
        lines = [f"Stage: {self.stage}" + (", and released" if self.released else "")]
        lines += [f"Close: {moment(self.closes)}"] if self.closes else []
        lines += [f"  For {row['sender']}: {moment(row['until'])}" for row in self.extensions]
        lines += [f"Server: {'running' if self.serving else 'not running'}"]
        waiting = self.mistake and f"It goes on as it was until this is mended:\n{self.mistake}"
        heats = "\n".join(
            "{entry} has played {played:,} of {puzzles:,} in {sequence}.".format(**row)
            for row in self.heats
        )
        heats = heats and f"Playing for {duration(self.heats[0]['playing_s'])}:\n{heats}"
        failed = "".join("\n  {sender}: {file} ({id})".format(**row) for row in self.unjudged)
        failed = failed and f"{_UNJUDGED}{failed}"
        parts = ["\n".join(lines), waiting, failed, heats, self._queue_as_text()]
        return "\n\n".join(filter(None, parts))

    def _queue_as_text(self) -> str:
        if not self.queue:
            return "The queue is empty."
        table = pd.DataFrame(self.queue).drop(columns=["playing_s", "sender_id"])
        table["state"] = [
            f"playing for {duration(row['playing_s'])}"
            if row["state"] == UploadState.PLAYING
            else "queued"
            for row in self.queue
        ]
        table["practice"] = table["practice"].map({True: "yes", False: ""})
        hidden = [name for name in ("failed_tries", "practice") if not table[name].any()]
        return as_text(display(table.drop(columns=hidden), Nouns()))


def read_status(run: StoredRun) -> Status:
    is_served, mistake = is_locked(run.folder / SERVING), ""
    with contextlib.suppress(FileNotFoundError):
        mistake = (run.folder / SERVING / _MISTAKE_FILE).read_text("utf-8") if is_served else ""
    is_judged = is_locked(run.folder / JUDGING)  # or else a killed judge left it playing
    queue = [_queue_row(upload, is_judged, run.schedule) for upload in run.events.queue()]
    standing = (stored for stored in run.events.rulings() if not stored.withdrawn)
    return Status(
        stage=run.schedule.stage_now(run.stage).value,
        released=bool(run.secrecy.released_grids and not run.secret_names),
        closes=run.schedule.closes.isoformat() if run.schedule.closes else None,
        extensions=[
            {"sender": stored.name, "until": run.schedule.in_zone(stored.ruling.until).isoformat()}
            for stored in standing
            if stored.name and stored.ruling.until
            if run.schedule.closes_for(stored.ruling.until) != run.schedule.closes
        ],
        serving=is_served,
        mistake=mistake or None,
        queue=sorted(queue, key=lambda row: row["state"] != UploadState.PLAYING),
        heats=[
            {"entry": entry, "sequence": sequence, "played": played, "puzzles": puzzles}
            | {"playing_s": _seconds_since(began)}
            for entry, sequence, played, puzzles, began in run.events.unfinished_plays()
            if is_judged and not any(row["state"] == UploadState.PLAYING for row in queue)
        ],
        unjudged=[{"id": u.id, "sender": u.sender, "file": u.file} for u in run.events.unjudged()],
    )


def save_mistake(folder: Path, mistake: str) -> None:
    """Save an error in the contest file for `status` to show. "" clears it."""
    path = folder / SERVING / _MISTAKE_FILE
    with contextlib.suppress(OSError):  # the log has it too
        if mistake:
            write_atomically(path, mistake.encode(errors="backslashreplace"))
        else:
            path.unlink()


def _seconds_since(time: str) -> float:
    return max(0, (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds())


def _queue_row(upload: Upload, is_judged: bool, schedule: Schedule) -> dict[str, Any]:
    began = upload.began if is_judged and upload.state == UploadState.PLAYING else None
    return {
        **{key: getattr(upload, key) for key in ("id", "sender", "sender_id", "file")},
        "received": schedule.in_zone(upload.received).isoformat(timespec="milliseconds"),
        "state": (UploadState.PLAYING if began else UploadState.QUEUED).value,
        "playing_s": began and _seconds_since(began),
        "failed_tries": upload.tries - bool(began),
        "practice": bool(upload.practice),
    }
