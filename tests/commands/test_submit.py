"""`egglob submit` against a stand-in for the server. serve/test_life.py has the real one."""

import contextlib
import io
import os
import select
import socket
import socketserver
import zipfile

import pytest

import egglob
from egglob import InputError, JudgeError
from egglob.commands import connection
from helpers import FINDS_CAT, output
from mock_contest import accepting, answering, listening, mock_contest

NOT_STORED, PERHAPS_STORED = "was not stored", "may have been stored"
PLAYED = {"state": "done", "place": None, "outcome": "ok", "score": 4, "failures": 0}


@pytest.fixture
def contest(arena, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(connection, "_PAUSE_S", 0.01)
    monkeypatch.setattr(connection, "_RESTART_S", 5)
    arena.write("a.py", FINDS_CAT)
    with mock_contest() as server:
        monkeypatch.setenv("EGGLOB_SERVER", server.url)
        monkeypatch.setenv("EGGLOB_TOKEN", "egg_1")
        yield server


@pytest.fixture
def _impatient(contest, monkeypatch):
    monkeypatch.setattr(connection, "_RESTART_S", 0.2)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def refusal(kind=InputError, entry="a.py", **options):
    with pytest.raises(kind) as raised:
        egglob.submit(entry, **options)
    return str(raised.value)


def test_a_folder_goes_without_hidden_files_litter_or_virtual_environments(contest, arena):
    unwanted = [".git/config", ".env", "lib/.idea/x", "__pycache__/a.pyc", "a.py~", "e/pyvenv.cfg"]
    for name in ["a.py", "lib/b.py", "build/a.o", *unwanted]:
        arena.write(f"mine/{name}", name)
    egglob.submit("mine")
    sent = zipfile.ZipFile(io.BytesIO(contest.uploads[0].content))
    assert {name: sent.read(name) for name in sent.namelist()} == {
        "a.py": b"a.py",
        "lib/b.py": b"lib/b.py",
        "build/a.o": b"",  # the name stays, for the advice to keep that folder
    }


def test_a_real_submission_has_no_field_for_practice(contest):
    said = output("submit", "a.py")
    assert contest.uploads == [("a.py", FINDS_CAT.encode(), {})]
    assert "Submission s1: a.py, queued, at place 1\nReceived 15 Mar 2027, 17:00 UTC+01:00" in said
    assert "Submissions left: 3" in said
    assert "practice" not in said.lower()


@pytest.mark.parametrize(
    ("changes", "status", "outcome", "if_real"),
    [
        (PLAYED, 0, "Score: 4.00. Failures: 0.", "Another entry of yours counts in its place."),
        (
            PLAYED | {"outcome": "build_error", "score": None},
            1,
            "It did not build.",
            "Any earlier entry of yours still counts.",
        ),
        (
            {"state": "superseded", "place": None},
            1,
            "A later submission of yours replaced it before it had played.",
            "It plays only if that one does not work.",
        ),
    ],
)
def test_practice_is_said_never_to_count(contest, changes, status, outcome, if_real):
    contest.answers["GET"] = lambda visit: visit.reply(200, contest.receipt | changes | {"left": 0})
    said = output("submit", "a.py", "--practice", "--wait", status=status)
    assert contest.uploads[0].fields == {"practice": b"true"}
    assert "Practice submissions left: 0" in said
    assert said.endswith(
        f"{outcome} This is practice: it is scored on the public puzzles only, and never counts.\n"
    )
    assert output("submit", "a.py", "--wait", status=status).endswith(f"{outcome} {if_real}\n")


def test_a_server_that_ignores_practice_is_an_error(contest):
    def older(visit):
        visit.reply(202, {k: v for k, v in visit.store().items() if k not in ("practice", "left")})

    contest.answers["POST"] = older
    assert "took s1 as a real submission" in refusal(practice=True, wait=True)
    assert len(contest.visits) == 1
    assert "left" not in output("submit", "a.py")


@pytest.mark.parametrize(("status", "kind"), [(413, InputError), (507, JudgeError)])
def test_the_servers_own_refusal_is_passed_on(contest, status, kind):
    contest.answers["POST"] = answering(status, {"detail": "No. Do this."})
    assert refusal(kind) == "the server refused: No. Do this."


@pytest.mark.parametrize("path", ["spring", "spring/", "spring/#rules"])
def test_a_contest_under_a_path(contest, path):
    contest.answers["GET"] = lambda visit: visit.reply(200, contest.receipt | PLAYED)
    egglob.submit("a.py", server=contest.url + path, wait=True)
    paths = [visit.path for visit in contest.visits]
    assert paths == ["/spring/api/submissions", "/spring/api/submissions/s1"]


@pytest.mark.parametrize("server", ["http://127.0.0.1:x", "http://127.0.0.1:99999", "http://a..b"])
def test_a_malformed_address(contest, server):
    assert refusal(server=server).startswith(f"{server} is no address")


@pytest.mark.parametrize("answer", [answering(200), answering(404, {"detail": "Not Found"})])
def test_another_site_is_not_taken_for_a_contest(contest, answer):
    contest.answers["POST"] = answer
    said = refusal()
    assert "give the address of the contest's page" in said
    assert NOT_STORED in said


@pytest.mark.parametrize("status", [301, 302, 308])
@pytest.mark.parametrize(
    ("location", "advice"),
    [
        ("https://{here}/old/api/submissions", "the contest is at https://{here}/old/ instead"),
        ("/spring/api/submissions", "the contest is at http://{here}/spring/ instead"),
        ("../../new/api/submissions?a=b", "the contest is at http://{here}/new/ instead"),
        ("/login?next=/old/api/submissions", "to http://{here}/login, which may be a login page"),
        ("/old/api/submissions/", "Open http://{here}/old/ in a browser"),
    ],
)
def test_the_advice_on_a_redirect(contest, status, location, advice):
    here = f"127.0.0.1:{contest.server_port}"
    contest.answers["POST"] = answering(status, Location=location.format(here=here))
    said = refusal(server=f"{contest.url}old")
    assert advice.format(here=here) in said
    assert NOT_STORED in said
    assert len(contest.visits) == 1


def test_the_token_does_not_follow_a_redirect(contest):
    with mock_contest() as other:
        contest.answers["POST"] = answering(307, Location=f"{other.url}api/submissions")
        assert f"the contest is at {other.url} instead" in refusal()
        assert other.visits == []
        assert egglob.submit("a.py", server=other.url)["id"] == "s1"


@pytest.mark.parametrize(
    "answer",
    [answering(413), lambda visit: visit.reply(413, "<html>"), lambda visit: visit.reset()],
    ids=["at the end", "at once", "by a reset"],
)
def test_a_proxy_refuses_a_large_upload(contest, arena, answer):
    arena.write("large.py", bytes(30 * 2**20))  # more than the sockets' buffers hold
    contest.answers["POST"] = answer
    said = refusal(entry="large.py")
    assert said.startswith("a proxy in front of the contest")
    assert f"this upload of 30.00 MB as too large. Your submission {NOT_STORED}. Make it" in said


def test_a_lost_answer_is_asked_for_again_under_the_same_key(contest):
    def lose(visit):
        contest.answers["POST"] = accepting()
        visit.store()
        visit.reset()

    contest.answers["POST"] = lose
    assert egglob.submit("a.py")["id"] == "s1"
    first, second = (v.headers["Idempotency-Key"] for v in contest.visits if v.command == "POST")
    assert first == second
    assert contest.uploads[0] == contest.uploads[1]


def test_a_server_that_was_never_reached_has_stored_nothing(contest, closed_port):
    said = refusal(JudgeError, server=f"http://127.0.0.1:{closed_port}")
    assert said.startswith("can't reach")
    assert f"{NOT_STORED}. Check the address" in said


@pytest.mark.usefixtures("_impatient")
@pytest.mark.parametrize("answer", [answering(504), lambda visit: (visit.read(), visit.reset())])
def test_a_server_that_goes_away_may_have_stored_it(contest, answer):
    contest.answers.update(POST=answer, GET=answer)
    said = refusal(JudgeError)
    assert said.startswith("can't reach")
    assert f"{PERHAPS_STORED}: look for it on the contest's page" in said


@pytest.mark.usefixtures("_impatient")
@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (answering(502), JudgeError),
        (answering(302, Location="/login"), InputError),
        (answering(401, {"detail": "this token is unknown"}), InputError),
    ],
)
def test_trouble_while_waiting_says_that_it_was_stored(contest, answer, kind):
    contest.answers["GET"] = answer
    assert "was stored as s1" in refusal(kind, wait=True)


