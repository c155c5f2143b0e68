"""What the API and the pages share: identify a sender, store an upload, and find uploads."""

import asyncio
import contextlib
import functools
import logging
import pickle
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

import cachetools
from starlette.exceptions import HTTPException
from starlette.requests import Request

from egglob.results.store.opening import connect
from egglob.results.store.tokens import Sender, sender_with, site_id
from egglob.results.store.uploads import (
    NotOpenError,
    OverLimitError,
    Upload,
    Uploads,
    UploadState,
)
from egglob.serve.snapshot import Snapshot, read_view
from egglob.serve.web.guards import RateLimiter, client_address, read_form, too_many
from egglob.serve.web.receipts import has_feedback
from egglob.serve.web.upload_form import FORM_BYTES, TOO_LARGE, bundle, is_practice
from egglob_reports.private_view import PrivateView

log = logging.getLogger(__name__)

T = TypeVar("T")

UNKNOWN_TOKEN = (
    "this token is unknown: it is mistyped, or the organiser has issued you a newer one, which is"
    " then the only one that works"
)
_UPLOADS_AT_ONCE = 8  # from one person
_PEOPLE_AT_ONCE = 32
_CACHE_BYTES = 64 * 2**20  # as pickles


class UploadService:
    """Authenticates senders, stores their uploads and finds their results, within limits."""

    def __init__(self, folder: Path, latest: Callable[[], Snapshot]) -> None:
        self._folder, self.latest = folder, latest
        # A reader never waits for a writer, so reads can run on the event loop.
        self.reader, self._writer = Uploads(connect(folder)), Uploads(connect(folder))
        self._writer.database.execute("PRAGMA synchronous = FULL")  # on the disk before its 202
        self.cookie = f"egglob-{site_id(self.reader.database)}"  # a host may have two contests
        self._write_lock, self._pool = threading.Lock(), ThreadPoolExecutor(_PEOPLE_AT_ONCE)
        self._sender_locks = defaultdict[tuple[str, int], asyncio.Lock](asyncio.Lock)
        self._cache: cachetools.LRUCache[Hashable, tuple[Any, int]] = cachetools.LRUCache(
            _CACHE_BYTES, getsizeof=lambda weighed: weighed[1]
        )
        self._in_progress: Counter[int] = Counter()
        self._wrong_tokens = RateLimiter("wrong tokens", 30, 1)
        self._uploads = RateLimiter("uploads", 60, 1)
        self._views = RateLimiter("requests for results", 20, 4, max_delay_s=2)

    def sender_with(self, token: str) -> Sender | None:
        return sender_with(self.reader.database, token.strip())

    async def require_sender(self, request: Request, token: str) -> Sender:
        if sender := self.sender_with(token):
            return sender
        await self._wrong_tokens.admit(client_address(request.scope))
        problem = UNKNOWN_TOKEN if token else "this needs your token, which the organiser gives you"
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})

    async def accept(self, request: Request, sender: Sender, max_files: int = 1) -> Upload:
        """Store the form's `file` as an upload. Several files are stored as one archive."""
        self._in_progress[sender.number] += 1
        try:
            await self._uploads.admit(sender.number)
            if self._in_progress[sender.number] > _UPLOADS_AT_ONCE:
                raise too_many("too many uploads at once; wait for the others", 1)
            return await self._read_and_store(request, sender, max_files)
        except NotOpenError as error:
            refusal = HTTPException(403, str(error))
        except OverLimitError as error:
            refusal = too_many(str(error), error.seconds)
        except (sqlite3.Error, OSError) as error:
            log.warning("a submission was refused, since it could not be stored: %s", error)
            refusal = HTTPException(507, "the server could not store this; send it again later")
        except HTTPException as error:
            refusal = error
        finally:
            self._in_progress[sender.number] -= 1
        entry = self.reader.describe_entry(sender.number)
        refusal.detail = f"{refusal.detail.rstrip('.')}. This upload was not stored. {entry}"
        raise refusal

    async def find_uploads(
        self, sender: Sender, upload_id: str | None = None
    ) -> tuple[list[Upload], dict[str, int]]:
        """A sender's uploads, and each queued one's place in the queue (from 1) by id.

        An upload is reported as playing until the leaderboard shows its result.
        """
        async with self._sender_locks["find", sender.number]:
            await asyncio.sleep(0)  # let other senders' requests in between this one's
        uploads, shown = self.reader.sent_by(sender.number, upload_id), self.latest().last_finished
        if upload_id is not None and not uploads:
            raise HTTPException(404, "you have no submission with this id")
        ids = {upload.id for upload in uploads if upload.state == UploadState.QUEUED}
        waiting = self.reader.waiting() if ids else []
        queue = (upload.id for upload in waiting if upload.state == UploadState.QUEUED)
        places = {queued: place for place, queued in enumerate(queue, 1) if queued in ids}
        for index, upload in enumerate(uploads):
            if has_feedback(upload) and upload.finished > shown:
                uploads[index] = replace(upload, state=UploadState.PLAYING)
        return uploads, places

    async def cached(self, sender: Sender, key: Hashable, compute: Callable[[PrivateView], T]) -> T:
        """Apply `compute` to the run's view, and cache the value by `key`.

        Each sender gets at most one thread, so nobody waits behind another's requests.
        """
        async with self._sender_locks["result", sender.number]:
            if (key := (sender.number, key)) in self._cache:
                return cast(T, self._cache[key][0])

            def compute_and_weigh() -> tuple[T, int]:
                shown = self.latest()
                value = compute(
                    _view(self._folder, shown.edition.outline.anonymous, shown.scores_mark)
                )
                return value, len(pickle.dumps(value)) + 1000

            value, size = await self.in_thread(compute_and_weigh)
            with contextlib.suppress(ValueError):  # too large to cache
                self._cache[key] = value, size
            return value

    async def pace(self, sender: Sender) -> None:
        """Delay or refuse a request for results, if its sender has made many."""
        await self._views.admit(sender.number)

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    async def _read_and_store(self, request: Request, sender: Sender, max_files: int) -> Upload:
        key = request.headers.get("idempotency-key", "")[:100]
        if not self.reader.has_request(sender.number, key):  # refuse before reading the body
            self.reader.require_open(sender.number)

        def store() -> Upload:
            practice, (file, content) = is_practice(form, request.query_params), bundle(form)
            with self._write_lock:
                return self._writer.add(sender.number, file, content, key, practice)

        form = await read_form(request, FORM_BYTES, TOO_LARGE, max_files)
        try:
            async with self._sender_locks["upload", sender.number]:
                return await self.in_thread(store)
        finally:
            await form.close()


@functools.lru_cache(1)
def _view(folder: Path, anonymous: bool, _scores_mark: str) -> PrivateView:
    """One view serves until a score may have changed, so that its puzzles are read only once."""
    return read_view(folder, anonymous)
