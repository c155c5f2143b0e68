"""The routes for a browser. Its token is in a cookie, which no script and no API route reads."""

import functools
import mimetypes
from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from egglob import stages
from egglob.figures import count_of, moment
from egglob.inputs import limits
from egglob.model import Nouns, digest_of
from egglob.output.tables import Display, display
from egglob.results.store.tokens import Sender
from egglob.results.store.uploads import State, Upload
from egglob.results.wording import VERDICTS
from egglob.serve.snapshot import Snapshot, live_template
from egglob.serve.web.desk import TOO_LARGE, Desk
from egglob.serve.web.guards import read_form
from egglob.serve.web.receipts import Standing, Submission, in_full, receipt, summary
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
        uploads = desk.sent_by(sender)
        places = desk.places_in_queue(uploads)

        def listed(view: View) -> Response:
            totals = view.totals_of({its.version for its in uploads if its.version})
            rows = [
                summary(its, totals)
                if its.state == State.DONE
                else receipt(its, places.get(its.id))
                for its in uploads
            ]
            return page.render("submissions.html", submissions=rows)

        own = page.shown.own_rows.get(sender.key, {})
        unchanged = page.unchanged(uploads, places, *map(own.get, Standing.model_fields))
        return unchanged or await desk.viewing(sender, listed)

    @pages.get("/submissions/{upload_id}")
    async def submission(request: Request, upload_id: str) -> Response:
        sender = (page := Page(desk, request)).require_sender()
        [upload] = desk.sent_by(sender, upload_id)
        place = desk.places_in_queue([upload]).get(upload.id)
        if unchanged := page.unchanged(upload, place):
            return unchanged
        if upload.state != State.DONE:
            return page.render("submission.html", its=receipt(upload, place))
        return await desk.viewing(sender, functools.partial(_feedback, page, upload))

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
        self._hours, self._is_open = _hours(self.shown)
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


def _feedback(page: Page, upload: Upload, view: View) -> Response:
    judged = view.judged(upload.version or 0)
    its = in_full(upload, judged, page.shown)
    return page.render(
        "submission.html",
        its=its,
        puzzles=_each_puzzle(its, view.nouns),
        secret=display_secret(judged.secret, view),
        failures=failures_of(judged.rows, view) if its.results else [],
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


def _hours(shown: Snapshot) -> tuple[str, bool]:
    """Where the contest stands, and whether it takes submissions."""
    now, closes = stages.now(), shown.schedule.closes
    if opens := _opening_to_come(shown):
        return f"The contest opens in {_span(opens - now)}, on {moment(opens)}.", False
    if not closes:
        return "The contest is open.", True
    if not shown.schedule.stage_now(shown.stage).has_closed:
        return f"The contest closes in {_span(closes - now)}, on {moment(closes)}.", True
    results = (
        "These are its results" if shown.stage is Stage.OVER else "Its results are still to come"
    )
    return f"The contest closed on {moment(closes)}. {results}.", False


def _span(time: timedelta) -> str:
    """Rounded down, in its two largest units."""
    hours, minutes = divmod(time.seconds // 60, 60)
    counts = {"day": time.days, "hour": hours} if time.days else {"hour": hours, "minute": minutes}
    words = [count_of(count, f"{unit}s") for unit, count in counts.items() if count]
    return " and ".join(words) or "less than a minute"
