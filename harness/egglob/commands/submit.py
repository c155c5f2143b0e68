"""`egglob submit`: send an entry to a live contest, and wait for its results."""

import hashlib
import logging
import os
import re
import secrets
import time
from pathlib import Path
from typing import Any

import httpx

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

Reply = dict[str, Any]  # a submission, as the server gives it

_ANSWER_S = 60
_RESTART_S = 120  # for which a server that has been reached may be away
_FROM_A_PROXY = (502, 503, 504)  # whose server is away
_ASK_EVERY_S = 0.25, 2  # at first, and at most


def submit(
    entry: AnyPath, *, server: str | None = None, token: str | None = None, wait: bool = False
) -> Reply:
    """Send an entry to a live contest, and return the submission as the server gives it."""
    name, content = _packed(Path(entry))
    with _client(server, token) as client:
        # With the key it is safe to send again, if the answer is lost.
        upload = {
            "files": {"file": (name, content)},
            "headers": {"Idempotency-Key": secrets.token_hex()},
        }
        found = _ask(client, "POST", "api/submissions", **upload)
        if found["sha256"] != hashlib.sha256(content).hexdigest():
            raise JudgeError("the server received other bytes than were sent; send it again")
        told, pause_s = "", _ASK_EVERY_S[0]
        while wait and found["state"] in ("queued", "playing"):
            if told != (told := state_of(found)):
                log.info("%s: %s", found["id"], told)
            time.sleep(pause_s := min(pause_s * 1.1, _ASK_EVERY_S[1]))
            found = _ask(client, "GET", f"api/submissions/{found['id']}")
    return found


def state_of(found: Reply) -> str:
    return f"queued, at place {found['place']}" if found["place"] else str(found["state"])


def _packed(entry: Path) -> tuple[str, bytes]:
    with on_disk(entry) as path:
        sent = files_to_upload(path) if path.is_dir() else path
        if isinstance(sent, Path):
            name, content = sent.name, read_bytes(sent, limits.UPLOAD_BYTES)
        else:
            name, content = f"{bare_name(path)}.zip", zipped(sent)
    return name.encode(errors="replace").decode(), content


def _client(server: str | None, token: str | None) -> httpx.Client:
    server = (server or os.environ.get("EGGLOB_SERVER", "")).strip()
    token = (token or os.environ.get("EGGLOB_TOKEN", "")).strip()
    if not re.fullmatch(r"(?i)https?://[^\s?#]+(#.*)?", server):
        raise InputError(
            "give the contest's address, from http:// or https://, by --server or EGGLOB_SERVER"
        )
    if not token:
        raise InputError("give the token that the organiser sent you, by --token or EGGLOB_TOKEN")
    if odd := re.search(r"\W", token, re.ASCII):
        raise InputError(f"a token has only letters, digits and _, and this one has {odd[0]!r}")
    try:
        return httpx.Client(
            base_url=server.partition("#")[0],
            headers={"Authorization": f"Bearer {token}"},
            timeout=_ANSWER_S,
        )
    except httpx.InvalidURL as error:
        raise InputError(f"{server} is no address: {error}") from None


def _ask(client: httpx.Client, method: str, path: str, **request: Any) -> Reply:
    deadline, may_have_arrived = time.monotonic() + _RESTART_S, method == "GET"
    while True:
        try:
            answer = client.request(method, path, **request)
            is_paced = method == "GET" and answer.status_code == 429
            if not (is_paced or answer.status_code in _FROM_A_PROXY):
                return _submission_in(answer)
            trouble, may_have_arrived = f"it answers {answer.status_code}", True
        except httpx.HTTPError as error:
            trouble = str(error) or type(error).__name__
            may_have_arrived |= not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        if not may_have_arrived or time.monotonic() > deadline:
            raise JudgeError(f"can't reach {client.base_url}: {trouble}")
        time.sleep(1)


def _submission_in(answer: httpx.Response) -> Reply:
    if answer.is_redirect:
        raise InputError(
            f"the server has moved to {answer.headers.get('location')}; give that address"
        )
    try:
        found: Reply = answer.json()
        said = found["detail" if answer.is_error else "sha256"]
    except (ValueError, LookupError, TypeError):
        problem = f"{answer.url} answers {answer.status_code} {answer.reason_phrase}"
        raise InputError(
            f"{problem}, and not as egglob would; give the address of the contest's page"
        ) from None
    if answer.is_error:
        raise (JudgeError if answer.is_server_error else InputError)(f"the server refused: {said}")
    return found


_OUTCOMES = {
    "build_error": "It did not build, so any earlier entry of yours still counts.",
    "stopped": "It was stopped, since {reason}. Any earlier entry of yours still counts.",
    "rejected": "The organiser has rejected it. The reason: {reason}",
    "judge_error": "The judge failed at it, which is not counted against you. It will be played"
    " again, or you may send it anew.",
}


def render(found: Reply) -> str:
    """The receipt, and the results if it has been played."""
    receipt = [
        f"Submission {found['id']}: {found['file']}, {state_of(found)}",
        f"Received {moment(found['received'])}, with SHA-256 {found['sha256']}",
    ]
    secret = [
        f"On the secret puzzles of {row['sequence']}: {points(row['score'])}"
        + "".join(f"; {verdict}: {count:,}" for verdict, count in row["failures"].items())
        for row in found["secret"]
    ]
    last = _OUTCOMES.get(found["outcome"], "").format(reason=found.get("reason"))
    if found["score"] is not None:
        last = f"Score: {points(found['score'])}. Failures: {found['failures']:,}."
    if found["outcome"] == "ok" and not found["counts"]:
        last += " Another entry of yours counts in its place."
    if found["state"] == "superseded":
        last = "A later submission of yours replaced it. It plays only if that one does not work."
    standing = found["standing"] or {}
    parts = [
        "\n".join(receipt),
        found["build_log"],
        _table(found["results"]),
        "\n".join(secret),
        last,
        _standing(standing) if standing else "",
        f"The organiser's reason: {reason}" if (reason := standing.get("reason")) else "",
    ]
    return paragraphs(parts)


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
