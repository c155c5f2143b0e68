"""`egglob submit`: send an entry to a live contest, and wait for its results."""

import contextlib
import hashlib
import logging
import os
import time
from pathlib import Path

from egglob.commands.connection import Connection, Reply
from egglob.commands.wording import paragraphs, table
from egglob.entries.reader import bare_name, files_to_upload
from egglob.entries.revisions import on_disk
from egglob.errors import InputError, JudgeError
from egglob.figures import figure, moment, ordinal, points
from egglob.inputs import limits
from egglob.inputs.text import read_bytes
from egglob.model import Verdict
from egglob.options import AnyPath
from egglob.output.escaping import gist, shorten
from egglob.output.files import zipped

log = logging.getLogger(__name__)

_ASK_EVERY_S = 0.25, 2  # at first, and at most


def submit(
    entry: AnyPath,
    *,
    server: str | None = None,
    token: str | None = None,
    wait: bool = False,
    practice: bool = False,
) -> Reply:
    """Send an entry to a live contest, and return the submission as the server gives it."""
    name, content = _packed(Path(entry))
    server = (server or os.environ.get("EGGLOB_SERVER", "")).strip()
    token = (token or os.environ.get("EGGLOB_TOKEN", "")).strip()
    with contextlib.closing(Connection(server, token)) as contest:
        found = contest.send(name, content, {"practice": "true"} if practice else {})
        if practice and not found.get("practice"):
            raise InputError(
                f"this server is too old to know of practice, so it took {found['id']} as a real"
                " submission, which counts if it works. If another entry should count, send that"
                " one again. To practise, ask the organiser to upgrade egglob."
            )
        if found["sha256"] != hashlib.sha256(content).hexdigest():
            raise JudgeError("the server received other bytes than were sent; send it again")
        told, pause_s = "", _ASK_EVERY_S[0]
        while wait and found["state"] in ("queued", "playing"):
            if told != (told := state_of(found)):
                log.info("%s: %s", found["id"], told)
            time.sleep(pause_s := min(pause_s * 1.1, _ASK_EVERY_S[1]))
            found = contest.latest()
    return found


def state_of(found: Reply) -> str:
    if found["place"]:
        return f"queued, at place {found['place']}"
    return "replaced" if found["state"] == "superseded" else str(found["state"])


def _packed(entry: Path) -> tuple[str, bytes]:
    with on_disk(entry) as path:
        sent = files_to_upload(path) if path.is_dir() else path
        if isinstance(sent, Path):
            name, content = sent.name, read_bytes(sent, limits.UPLOAD_BYTES)
        else:
            name, content = f"{bare_name(path)}.zip", zipped(sent)
    return name.encode(errors="replace").decode(), content


_OUTCOMES = {
    "build_error": "It did not build.",
    "stopped": "It was stopped, since {reason}.",
    "rejected": "The organiser has rejected it. The reason: {reason}",
    "judge_error": "The judge failed at it, which is not counted against you. It will be played"
    " again, or you may send it anew.",
}


def render(found: Reply) -> str:
    """The receipt, and the results if it has been played."""
    kind = "Practice submission" if found.get("practice") else "Submission"
    receipt = [
        f"{kind} {found['id']}: {found['file']}, {state_of(found)}",
        f"Received {moment(found['received'])}, with SHA-256 {found['sha256']}",
    ]
    if "left" in found:
        receipt.append(f"{kind}s left: {found['left']:,} (the limit is for any 24 hours)")
    secret = [
        f"On the secret puzzles of {row['sequence']}: {points(row['score'])}"
        + "".join(f"; {verdict}: {count:,}" for verdict, count in row["failures"].items())
        for row in found["secret"]
    ]
    standing = found["standing"] or {}
    parts = [
        "\n".join(receipt),
        found["build_log"],
        _table(found["results"]),
        "\n".join(secret),
        " ".join(filter(None, [_outcome(found), _what_counts(found)])),
        _standing(standing) if standing else "",
        f"The organiser's reason: {reason}" if (reason := standing.get("reason")) else "",
    ]
    return paragraphs(parts)


def _outcome(found: Reply) -> str:
    if found["state"] == "superseded":
        return "A later submission of yours replaced it before it had played."
    if found["score"] is not None:
        return f"Score: {points(found['score'])}. Failures: {found['failures']:,}."
    return _OUTCOMES.get(found["outcome"], "").format(reason=found.get("reason"))


def _what_counts(found: Reply) -> str:
    if found.get("practice"):
        return "This is practice: it is scored on the public puzzles only, and never counts."
    if found["state"] == "superseded":
        return "It plays only if that one does not work."
    if found["outcome"] in ("build_error", "stopped"):
        return "Any earlier entry of yours still counts."
    if found["outcome"] == "ok" and not found["counts"]:
        return "Another entry of yours counts in its place."
    return ""


def _standing(row: Reply) -> str:
    if not row["rank"]:
        return f"You have no rank: {row['status']}."
    ruled = (
        f", after an adjustment of {figure(row['adjustment'], 2, signed=True)}"
        if row["adjustment"]
        else ""
    )
    return f"You are {ordinal(row['rank'])} as {row['entry']}, with {points(row['score'])}{ruled}."


def _table(results: list[Reply]) -> str:
    rows = [
        {
            "puzzle": row["puzzle"],
            "puzzle_name": row.get("puzzle_name"),  # which an older server does not send
            "verdict": "void" if row["void"] else row["verdict"],
            "value": row["word_points"] if row["verdict"] == Verdict.OK else None,
            "time_ms": row["time_ms"],
            "score": row["score"],
            "detail": shorten(gist(row["detail"]), 100),
        }
        for row in results
    ]
    return table(rows) if rows else ""
