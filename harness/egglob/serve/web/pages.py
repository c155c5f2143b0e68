"""The routes for a browser. The token is in a cookie, which no script or API route reads."""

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
from egglob.results.store.uploads import Sender, Upload
from egglob.results.wording import VERDICTS
from egglob.serve.snapshot import Snapshot, live_template
from egglob.serve.web.guards import read_form
from egglob.serve.web.receipts import (
    Receipt,
    Standing,
    has_feedback,
    own_standing,
    receipt,
    with_feedback,
)
from egglob.serve.web.service import TOO_LARGE, UploadService
from egglob.stages import Stage
from egglob_reports.feedback import failures_of
from egglob_reports.templates import display_secret
from egglob_reports.view import View

_COOKIE = "egglob"
_SIGN_IN_BYTES = 4096
_SNAPSHOT_FIELDS = ("name", "in_final", "standings", "rules", "shows_values")  # for templates


def routes(service: UploadService) -> APIRouter:
    pages = APIRouter(include_in_schema=False)

    @pages.api_route("/", methods=["GET", "HEAD"])
    async def home(request: Request) -> Response:
        page = Page(service, request)
        return page.unchanged(service.latest().mark) or page.render("home.html")

    @pages.post("/sign-in")
    async def sign_in(request: Request) -> Response:
        form = await read_form(request, _SIGN_IN_BYTES, "this is too long for a token")
        await service.require_sender(request, token := str(form.get("token", "")).strip())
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
        sender = await service.require_sender(request, request.cookies.get(_COOKIE, ""))
        upload = await service.accept(request, sender, limits.ENTRY_FILES)
        return RedirectResponse(f"/submissions/{upload.id}", 303)

    @pages.get("/submissions")
    async def submissions(request: Request) -> Response:
        sender = (page := Page(service, request)).require_sender()
        uploads, places = await service.find_uploads(sender)
        own = page.shown.own_rows.get(sender.key, {})
        standing = map(own.get, Standing.model_fields)
        if unchanged := page.unchanged(uploads, places, page.shown.edition, *standing):
            return unchanged
        versions = frozenset(u.version for u in uploads if u.version and has_feedback(u))
        key = versions, max((u.finished for u in uploads if has_feedback(u)), default=0)
        totals = await service.cached(sender, key, lambda view: view.version_totals(versions))
        rows = [receipt(upload, places.get(upload.id), totals) for upload in uploads]
        return page.render("submissions.html", submissions=rows)

    @pages.get("/submissions/{upload_id}")
    async def submission(request: Request, upload_id: str) -> Response:
        sender = (page := Page(service, request)).require_sender()
        [upload], places = await service.find_uploads(sender, upload_id)
        place = places.get(upload.id)
        if unchanged := page.unchanged(upload, place, page.shown.edition):
            return unchanged
        totals, feedback = {}, ""
        if has_feedback(upload):
            version, key = upload.version or 0, (upload.id, upload.finished)
            totals = await service.cached(
                sender, ("totals", key), lambda v: v.version_totals([version])
            )
            feedback = await service.cached(sender, ("html", key), partial(_feedback_html, upload))
        return page.render(
            "submission.html",
            receipt=receipt(upload, place, totals),
            own_row=own_standing(upload, page.shown),
            feedback=feedback,
        )

    @pages.get("/downloads/{name}")
    async def download(name: str) -> Response:
        if (content := service.latest().downloads.get(name)) is None:
            raise HTTPException(404, "there is no such download")
        if opens := _future_opening(service.latest()):
            raise HTTPException(403, f"the contest opens on {moment(opens)}")
        return Response(content, media_type=mimetypes.guess_type(name)[0])

    for name, kind in (("live.css", "text/css"), ("live.js", "text/javascript")):
        pages.add_route(f"/{name}", Response(live_template(name).render(), media_type=kind))  # type: ignore[arg-type]
    return pages


class Page:
    """Renders the response to one browser request."""

    def __init__(self, service: UploadService, request: Request) -> None:
        self.shown, self._since = service.latest(), request.query_params.get("since")
        token = request.cookies.get(_COOKIE)
        self._sender = service.sender_with(token) if token else None
        extension = service.extension_of(self._sender) if self._sender else None
        self._hours, self._is_open = _describe_hours(self.shown, extension)
        self._mark = ""

    def require_sender(self) -> Sender:
        if self._sender is None:
            raise HTTPException(401, "give your token to see your submissions")
        return self._sender

    def unchanged(self, *facts: object) -> Response | None:
        """A 204 response if the browser already has the page for these facts, or else None."""
        self._mark = digest_of(repr([self._hours, self._sender, self.shown.in_final, *facts]))[:16]
        return Response(status_code=204) if self._mark == self._since else None

    def render(self, name: str, status: int = 200, **values: Any) -> Response:
        page = live_template(name).render(
            shown={key: getattr(self.shown, key) for key in _SNAPSHOT_FIELDS},
            own=self._sender and self.shown.own_rows.get(self._sender.key),
            local=self._local_time,
            sender=self._sender,
            mark=self._mark,
            hours=self._hours,
            is_open=self._is_open,
            most_bytes=limits.UPLOAD_BYTES,
            too_large=TOO_LARGE,
            **values,
        )
        return HTMLResponse(page, status)

    def _local_time(self, time: str) -> str:
        """Format a time in the zone of the contest's close."""
        closes = self.shown.schedule.closes
        return moment(datetime.fromisoformat(time).astimezone(closes.tzinfo if closes else UTC))


def _feedback_html(upload: Upload, view: View) -> str:
    judged = view.judged(upload.version or 0)
    found = with_feedback(upload, judged)
    cut_logs = {result.puzzle: result.log for result in found.results}
    failures = failures_of(judged.rows, view) if found.results else []
    return Markup(
        live_template("result.html").render(
            receipt=found,
            puzzles=_puzzle_table(found, view.nouns),
            secret=display_secret(judged.secret, view),
            failures=[row | {"log": cut_logs[row["puzzle"]]} for row in failures],
        )
    )


def _puzzle_table(submission: Receipt, nouns: Nouns) -> Display:
    columns = ["sequence", "puzzle", "puzzle_name", "verdict", "word_points", "value"]
    columns += ["time_ms", "score"]
    table = pd.DataFrame(
        [result.model_dump() for result in submission.results], columns=[*columns, "void"]
    )
    table["verdict"] = table["verdict"].map(VERDICTS).mask(table["void"].astype(bool), "void")
    return display(table[columns].convert_dtypes(convert_string=False), nouns)


def _future_opening(shown: Snapshot) -> datetime | None:
    return shown.schedule.opens if shown.schedule.stage_now(shown.stage) is Stage.WAITING else None


def _describe_hours(shown: Snapshot, extension: datetime | None) -> tuple[str, bool]:
    """A sentence on when the contest opens or closes for a reader, and whether they may submit."""
    closes = shown.schedule.closes_for(extension)
    if opens := _future_opening(shown):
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
    """The time left, in whole minutes so that the page does not change every second."""
    minutes = (time - stages.now()) // timedelta(minutes=1)
    return duration(60 * minutes) if minutes > 0 else "less than a minute"
