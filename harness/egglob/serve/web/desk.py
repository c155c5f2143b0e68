"""What the API and the pages share: know a sender, take an upload, and look one up."""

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
from egglob.results.store.tokens import Sender, sender_with
from egglob.results.store.uploads import OutOfHoursError, OverLimitError, State, Upload, Uploads
from egglob.serve.snapshot import Snapshot, view_of
from egglob.serve.web.guards import Pace, address_of, read_form, too_many
from egglob.serve.web.receipts import has_feedback
from egglob_reports.view import View

log = logging.getLogger(__name__)

T = TypeVar("T")
Prepared = TypeVar("Prepared", bound=Sized)

TOO_LARGE = f"a submission is limited to {limits.UPLOAD_BYTES >> 20} MB"
_WRAPPING_BYTES = 2**19  # of a form, around its files
_UPLOADS_AT_ONCE = 8  # from one person
_PEOPLE_AT_ONCE = 32
_PREPARED_LENGTH = 64 * 2**20  # characters, of all that is kept


class Desk:
    def __init__(self, folder: Path, latest: Callable[[], Snapshot]) -> None:
        self._folder, self.latest = folder, latest
        # A reader never waits for a writer, so the event loop reads for itself.
        self._reader, self._writer = Uploads(connect(folder)), Uploads(connect(folder))
        self._writer.database.execute("PRAGMA synchronous = FULL")  # on the disk before its 202
        self._writing, self._working = threading.Lock(), ThreadPoolExecutor(_PEOPLE_AT_ONCE)
        self._one_at_a_time = defaultdict[tuple[str, int], asyncio.Lock](asyncio.Lock)
        self._prepared: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
            _PREPARED_LENGTH, getsizeof=lambda value: len(value) + 1000
        )
        self._under_way: Counter[int] = Counter()
        self._wrong_tokens = Pace("wrong tokens", 30, 1)
        self._uploads = Pace("uploads", 60, 1)
        self._views = Pace("requests for results", 20, 4, patience_s=2)

    def sender_with(self, token: str) -> Sender | None:
        return sender_with(self._reader.database, token.strip())

    async def require_sender(self, request: Request, token: str) -> Sender:
        if sender := self.sender_with(token):
            return sender
        await self._wrong_tokens.keep(address_of(request.scope))
        problem = "this token is unknown, or has been replaced" if token else "this needs a token"
        raise HTTPException(
            401, f"{problem}; the organiser can give you one", {"WWW-Authenticate": "Bearer"}
        )

    async def take(self, request: Request, sender: Sender, most_files: int = 1) -> Upload:
        """Store the form's `file`. Several are a folder, and are stored as an archive."""
        await self._uploads.keep(sender.number)
        if self._under_way[sender.number] >= _UPLOADS_AT_ONCE:
            raise too_many("too many uploads at once", 1)
        self._under_way[sender.number] += 1
        try:
            return await self._take(request, sender, most_files)
        except OutOfHoursError as error:
            raise HTTPException(403, str(error)) from None
        except OverLimitError as error:
            raise too_many(str(error), error.seconds) from None
        except (sqlite3.Error, OSError) as error:
            log.warning("a submission was refused, since it could not be stored: %s", error)
            raise HTTPException(
                507, "the server could not store this; send it again later"
            ) from None
        finally:
            self._under_way[sender.number] -= 1

    async def look_up(
        self, sender: Sender, upload_id: str | None = None
    ) -> tuple[list[Upload], dict[str, int]]:
        """Their uploads, and by id the place of any that is queued, from 1.

        None is done before the leaderboard shows it.
        """
        async with self._one_at_a_time["look", sender.number]:
            await asyncio.sleep(0)  # others' requests go between any two of theirs
        uploads, shown = self._reader.sent_by(sender.number, upload_id), self.latest().last_finished
        if upload_id is not None and not uploads:
            raise HTTPException(404, "you have no submission with this id")
        ids = {upload.id for upload in uploads if upload.state == State.QUEUED}
        queue = (u.id for u in self._reader.waiting() if u.state == State.QUEUED) if ids else ()
        places = {queued: place for place, queued in enumerate(queue, 1) if queued in ids}
        unshown = {u.id for u in uploads if has_feedback(u) and u.finished > shown}
        return [replace(u, state=State.PLAYING) if u.id in unshown else u for u in uploads], places

    def extension_of(self, sender: Sender) -> datetime | None:
        return self._reader.extension_of(sender.number)

    async def prepared(
        self, sender: Sender, key: Hashable, prepare: Callable[[View], Prepared]
    ) -> Prepared:
        """What `prepare` makes of the run's view, which is kept under `key` until the run changes.

        A sender's results have one thread at most, so nobody waits behind their requests.
        """
        await self._views.keep(sender.number)
        async with self._one_at_a_time["result", sender.number]:
            shown = self.latest()
            made: Prepared | None = self._prepared.get(key := (shown.edition, sender.number, key))
            if made is None:
                made = await self._in_thread(
                    lambda: prepare(view_of(self._folder, shown.anonymous))
                )
                with contextlib.suppress(ValueError):  # it is too large to keep
                    self._prepared[key] = made
            return made

    async def _take(self, request: Request, sender: Sender, most_files: int) -> Upload:
        key = request.headers.get("idempotency-key", "")[:100]
        if not self._reader.has_request(sender.number, key):  # so as to refuse before it comes
            self._reader.require_allowed(sender.number)
        form = await read_form(
            request, limits.UPLOAD_BYTES + _WRAPPING_BYTES, TOO_LARGE, most_files
        )
        files = [
            its for its in form.getlist("file") if isinstance(its, UploadFile) and its.filename
        ]
        try:
            async with self._one_at_a_time["upload", sender.number]:
                return await self._in_thread(lambda: self._store(sender, *_as_one(files), key))
        finally:
            await form.close()

    def _store(self, sender: Sender, file: str, content: bytes, key: str) -> Upload:
        with self._writing:
            return self._writer.take_in(sender.number, file, content, key)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._working, work)


def _as_one(files: Sequence[UploadFile]) -> tuple[str, bytes]:
    """A file's own name, and its content."""
    if sum(its.size or 0 for its in files) > limits.UPLOAD_BYTES:
        raise HTTPException(413, TOO_LARGE)
    contents = {str(its.filename): its.file.read() for its in files}
    if not contents:
        raise HTTPException(400, "there is no file in this; it must be a form with a `file`")
    [(path, content), *more] = contents.items()
    if more:
        folder, in_folder, _ = path.partition("/")
        path, content = f"{folder if in_folder else 'files'}.zip", zipped(contents)
    try:
        name = clean_name(PureWindowsPath(path).name)  # which parts it at either kind of slash
        if name in (".", "..") or len(os.fsencode(name)) > limits.FILE_NAME_BYTES:
            raise ValueError("no file can have this name")
    except ValueError as error:
        raise HTTPException(400, f"rename the file: {error}") from None
    return name, content
