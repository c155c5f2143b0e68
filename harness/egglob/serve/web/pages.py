"""The routes for a browser. Its token is in a cookie, which no script and no API route reads."""

import mimetypes
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import pandas as pd
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup
from starlette.exceptions import HTTPException

from egglob import stages
from egglob.figures import duration, moment
from egglob.inputs import limits
from egglob.model import Nouns, digest_of
from egglob.output.tables import Display, display
from egglob.results.store.tokens import Sender
from egglob.results.store.uploads import Upload
from egglob.results.wording import VERDICTS
from egglob.serve.snapshot import Snapshot, live_template
from egglob.serve.web.desk import TOO_LARGE, Desk
from egglob.serve.web.guards import read_form
from egglob.serve.web.receipts import (
    Standing,
    Submission,
    has_feedback,
    receipt,
    standing_of,
    with_feedback,
)
from egglob.stages import Stage
from egglob_reports.feedback import failures_of
from egglob_reports.templates import display_secret
from egglob_reports.view import View

_COOKIE = "egglob"
_SIGN_IN_BYTES = 4096
_FOR_ALL = ("name", "in_final", "standings", "rules")  # of a snapshot


def routes(desk: Desk) -> APIRouter:
    pages = APIRouter(include_in_schema=False)

    @pages.api_route("/", methods=["GET", "HEAD"])
    async def home(request: Request) -> Response:
        page = Page(desk, request)
        return page.unchanged(desk.latest().mark) or page.render("home.html")

    @pages.post("/sign-in")
    async def sign_in(request: Request) -> Response:
        form = await read_form(request, _SIGN_IN_BYTES, "this is too long for a token")
        await desk.require_sender(request, token := str(form.get("token", "")).strip())
        response = RedirectResponse("/submissions", 303)
        is_secure = request.url.scheme == "https"
        response.set_cookie(_COOKIE, token, secure=is_secure, httponly=True, samesite="strict")
        return response

    @pages.post("/sign-out")
    async def sign_out() -> Response:
        (response := RedirectResponse("/", 303)).delete_cookie(_COOKIE)
        return response

    @pages.post("/submissions")
    async def submit(request: Request) -> Response:
        sender = await desk.require_sender(request, request.cookies.get(_COOKIE, ""))
        upload = await desk.take(request, sender, limits.ENTRY_FILES)
        return RedirectResponse(f"/submissions/{upload.id}", 303)

    @pages.get("/submissions")
    async def submissions(request: Request) -> Response:
        sender = (page := Page(desk, request)).require_sender()
        uploads, places = await desk.look_up(sender)
        own = page.shown.own_rows.get(sender.key, {})
        if unchanged := page.unchanged(uploads, places, *map(own.get, Standing.model_fields)):
            return unchanged
        versions = frozenset(u.version for u in uploads if u.version and has_feedback(u))
        key = versions, max((u.finished for u in uploads if has_feedback(u)), default=0)
        totals = await desk.prepared(sender, key, lambda view: view.totals_of(versions))
        rows = [receipt(upload, places.get(upload.id), totals) for upload in uploads]
        return page.render("submissions.html", submissions=rows)

    @pages.get("/submissions/{upload_id}")
    async def submission(request: Request, upload_id: str) -> Response:
        sender = (page := Page(desk, request)).require_sender()
        [upload], places = await desk.look_up(sender, upload_id)
        place = places.get(upload.id)
        if unchanged := page.unchanged(upload, place):
            return unchanged
        totals, feedback = {}, ""
        if has_feedback(upload):
            version, key = upload.version or 0, (upload.id, upload.finished)
            totals = await desk.prepared(sender, ("totals", key), lambda v: v.totals_of([version]))
            feedback = await desk.prepared(sender, ("html", key), partial(_feedback, upload))
        return page.render(
            "submission.html",
            its=receipt(upload, place, totals),
            own_row=standing_of(upload, page.shown),
            feedback=feedback,
        )

    @pages.get("/downloads/{name}")
    async def download(name: str) -> Response:
        if (content := desk.latest().downloads.get(name)) is None:
            raise HTTPException(404, "there is no such download")
        if opens := _opening_to_come(desk.latest()):
            raise HTTPException(403, f"the contest opens on {moment(opens)}")
        return Response(content, media_type=mimetypes.guess_type(name)[0])

    for name, kind in (("live.css", "text/css"), ("live.js", "text/javascript")):
        pages.add_route(f"/{name}", Response(live_template(name).render(), media_type=kind))  # type: ignore[arg-type]
    return pages


