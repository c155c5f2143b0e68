"""What the API and the pages share: identify a sender, store an upload, and find uploads."""

import asyncio
import contextlib
import logging
import os
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import cachetools
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from egglob.inputs import limits
from egglob.inputs.values import clean_name
from egglob.output.files import zipped
from egglob.results.store.opening import connect
from egglob.results.store.uploads import (
    NotOpenError,
    OverLimitError,
    Sender,
    Upload,
    Uploads,
    UploadState,
    sender_with,
)
from egglob.serve.snapshot import Snapshot, read_view
from egglob.serve.web.guards import RateLimiter, client_address, read_form, too_many
from egglob.serve.web.receipts import has_feedback
from egglob_reports.view import View

log = logging.getLogger(__name__)

T = TypeVar("T")
Cached = TypeVar("Cached", bound=Sized)

TOO_LARGE = f"a submission is limited to {limits.UPLOAD_BYTES >> 20} MB"
_FORM_BYTES = limits.UPLOAD_BYTES + 2**19  # with room for the form around its files
_UPLOADS_AT_ONCE = 8  # from one person
_PEOPLE_AT_ONCE = 32
_CACHE_LENGTH = 64 * 2**20  # characters in all


class UploadService:
    """Authenticates senders, stores their uploads and finds their results, within limits."""

    def __init__(self, folder: Path, latest: Callable[[], Snapshot]) -> None:
        self._folder, self.latest = folder, latest
        # A reader never waits for a writer, so reads can run on the event loop.
        self._reader, self._writer = Uploads(connect(folder)), Uploads(connect(folder))
        self._writer.database.execute("PRAGMA synchronous = FULL")  # on the disk before its 202
        self._write_lock, self._pool = threading.Lock(), ThreadPoolExecutor(_PEOPLE_AT_ONCE)
        self._sender_locks = defaultdict[tuple[str, int], asyncio.Lock](asyncio.Lock)
        self._cache: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
            _CACHE_LENGTH, getsizeof=lambda value: len(value) + 1000
        )
        self._in_progress: Counter[int] = Counter()
        self._wrong_tokens = RateLimiter("wrong tokens", 30, 1)
        self._uploads = RateLimiter("uploads", 60, 1)
        self._views = RateLimiter("requests for results", 20, 4, max_delay_s=2)

    def sender_with(self, token: str) -> Sender | None:
        return sender_with(self._reader.database, token.strip())

    async def require_sender(self, request: Request, token: str) -> Sender:
        if sender := self.sender_with(token):
            return sender
        await self._wrong_tokens.admit(client_address(request.scope))
        problem = "this token is unknown, or has been replaced" if token else "this needs a token"
        raise HTTPException(
            401, f"{problem}; the organiser can give you one", {"WWW-Authenticate": "Bearer"}
        )

    async def accept(self, request: Request, sender: Sender, max_files: int = 1) -> Upload:
        """Store the form's `file` as an upload. Several files are stored as one archive."""
        await self._uploads.admit(sender.number)
        if self._in_progress[sender.number] >= _UPLOADS_AT_ONCE:
            raise too_many("too many uploads at once", 1)
        self._in_progress[sender.number] += 1
        try:
            return await self._read_and_store(request, sender, max_files)
        except NotOpenError as error:
            raise HTTPException(403, str(error)) from None
        except OverLimitError as error:
            raise too_many(str(error), error.seconds) from None
        except (sqlite3.Error, OSError) as error:
            log.warning("a submission was refused, since it could not be stored: %s", error)
            problem = "the server could not store this; send it again later"
            raise HTTPException(507, problem) from None
        finally:
            self._in_progress[sender.number] -= 1

    async def find_uploads(
        self, sender: Sender, upload_id: str | None = None
    ) -> tuple[list[Upload], dict[str, int]]:
        """A sender's uploads, and each queued one's place in the queue (from 1) by id.

        An upload is reported as playing until the leaderboard shows its result.
        """
        async with self._sender_locks["find", sender.number]:
            await asyncio.sleep(0)  # let other senders' requests in between this one's
        uploads, shown = self._reader.sent_by(sender.number, upload_id), self.latest().last_finished
        if upload_id is not None and not uploads:
            raise HTTPException(404, "you have no submission with this id")
        ids = {upload.id for upload in uploads if upload.state == UploadState.QUEUED}
        waiting = self._reader.waiting() if ids else []
        queue = (upload.id for upload in waiting if upload.state == UploadState.QUEUED)
        places = {queued: place for place, queued in enumerate(queue, 1) if queued in ids}
        for index, upload in enumerate(uploads):
            if has_feedback(upload) and upload.finished > shown:
                uploads[index] = replace(upload, state=UploadState.PLAYING)
        return uploads, places

    def extension_of(self, sender: Sender) -> datetime | None:
        return self._reader.extension_of(sender.number)

    async def cached(
        self, sender: Sender, key: Hashable, compute: Callable[[View], Cached]
    ) -> Cached:
        """Apply `compute` to the run's view, and cache the value until the run changes.

        Each sender gets at most one thread, so nobody waits behind another's requests.
        """
        await self._views.admit(sender.number)
        async with self._sender_locks["result", sender.number]:
            shown = self.latest()
            value: Cached | None = self._cache.get(key := (shown.edition, sender.number, key))
            if value is None:
                value = await self._in_thread(
                    lambda: compute(read_view(self._folder, shown.anonymous))
                )
                with contextlib.suppress(ValueError):  # too large to cache
                    self._cache[key] = value
            return value

    async def _read_and_store(self, request: Request, sender: Sender, max_files: int) -> Upload:
        key = request.headers.get("idempotency-key", "")[:100]
        if not self._reader.has_request(sender.number, key):  # refuse before reading the body
            self._reader.require_open(sender.number)
        form = await read_form(request, _FORM_BYTES, TOO_LARGE, max_files)
        files = [
            file for file in form.getlist("file") if isinstance(file, UploadFile) and file.filename
        ]
        try:
            async with self._sender_locks["upload", sender.number]:
                return await self._in_thread(lambda: self._store(sender, *_bundle(files), key))
        finally:
            await form.close()

    def _store(self, sender: Sender, file: str, content: bytes, key: str) -> Upload:
        with self._write_lock:
            return self._writer.add(sender.number, file, content, key)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)


def _bundle(files: Sequence[UploadFile]) -> tuple[str, bytes]:
    """The name and content to store: those of the only file, or of a zip of several."""
    if sum(file.size or 0 for file in files) > limits.UPLOAD_BYTES:
        raise HTTPException(413, TOO_LARGE)
    contents = {str(file.filename): file.file.read() for file in files}
    if not contents:
        raise HTTPException(400, "there is no file in this; it must be a form with a `file`")
    [(path, content), *more] = contents.items()
    if more:
        folder, in_folder, _ = path.partition("/")
        path, content = f"{folder if in_folder else 'files'}.zip", zipped(contents)
    try:
        name = clean_name(PureWindowsPath(path).name)  # splits at either kind of slash
        if name in (".", "..") or len(os.fsencode(name)) > limits.FILE_NAME_BYTES:
            raise ValueError("no file can have this name")
    except ValueError as error:
        raise HTTPException(400, f"rename the file: {error}") from None
    return name, content
