"""Talk to a live contest. Each error says what became of the upload, and what to do."""

import logging
import os
import re
import secrets
import time
import urllib.request
from collections.abc import Iterator
from typing import Any

import httpx
from socksio import SOCKSError

from egglob.errors import InputError, JudgeError
from egglob.figures import duration, figure

log = logging.getLogger(__name__)

Reply = dict[str, Any]  # a submission, as the server gives it

_ANSWER_S = 60
_RESTART_S = 120  # for which a server that has been reached may be away
_PAUSE_S = 1
_FROM_A_PROXY = (502, 503, 504)  # whose server is away
_MOST_CUTS = 3  # of an upload, by a server that is up
_PIECE_BYTES = 2**16
_FAILURES = (httpx.HTTPError, httpx.InvalidURL, SOCKSError)  # httpx lets the last two through
_CUTS = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)

_NOT_STORED = "Your submission was not stored."
_PERHAPS_STORED = (
    "Your submission may have been stored: look for it on the contest's page before you send it"
    " again."
)


class Connection:
    """For one upload. It follows no redirect, so the token goes only where the user said."""

    def __init__(self, server: str, token: str) -> None:
        page = _page_at(server)
        if not token:
            raise InputError(
                "give the token that the organiser sent you, by --token or EGGLOB_TOKEN"
            )
        if odd := re.search(r"\W", token, re.ASCII):
            raise InputError(f"a token has only letters, digits and _, and this one has {odd[0]!r}")
        transport, self._route = _transport_to(page)
        headers = {"Authorization": f"Bearer {token}"}
        self._client = httpx.Client(
            base_url=page, headers=headers, timeout=_ANSWER_S, transport=transport
        )
        self._was_reached, self._fate = False, _NOT_STORED
        self._id = ""

    def close(self) -> None:
        self._client.close()

    def send(self, name: str, content: bytes, fields: dict[str, str]) -> Reply:
        form = self._client.build_request(
            "POST", "api/submissions", data=fields, files={"file": (name, content)}
        )
        # With the key it is safe to send again, if the answer is lost.
        form.headers["Idempotency-Key"] = secrets.token_hex()
        found = self._ask(form)
        self._id = found["id"]
        self._fate = f"Your submission was stored as {self._id}; see the contest's page for more."
        return found

    def latest(self) -> Reply:
        """The submission that was sent, as it is now."""
        return self._ask(self._client.build_request("GET", f"api/submissions/{self._id}"))

    def _ask(self, request: httpx.Request) -> Reply:
        deadline, is_upload = time.monotonic() + _RESTART_S, request.method == "POST"
        cuts, has_told = 0, False
        while True:
            earlier_fate = self._fate
            try:
                answer = self._client.send(self._watched(request) if is_upload else request)
            except _FAILURES as error:
                trouble = str(error).rstrip(".") or type(error).__name__
                cuts = cuts + 1 if is_upload and isinstance(error, _CUTS) and self._is_up() else 0
            else:
                if answer.status_code < 500:  # a refusal shows that this try stored nothing
                    self._fate = earlier_fate
                is_paced = not is_upload and answer.status_code == 429
                if not (is_paced or answer.status_code in _FROM_A_PROXY):
                    return self._submission_in(answer)
                trouble, cuts = f"it answers {answer.status_code} {answer.reason_phrase}", 0
            if cuts == _MOST_CUTS:
                raise self._too_large(request, "broke off each try, so it most likely refuses")
            if not self._was_reached or time.monotonic() > deadline:
                raise JudgeError(
                    f"can't reach {self._client.base_url}{self._route}: {trouble}. {self._fate}"
                    " Check the address and your connection; if they are right, tell the organiser."
                )
            if not has_told:
                has_told = True
                log.info("%s; trying again for up to %s", trouble, duration(_RESTART_S))
            time.sleep(_PAUSE_S)

    def _watched(self, upload: httpx.Request) -> httpx.Request:
        """The same request, which notes how far it gets. httpx's errors do not tell."""
        body = upload.read()

        def pieces() -> Iterator[bytes]:
            self._was_reached = True
            for start in range(0, len(body), _PIECE_BYTES):
                if start + _PIECE_BYTES >= len(body):
                    self._fate = _PERHAPS_STORED
                yield body[start : start + _PIECE_BYTES]

        return self._client.build_request(
            "POST", upload.url, headers=upload.headers, content=pieces()
        )

    def _is_up(self) -> bool:
        try:
            return self._client.get("api/leaderboard").is_success
        except _FAILURES:
            return False

    def _submission_in(self, answer: httpx.Response) -> Reply:
        if answer.next_request:
            raise self._redirected(answer.url, answer.next_request.url)
        try:
            found: Reply = answer.json()
            said = found["detail" if answer.is_error else "sha256"]
        except (ValueError, LookupError, TypeError):
            said = None
        kind = JudgeError if answer.is_server_error else InputError
        if said is None and answer.status_code == 413:
            raise self._too_large(answer.request, "refused")
        if said is None or (answer.status_code == 404 and not self._id):
            raise kind(
                f"{answer.url}{self._route} answers {answer.status_code} {answer.reason_phrase},"
                " and not as egglob would; give the address of the contest's page, or if you did,"
                f" tell the organiser. {self._fate}"
            )
        if answer.is_error:  # its refusal of an upload says the rest itself
            raise kind(f"the server refused: {said}" + (f". {self._fate}" if self._id else ""))
        return found

    def _too_large(self, upload: httpx.Request, verb: str) -> InputError:
        size = figure(int(upload.headers.get("Content-Length", 0)) / 2**20, 2)
        return InputError(
            f"a proxy in front of the contest{self._route} {verb} this upload of {size} MB as too"
            f" large. {self._fate} Make it smaller (`exclude:` in a folder's entry.yaml leaves"
            " files out), or ask the organiser to raise the proxy's limit, such as nginx's"
            " client_max_body_size."
        )

    def _redirected(self, asked: httpx.URL, target: httpx.URL) -> InputError:
        page = str(self._client.base_url)
        place = str(target.copy_with(query=None, fragment=None))
        new_page, is_api, _ = place.rpartition(str(asked).removeprefix(page))
        if is_api and new_page != page and target.scheme in ("https", asked.scheme):
            return InputError(
                f"{page} says that the contest is at {new_page} instead. {self._fate} If you trust"
                " that address with your token, give it by --server."
            )
        return InputError(
            f"{page} redirects to {place}, which may be a login page. {self._fate} Open {page} in a"
            " browser, and give the address at which the contest appears; if you must log in to"
            " get there, send your entry from that page."
        )