class Socks(socketserver.BaseRequestHandler):
    """A SOCKS 5 proxy that leads only to the test's contest."""

    def handle(self):
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            self.server.asked = self.request.recv(1024)
            self.request.sendall(reply)
        with socket.create_connection(self.server.contest) as far, contextlib.suppress(OSError):
            other = {far: self.request, self.request: far}
            while ready := select.select(other, [], [], 5)[0]:
                if not (data := ready[0].recv(2**16)):
                    return
                other[ready[0]].sendall(data)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_through_a_socks_proxy(contest, monkeypatch, closed_port, scheme):
    with listening(socketserver.TCPServer(("127.0.0.1", 0), Socks)) as proxy:
        proxy.contest = contest.server_address
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        assert egglob.submit("a.py", server=f"http://127.0.0.1:{closed_port}")["id"] == "s1"
    assert proxy.asked.endswith(closed_port.to_bytes(2))


def test_through_an_http_proxy_whatever_the_other_settings(contest, monkeypatch, closed_port):
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{contest.server_port}")
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1")
    egglob.submit("a.py", server=f"http://127.0.0.1:{closed_port}")
    assert contest.visits[0].path == f"http://127.0.0.1:{closed_port}/api/submissions"


@pytest.mark.parametrize("name", ["ALL_PROXY", "http_proxy"])
@pytest.mark.parametrize("value", ["socks4://me:hush@127.0.0.1", "http://me:hush", "http://"])
def test_a_proxy_that_can_not_be_used_is_named(contest, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    said = refusal()
    assert said.startswith(f"the proxy in {name} can't be used")
    assert "hush" not in said
    monkeypatch.setenv("NO_PROXY", "[::1], 127.0.0.1")
    assert egglob.submit("a.py")["id"] == "s1"


def test_a_proxy_that_does_not_answer_as_one_is_named(contest, monkeypatch, closed_port):
    class NoProxy(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(1024)
            self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with listening(socketserver.TCPServer(("127.0.0.1", 0), NoProxy)) as other:
        for port in (closed_port, other.server_address[1]):
            monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
            said = refusal(JudgeError)
            assert "by way of the proxy in ALL_PROXY" in said
            assert NOT_STORED in said
