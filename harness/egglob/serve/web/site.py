"""The routes for a browser. The token is in a cookie, which no script or API route reads."""

import mimetypes
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from egglob.inputs import limits
from egglob.results.store.tokens import Sender
from egglob.results.store.uploads import Upload, UploadOutcome
from egglob.results.submissions import Total
from egglob.serve.snapshot import PAGES, Snapshot
from egglob.serve.web.guards import INLINE_POLICY, read_form
from egglob.serve.web.page import Page
from egglob.serve.web.receipts import has_feedback, judged_upload, receipt
from egglob.serve.web.service import UploadService
from egglob_reports.own_results import answers_html, results_html
from egglob_reports.templates import template

_SIGN_IN_BYTES = 4096


def routes(service: UploadService) -> APIRouter:
    site = APIRouter(include_in_schema=False)

    @site.api_route("/", methods=["GET", "HEAD"])
    async def home(request: Request) -> Response:
        page = Page(service, request)
        return page.unchanged(page.shown.mark) or page.render("home.html")

    @site.get("/statement")
    async def statement(request: Request) -> Response:
        (page := Page(service, request)).require_opened()
        return page.unchanged() or page.render("statement.html")

    @site.get("/report")
    async def report() -> Response:
        if not (page := service.latest().edition.report):
            raise HTTPException(404, "the report comes when the organiser releases the puzzles")
        return HTMLResponse(page, headers={"content-security-policy": INLINE_POLICY})

    @site.get("/downloads/{name}")
    async def download(request: Request, name: str) -> Response:
        (page := Page(service, request)).require_opened()
        if (content := page.shown.edition.downloads.get(name)) is None:
            raise HTTPException(404, "there is no such download")
        return Response(content, media_type=mimetypes.guess_type(name)[0])

    @site.post("/sign-in")
    async def sign_in(request: Request) -> Response:
        form = await read_form(request, _SIGN_IN_BYTES, "this is too long for a token")
        await service.require_sender(request, token := str(form.get("token", "")).strip())
        # With no path it holds for the contest's own, wherever a proxy has put that. It is lax, so
        # that it comes along on a link from another site.
        response, is_secure = _see_other("submissions"), request.url.scheme == "https"
        response.set_cookie(
            service.cookie, token, path=None, secure=is_secure, httponly=True, samesite="lax"
        )
        return response

    @site.post("/sign-out")
    async def sign_out() -> Response:
        (response := _see_other("./")).set_cookie(service.cookie, max_age=0, path=None)
        return response

    @site.post("/submissions")
    async def submit(request: Request) -> Response:
        sender = await service.require_sender(request, request.cookies.get(service.cookie, ""))
        upload = await service.accept(request, sender, limits.ENTRY_FILES)
        return _see_other(f"submissions/{upload.id}")

    @site.get("/submissions")
    async def submissions(request: Request) -> Response:
        sender = (page := Page(service, request)).require_sender()
        (uploads, places), shown = await service.find_uploads(sender), page.shown
        if unchanged := page.unchanged(uploads, places, shown.scores_mark):
            return unchanged
        await service.pace(sender)
        versions = frozenset(u.version for u in uploads if u.version and has_feedback(u))
        last = max((upload.finished for upload in uploads if has_feedback(upload)), default=0)
        key = versions, last, shown.scores_mark
        totals = await service.cached(sender, key, lambda view: view.version_totals(versions))
        rows = [receipt(u, shown, places.get(u.id), totals.get(u.version or 0)) for u in uploads]
        return page.render("submissions.html", submissions=rows)

    @site.get("/submissions/{upload_id}")
    async def submission(request: Request, upload_id: str) -> Response:
        sender = (page := Page(service, request)).require_sender()
        ([upload], places), shown = await service.find_uploads(sender, upload_id), page.shown
        if unchanged := page.unchanged(upload, places, shown.scores_mark, shown.best_mark):
            return unchanged
        start = request.query_params.get("from", "")[:9]
        total, results = await _results(
            service, sender, upload, shown, int(start) if start.isdecimal() else 0
        )
        found = receipt(upload, shown, places.get(upload.id), total)
        return page.render("submission.html", receipt=found, results=results)

    for name, kind in (("live.css", "text/css"), ("live.js", "text/javascript")):
        site.add_route(f"/{name}", Response(template(name, PAGES).render(), media_type=kind))  # type: ignore[arg-type]
    return site


def _see_other(relative: str) -> Response:
    return Response(status_code=303, headers={"location": relative})


async def _results(
    service: UploadService, sender: Sender, upload: Upload, shown: Snapshot, start: int
) -> tuple[Total, str]:
    """An upload's totals, and its feedback as HTML. Each part is cached for as long as it holds."""
    if (
        not has_feedback(upload)
        or upload.outcome == UploadOutcome.JUDGE_ERROR
        or not upload.version
    ):
        return Total(), ""
    await service.pace(sender)
    key, version = (upload.id, upload.finished), upload.version
    judged = await service.cached(sender, (key, shown.scores_mark), partial(judged_upload, upload))
    answers = await service.cached(
        sender,
        (key, shown.edition.mark, start),
        lambda view: answers_html(view, version, judged, start),
    )
    outline = shown.edition.outline
    render = partial(results_html, outline, judged, shown.best, answers, paged=True)
    return judged.total, await service.in_thread(render)
