"""What the server refuses. Every request goes to a server of the test's own, on loopback."""

import asyncio
import contextlib
import io
import select
import socket
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from starlette.exceptions import HTTPException

from egglob.serve.web.guards import RateLimiter
from helpers import wait_until
from live import solver

GUARDS = "serve.web.guards"


@contextlib.contextmanager
def begun(live, framing=""):
    """A connection; with `framing`, one on which an upload has begun."""
    with socket.create_connection(("127.0.0.1", live.port), timeout=20) as line:
        head = [
            *("POST /api/submissions HTTP/1.1", "Host: a", framing),
            f"Authorization: Bearer {live.tokens['ann']}",
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n",
        ]
        line.sendall("\r\n".join(head).encode() if framing else b"")
        yield line


def answer_on(line):
    try:
        return line.recv(12)[9:]
    except ConnectionResetError:
        return b""


def test_an_upload_that_is_too_large_or_too_slow_is_cut_off_as_it_comes(live):
    live.prepare().start(patches={f"{GUARDS}.IDLE_TIMEOUT_S": 0.5, f"{GUARDS}.MAX_CONNECTIONS": 5})
    with begun(live, "Content-Length: 40000000") as line:
        assert answer_on(line) == b"413"
    start, megabytes = (
        b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n',
        0,
    )
    with begun(live, "Transfer-Encoding: chunked") as line:
        with contextlib.suppress(ConnectionError):
            while (megabytes := megabytes + 1) < 100:
                part = (start if megabytes == 1 else b"") + b"#" * 2**20
                line.sendall(b"%x\r\n%b\r\n" % (len(part), part))
        assert answer_on(line) == b"413"
        assert 32 < megabytes < 64
    assert live.post("ann", b"#" * (2**25 + 1)).status_code == 413
    with begun(live, "Content-Length: 1000") as slow, begun(live) as silent, begun(live) as half:
        half.sendall(b"GET / HTTP/1.1\r\nHo")
        assert [answer_on(line) for line in (slow, silent, half)] == [b"408", b"", b""]
    with begun(live, "Content-Length: 1000") as trickling:
        for byte in start:  # each within the server's patience
            if not select.select([trickling], [], [], 0.1)[0]:
                trickling.sendall(bytes([byte]))
        assert select.select([trickling], [], [], 0)[0]
        assert answer_on(trickling) == b"408"
    with contextlib.ExitStack() as lines:
        *_, one_too_many = (lines.enter_context(begun(live, "Content-Length: 9")) for _ in range(6))
        assert answer_on(one_too_many) == b""
    assert live.rows("SELECT count(*) FROM uploads") == [(0,)]


def test_one_sender_s_requests_are_bounded_and_another_s_go_on(live):
    live.prepare().start(patches={"results.store.uploads.BYTES_PER_DAY": 100_000})
    wrong = [live.http.get("api/submissions/1").status_code for _ in range(60)]
    assert wrong[0] == 401
    assert wrong.count(429) > 10
    with contextlib.ExitStack() as lines:
        nine = [lines.enter_context(begun(live, "Content-Length: 9")) for _ in range(9)]
        assert answer_on(select.select(nine, [], [], 20)[0][0]) == b"429"
    with live.paused(), ThreadPoolExecutor(4) as pool:
        sent = list(pool.map(lambda _: live.post("ann", "#").status_code, range(100)))
        assert set(sent) == {202, 429}
        assert live.rows("SELECT count(*) FROM uploads WHERE state = 'queued'") == [(1,)]
        assert [live.post("bo", "#" * 60_000).status_code for _ in range(2)] == [202, 429]
        assert live.post("cy", solver()).status_code == 202


def test_a_request_that_comes_a_little_too_soon_waits_and_the_rest_are_refused(monkeypatch):
    waits, limiter = [], RateLimiter("requests", burst=2, per_second=1, max_delay_s=2)
    monkeypatch.setattr(asyncio, "sleep", mock.AsyncMock(side_effect=waits.append))

    async def ask():
        return await asyncio.gather(*map(limiter.admit, "aaaaaab"), return_exceptions=True)

    refused = [isinstance(answer, HTTPException) for answer in asyncio.run(ask())]
    assert refused == [0, 0, 0, 0, 1, 1, 0]
    assert [round(wait) for wait in waits if wait > 0.01] == [1, 2]


def test_names_and_archives_go_nowhere(live, arena):
    live.prepare().start()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("../a.py", solver())
    assert "leaves the entry" in live.play("ann", packed.getvalue(), "a.zip")["build_log"]
    for name in (f"{arena.folder}/a.py", "../../a.py", "C:\\Users\\ann\\a.py"):
        assert (answer := live.play("ann", solver(), name))["file"] == "a.py"
        assert answer["counts"]
    assert not list(arena.folder.rglob("a.py"))
    for name in ("..", "/", "a" * 300, "é" * 99 + "字" * 50, "a\x7fb.py"):
        assert live.post("ann", "", name).status_code == 400
    for body in ({"data": {"file": "text"}}, {"files": [("file", ("a.py", ""))] * 2}, {"json": {}}):
        assert live.http.post("api/submissions", headers=live.as_("ann"), **body).status_code == 400


def test_another_site_can_not_post_and_a_token_is_kept_from_scripts_and_logs(live):
    live.prepare().start()
    token = live.tokens["ann"]
    signed = live.http.post(
        "sign-in", data={"token": f" {token} "}, headers={"X-Forwarded-Proto": "https"}
    )
    assert signed.headers["location"] == "submissions"
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(signed.headers["set-cookie"].split("; "))
    cookie, file = live.cookie("ann"), {"file": ("a.py", solver())}
    for origin in (
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        for route in ("submissions", "sign-in", "sign-out"):
            assert live.http.post(route, files=file, headers=cookie | origin).status_code == 403
    assert live.http.post("api/submissions", files=file, headers=cookie).status_code == 401
    own = live.http.post("submissions", files=file, headers=cookie | {"Origin": live.url[:-1]})
    assert own.status_code == 303
    other = live.cookie("bo")
    assert live.http.get(own.headers["location"], headers=other).status_code == 404
    for route in ("", f"?token={token}", f"api/submissions/{token}", "submissions", "nowhere"):
        answer = live.http.get(route)
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert answer.headers["referrer-policy"] == "same-origin"
        assert token not in answer.text
    wait_until(live.board)
    assert token not in live.log


def test_schemathesis_finds_no_fault(live):
    live.prepare().start()
    known = live.play("ann", solver())["id"]
    live.arena.write(
        "schemathesis.toml",
        f'[[operations]]\ninclude-method = "GET"\nparameters = {{id = "{known}"}}',
    )
    options = ["--max-examples=10", "--seed=1", "--phases=coverage,fuzzing", "--no-color"]
    token = f"--header=Authorization: Bearer {live.tokens['ann']}"
    done = subprocess.run(
        ["schemathesis", "run", f"{live.url}openapi.json", token, *options],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 3" in done.stdout, done.stdout + done.stderr
