"""Put the routes together, and answer on them."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from starlette.exceptions import HTTPException

from egglob.judging.play import version
from egglob.serve.snapshot import Snapshot
from egglob.serve.web import api, pages
from egglob.serve.web.desk import Desk
from egglob.serve.web.guards import Connection, Guard


def run(folder: Path, listener: socket.socket, latest: Callable[[], Snapshot]) -> None:
    latest()  # the run is ready once there is one
    desk = Desk(folder, latest)
    # FastAPI's pages of docs would load their scripts from another site.
    app = FastAPI(
        title="egglob",
        version=version(),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.include_router(api.routes(desk))
    app.include_router(pages.routes(desk))

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, refusal: HTTPException) -> Response:
        if request.scope["path"].startswith("/api/"):
            return await http_exception_handler(request, refusal)
        page = pages.Page(desk, request)
        response = page.render("refusal.html", refusal.status_code, reason=refusal.detail)
        response.headers.update(refusal.headers or {})
        return response

    # No request is logged, nor what is wrong with one: someone may put a token anywhere in it.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    settings = uvicorn.Config(
        Guard(app),
        http=Connection,
        ws="none",
        lifespan="off",
        access_log=False,
        log_level="error",
        server_header=False,
        backlog=1024,
    )
    uvicorn.Server(settings).run([listener])
