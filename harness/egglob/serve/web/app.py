"""The web application and its JSON API. site.py has the routes for a browser."""

import logging
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi import Path as PathParameter
from fastapi.exception_handlers import http_exception_handler
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from egglob.judging.play import version
from egglob.results.store.tokens import Sender
from egglob.serve.snapshot import Snapshot
from egglob.serve.web import site
from egglob.serve.web.guards import FROM_SCRIPT, GuardMiddleware, LimitedConnection
from egglob.serve.web.page import Page
from egglob.serve.web.receipts import Receipt, feedback_json, has_feedback, receipt, with_feedback
from egglob.serve.web.service import UploadService

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]

_REFUSALS = {
    400: "The form is malformed, or no file can have that name.",
    401: "The token is missing or unknown.",
    403: "The contest has not opened, has closed, or takes no practice.",
    404: "The sender has no such submission.",
    408: "The upload was too slow.",
    413: "The file is too large.",
    429: "A limit has been reached. `Retry-After` says for how long.",
    507: "The server could not store it.",
}
# The form is only described here, since FastAPI would read a whole body before checking the token.
_FILE = {"type": "string", "format": "binary"}
_PRACTICE = {"type": "boolean", "description": "Play only the public puzzles, and never count."}
_FIELDS = {"properties": {"file": _FILE, "practice": _PRACTICE}, "additionalProperties": False}
_FORM = {"type": "object", "required": ["file"], **_FIELDS}
_UPLOAD = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}},
    "parameters": [
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "The same file, sent again with the same key, is the same submission.",
            "schema": {"type": "string"},
        }
    ],
}


def run(folder: Path, listener: socket.socket, latest: Callable[[], Snapshot]) -> None:
    latest()  # the run is ready once the first snapshot has come
    service = UploadService(folder, latest)
    # FastAPI's pages of docs would load their scripts from another site.
    app = FastAPI(
        title="egglob",
        version=version(),
        servers=[{"url": "./"}],  # wherever a proxy has put it
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.include_router(api_routes(service))
    app.include_router(site.routes(service))

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, refusal: HTTPException) -> Response:
        if request.scope["path"].startswith("/api/") or FROM_SCRIPT in request.headers:
            return await http_exception_handler(request, refusal)
        page = Page(service, request)
        response = page.render("refusal.html", refusal.status_code, reason=refusal.detail)
        response.headers.update(refusal.headers or {})
        return response

    # Neither requests nor their errors are logged, since a token may be anywhere in them.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    settings = uvicorn.Config(
        GuardMiddleware(app),
        http=LimitedConnection,
        ws="none",
        lifespan="off",
        access_log=False,
        log_level="error",
        server_header=False,
        backlog=1024,
    )
    uvicorn.Server(settings).run([listener])


class Refusal(BaseModel):
    detail: str


def api_routes(service: UploadService) -> APIRouter:
    api = APIRouter(prefix="/api", responses=_refusals(429))

    async def sender_of(request: Request, credentials: Credentials) -> Sender:
        return await service.require_sender(request, credentials.credentials if credentials else "")

    @api.get("/leaderboard", response_model=list[dict[str, Any]])
    async def leaderboard() -> Response:
        """The rows of `egglob leaderboard`, as the public may see them."""
        return Response(service.latest().leaderboard, media_type="application/json")

    @api.post(
        "/submissions",
        status_code=202,
        response_model=Receipt,
        responses=_refusals(400, 401, 403, 408, 413, 507),
        openapi_extra=_UPLOAD,
    )
    async def submit(request: Request, sender: Annotated[Sender, Depends(sender_of)]) -> Response:
        """Send a source file or an archive. It replaces yours of its kind that has yet to play."""
        return await answer(sender, (await service.accept(request, sender)).id, 202)

    @api.get("/submissions/{id}", response_model=Receipt, responses=_refusals(401, 404))
    async def submission(
        upload_id: Annotated[str, PathParameter(alias="id")],
        sender: Annotated[Sender, Depends(sender_of)],
    ) -> Response:
        """One of your own submissions, with its results once it is done."""
        return await answer(sender, upload_id, 200)

    async def answer(sender: Sender, upload_id: str, status: int) -> Response:
        [upload], places = await service.find_uploads(sender, upload_id)
        shown = service.latest()
        found = receipt(upload, shown, places.get(upload.id))
        found.left = service.reader.allowance(sender.number, upload.practice).left
        if has_feedback(upload):
            await service.pace(sender)
            key = "json", upload.id, upload.finished, shown.scores_mark
            feedback = await service.cached(sender, key, partial(feedback_json, upload, shown))
            body = with_feedback(found, feedback)
        else:
            body = found.model_dump_json()
        return Response(body, status, media_type="application/json")

    return api


def _refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": Refusal, "description": _REFUSALS[code]} for code in codes}
