"""What every page of the site has: its reader, the contest's hours, and a mark of what it shows."""

from datetime import datetime, timedelta
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from egglob import stages
from egglob.entries.members import LITTER, VENV_MARKS
from egglob.figures import duration
from egglob.inputs import limits
from egglob.lifecycle.turn import MAX_TIMEOUTS
from egglob.model import digest_of
from egglob.results.store.tokens import Sender
from egglob.serve.snapshot import PAGES
from egglob.serve.web.service import UNKNOWN_TOKEN, UploadService
from egglob.serve.web.upload_form import TOO_LARGE
from egglob.stages import Stage
from egglob_reports.templates import template

#: What the page's script checks before it sends, as attributes of the form.
_FORM = {
    "data-most": limits.UPLOAD_BYTES,
    "data-too-large": TOO_LARGE,
    "data-litter": LITTER.pattern,
    "data-venv-marks": " ".join(VENV_MARKS),
}


class Page:
    """Renders the response to one browser request."""

    def __init__(self, service: UploadService, request: Request) -> None:
        self.shown, self._request = service.latest(), request
        self._outline, self._token = self.shown.edition.outline, request.cookies.get(service.cookie)
        self._sender = sender = service.sender_with(self._token) if self._token else None
        self._opens = self._future_opening()
        uploads = service.reader
        hours, is_open = self._describe_hours(
            uploads.extension_of(sender.number) if sender else None
        )
        #: All that the templates show of this reader, and that the clock changes.
        self._facts = {
            "hours": hours,
            "is_open": is_open,
            "has_opened": not self._opens,
            "news": self._outline.notices(),
            "sender": sender,
            "bad_token": UNKNOWN_TOKEN if self._token and not sender else "",
            "author": sender and self.shown.authors.get(sender.key),
            "entry": sender and uploads.describe_entry(sender.number),
            "real": sender and uploads.allowance(sender.number, practice=False),
            "practice": sender and uploads.allowance(sender.number, practice=True),
        }
        self._mark = ""

    def require_sender(self) -> Sender:
        if self._sender is None:
            problem = UNKNOWN_TOKEN if self._token else "give your token to see your submissions"
            raise HTTPException(401, problem)
        return self._sender

    def require_opened(self) -> None:
        if self._opens:
            raise HTTPException(
                403, f"the contest opens on {self._outline.schedule.moment(self._opens)}"
            )

    def unchanged(self, *facts: object) -> Response | None:
        """A 204 response if the browser already has the page for these facts, or else None."""
        self._mark = digest_of(repr([self._facts, self.shown.edition.mark, *facts]))[:16]
        is_known = self._mark == self._request.query_params.get("since")
        return Response(status_code=204) if is_known else None

    def render(self, name: str, status: int = 200, **values: Any) -> Response:
        # Links are relative, so that they hold under any path that a proxy gives the site.
        depth = self._request.scope["raw_path"].count(b"/") - 1
        page = template(name, PAGES).render(
            self._facts | values,
            root="../" * depth or "./",
            view=self._outline,
            edition=self.shown.edition,
            standings=self.shown.standings,
            mark=self._mark,
            form=_FORM,
            max_timeouts=MAX_TIMEOUTS,
        )
        return HTMLResponse(page, status)

    def _future_opening(self) -> datetime | None:
        schedule = self._outline.schedule
        return schedule.opens if schedule.stage_now(self._outline.stage) is Stage.WAITING else None

    def _describe_hours(self, extension: datetime | None) -> tuple[str, bool]:
        """Say when the contest opens or closes for a reader, and whether they may send."""
        schedule, stage = self._outline.schedule, self._outline.stage
        if opens := self._opens:
            return f"The contest opens in {_time_until(opens)}, on {schedule.moment(opens)}.", False
        if not (closes := schedule.closes_for(extension)):
            return "The contest is open.", True
        contest = "The contest" if closes == schedule.closes else "With your extension, the contest"
        when = schedule.moment(closes)
        if not (stage.has_closed or stages.has_passed(closes)):
            return f"{contest} closes in {_time_until(closes)}, on {when}.", True
        results = "Its results are in" if stage is Stage.OVER else "Its results are still to come"
        return f"{contest} closed on {when}. {results}.", False


def _time_until(time: datetime) -> str:
    """The time left, in whole minutes so that the page does not change every second."""
    minutes = (time - stages.now()) // timedelta(minutes=1)
    return duration(60 * minutes) if minutes > 0 else "less than a minute"