def _page_at(server: str) -> httpx.URL:
    if not re.fullmatch(r"(?i)https?://[^\s?#/][^\s?#]*(#.*)?", server):
        raise InputError(
            "give the contest's address, from http:// or https://, by --server or EGGLOB_SERVER"
        )
    try:
        return _url(server.partition("#")[0])
    except ValueError as error:
        raise InputError(f"{server} is no address: {error}") from None


def _url(text: str) -> httpx.URL:
    """Raises ValueError, also for the mistakes that httpx would leave for the socket to find."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise ValueError(error) from None
    if not url.host.encode("idna") or not 0 <= (url.port or 0) < 2**16:
        raise ValueError("it needs a host, and any port must be under 65536")
    return url


def _transport_to(page: httpx.URL) -> tuple[httpx.HTTPTransport, str]:
    """The way to the page, and some words that name its proxy if it has one.

    httpx would fail at a proxy setting that does not even apply, and not say which it was.
    """
    proxies = urllib.request.getproxies()
    key = page.scheme if page.scheme in proxies else "all"
    proxy = proxies.get(key)
    if not proxy or any(map(urllib.request.proxy_bypass, (page.host, page.netloc.decode()))):
        return httpx.HTTPTransport(), ""
    names = (n for n, value in os.environ.items() if (n.lower(), value) == (f"{key}_proxy", proxy))
    setting = next(names, "the system's settings")
    try:
        transport = httpx.HTTPTransport(proxy=_url(proxy if "://" in proxy else f"http://{proxy}"))
    except ValueError:  # whose words may have the proxy's password
        raise InputError(
            f"the proxy in {setting} can't be used; write it as http://HOST:PORT or"
            f" socks5://HOST:PORT, or unset it. {_NOT_STORED}"
        ) from None
    return transport, f" (by way of the proxy in {setting})"
