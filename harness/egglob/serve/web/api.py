"""The routes for programs. docs/api.md lists them."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from egglob.results.store.tokens import Sender
from egglob.serve.web.desk import Desk
from egglob.serve.web.receipts import Submission, feedback_json, has_feedback, receipt, whole_json

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]

_REFUSALS = {
    400: "It is no form with one file, or no file can have that name.",
    401: "The token is missing or unknown.",
    403: "The contest has not opened, or has closed.",
    404: "The sender has no such submission.",
    408: "The upload was too slow.",
    413: "The file is too large.",
    429: "A limit has been reached. `Retry-After` says for how long.",
    507: "The server could not store it.",
}
# Described here and read by the desk: FastAPI would take in a whole body before any token.
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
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


class Refusal(BaseModel):
    detail: str


def routes(desk: Desk) -> APIRouter:
    api = APIRouter(prefix="/api", responses=_refusals(429))

    async def sender_of(request: Request, credentials: Credentials) -> Sender:
        return await desk.require_sender(request, credentials.credentials if credentials else "")

    @api.get("/leaderboard", response_model=list[dict[str, Any]])
    async def leaderboard() -> Response:
        """The rows of `egglob leaderboard`, as the public may see them."""
        return Response(desk.latest().leaderboard, media_type="application/json")

    @api.post(
        "/submissions",
        status_code=202,
        response_model=Submission,
        responses=_refusals(400, 401, 403, 408, 413, 507),
        openapi_extra=_UPLOAD,
    )
    async def submit(request: Request, sender: Annotated[Sender, Depends(sender_of)]) -> Response:
        """Send a source file or an archive. It replaces any of yours that is queued or playing."""
        return await answer(sender, (await desk.take(request, sender)).id, 202)

    @api.get("/submissions/{id}", response_model=Submission, responses=_refusals(401, 404))
    async def submission(
        upload_id: Annotated[str, Path(alias="id")], sender: Annotated[Sender, Depends(sender_of)]
    ) -> Response:
        """One of your own submissions, with its results once it is done."""
        return await answer(sender, upload_id, 200)

    async def answer(sender: Sender, upload_id: str, status: int) -> Response:
        [upload], places = await desk.look_up(sender, upload_id)
        if has_feedback(upload):
            feedback = await desk.prepared(
                sender,
                ("json", upload.id, upload.finished),
                lambda view: feedback_json(upload, view.judged(upload.version or 0)),
            )
            body = whole_json(upload, desk.latest(), feedback)
        else:
            body = receipt(upload, places.get(upload.id)).model_dump_json()
        return Response(body, status, media_type="application/json")

    return api


def _refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": Refusal, "description": _REFUSALS[code]} for code in codes}
