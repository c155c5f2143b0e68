"""Contests behind nginx, under paths and on another port."""

import contextlib
import re

import httpx
import pytest

import egglob
from browser import find, sign_in, text_of, upload
from helpers import TESTS, Arena, wait_until
from live import Live, solver
from proxy import nginx


@pytest.fixture
def second(arena):
    (folder := arena.folder / "autumn").mkdir()
    with contextlib.chdir(folder):
        contest = Live(Arena(folder)).prepare({"di": "Di"}, name="Autumn").start()
    yield contest
    contest.stop()
    contest.http.close()


def test_two_contests_share_a_host(live, second, arena, window):
    live.prepare().start()
    manual = re.search(r"(?s)```nginx\n(.*?)```", (TESTS.parent / "docs/running.md").read_text())[1]
    bare = f"location /autumn/ {{ proxy_pass {second.url}; }}"  # no Host, and bodies of 1 MB
    entry = arena.write("mine.py", solver(2))
    with nginx(manual.replace("8000", str(live.port)) + bare) as port:
        # Under a name, and without TLS, a browser sends no Sec-Fetch-Site.
        host = f"http://contests.test:{port}"
        for path, token in (("spring", live.tokens["ann"]), ("autumn", second.tokens["di"])):
            window.get(f"{host}/{path}")
            assert f" {host}/{path}/api/submissions" in text_of(window, "#curl")
            sign_in(window, token)
            upload(window, entry)
            wait_until(lambda: "You are 1st" in text_of(window, "#standing"))
            assert window.current_url.startswith(f"{host}/{path}/submissions/")
            assert find(window, "body")[0].value_of_css_property("max-width") != "none"
            for link in find(window, "a"):
                assert link.get_property("href").startswith(f"{host}/{path}/")

        window.get(f"{host}/autumn/")
        upload(window, arena.write("big.py", "#" * 2**21))
        wait_until(lambda: "a proxy in front" in text_of(window, "#problem").lower())
        assert "not stored. Your entry is mine.py" in text_of(window, "#problem")
        find(window, "form.note button")[0].click()
        wait_until(lambda: "Your token" in text_of(window, "#send"))

        # From webmail, which is another site.
        window.get(f"data:text/html,<a href='{host}/spring/submissions'>Your contest</a>")
        find(window, "a")[0].click()
        wait_until(lambda: "You are Ann" in text_of(window, "#send"))
        window.delete_all_cookies()
        window.get("about:blank")


def test_two_contests_on_two_ports_keep_their_tokens_apart(live, second):
    live.prepare().start()
    with httpx.Client(trust_env=False) as http:
        for contest, who in ((live, "ann"), (second, "di")):
            http.post(f"{contest.url}sign-in", data={"token": contest.tokens[who]})
        assert "You are <bdi>Ann" in http.get(live.url).text
        assert "You are <bdi>Di" in http.get(second.url).text


def test_the_command_and_a_form_without_scripts_work_through_it(live, arena):
    live.prepare().start()
    passed = f"proxy_pass {live.url}; proxy_set_header Host $host;"  # which has no port
    moved = "location /old/ { rewrite ^/old/(.*) /spring/$1 permanent; }"
    entry = arena.write("mine.py", solver(2))
    with nginx(f"location /spring/ {{ {passed} }} {moved}") as port:
        host, token = f"http://127.0.0.1:{port}", live.tokens["ann"]
        assert egglob.submit(entry, server=f"{host}/spring", token=token, wait=True)["counts"]
        with pytest.raises(egglob.InputError, match=rf"{host}/spring/(?!api)"):
            egglob.submit(entry, server=f"{host}/old/", token=token)
        with pytest.raises(egglob.InputError, match="too large"):
            egglob.submit(arena.write("big.py", "#" * 2**21), server=f"{host}/spring/", token=token)

        with httpx.Client(trust_env=False, follow_redirects=True, headers={"Origin": host}) as http:
            page = http.post(f"{host}/spring/sign-in", data={"token": token})
            assert (page.url.path, page.status_code) == ("/spring/submissions", 200)
            assert [cookie.path for cookie in http.cookies.jar] == ["/spring"]