class Page:
    """One answer to a browser."""

    def __init__(self, desk: Desk, request: Request) -> None:
        self.shown, self._since = desk.latest(), request.query_params.get("since")
        token = request.cookies.get(_COOKIE)
        self._sender = desk.sender_with(token) if token else None
        extension = desk.extension_of(self._sender) if self._sender else None
        self._hours, self._is_open = _hours(self.shown, extension)
        self._mark = ""

    def require_sender(self) -> Sender:
        if self._sender is None:
            raise HTTPException(401, "give your token to see your submissions")
        return self._sender

    def unchanged(self, *facts: object) -> Response | None:
        """Note what the page rests on. If the browser has that already, say no more than so."""
        self._mark = digest_of(repr([self._hours, self._sender, self.shown.in_final, *facts]))[:16]
        return Response(status_code=204) if self._mark == self._since else None

    def render(self, name: str, status: int = 200, **values: Any) -> Response:
        page = live_template(name).render(
            shown={key: getattr(self.shown, key) for key in _FOR_ALL},
            own=self._sender and self.shown.own_rows.get(self._sender.key),
            local=self._local,
            sender=self._sender,
            mark=self._mark,
            hours=self._hours,
            is_open=self._is_open,
            most_bytes=limits.UPLOAD_BYTES,
            too_large=TOO_LARGE,
            **values,
        )
        return HTMLResponse(page, status)

    def _local(self, time: str) -> str:
        """In the zone of the close."""
        closes = self.shown.schedule.closes
        return moment(datetime.fromisoformat(time).astimezone(closes.tzinfo if closes else UTC))


def _feedback(upload: Upload, view: View) -> str:
    judged = view.judged(upload.version or 0)
    found = with_feedback(upload, judged)
    cut_logs = {result.puzzle: result.log for result in found.results}
    failures = failures_of(judged.rows, view) if found.results else []
    return Markup(
        live_template("result.html").render(
            its=found,
            puzzles=_each_puzzle(found, view.nouns),
            secret=display_secret(judged.secret, view),
            failures=[row | {"log": cut_logs[row["puzzle"]]} for row in failures],
        )
    )


def _each_puzzle(submission: Submission, nouns: Nouns) -> Display:
    columns = ["sequence", "puzzle", "verdict", "word_points", "time_ms", "score"]
    table = pd.DataFrame(
        [its.model_dump() for its in submission.results], columns=[*columns, "void"]
    )
    table["verdict"] = table["verdict"].map(VERDICTS).mask(table["void"].astype(bool), "void")
    return display(table[columns].convert_dtypes(convert_string=False), nouns)


def _opening_to_come(shown: Snapshot) -> datetime | None:
    return shown.schedule.opens if shown.schedule.stage_now(shown.stage) is Stage.WAITING else None


def _hours(shown: Snapshot, extension: datetime | None) -> tuple[str, bool]:
    """Where the contest stands for one reader, and whether it takes their submissions."""
    closes = shown.schedule.closes_for(extension)
    if opens := _opening_to_come(shown):
        return f"The contest opens in {_time_until(opens)}, on {moment(opens)}.", False
    if not closes:
        return "The contest is open.", True
    contest = (
        "The contest" if closes == shown.schedule.closes else "With your extension, the contest"
    )
    if not (shown.stage.has_closed or stages.has_passed(closes)):
        return f"{contest} closes in {_time_until(closes)}, on {moment(closes)}.", True
    results = (
        "These are its results" if shown.stage is Stage.OVER else "Its results are still to come"
    )
    return f"{contest} closed on {moment(closes)}. {results}.", False


def _time_until(time: datetime) -> str:
    """In whole minutes, so that the page does not change every second."""
    minutes = (time - stages.now()) // timedelta(minutes=1)
    return duration(60 * minutes) if minutes > 0 else "less than a minute"
