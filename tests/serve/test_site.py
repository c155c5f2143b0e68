"""What the site's pages say, and when."""

import json
import re
from pathlib import Path

import pytest

import clock
import egglob
from helpers import CATS, output, wait_until
from live import FINAL, PEOPLE, SEQUENCES, solver

OPENS = "2999-03-01 08:00+00:00"


def test_nothing_of_the_task_is_linked_or_given_before_it_opens(live, arena):
    arena.write("task.md", "# Zanzibar\n\n<script>alert(1)</script> [a](javascript:alert(1))")
    live.prepare(opens=OPENS, statement="task.md").start()
    routes = ["statement", "downloads/kit.zip", "downloads/puzzles.zip"]
    home = live.http.get("").text
    assert "on 1 Mar 2999, 09:00 UTC+01:00" in home
    assert not re.search('href="[^"]*(statement|downloads)|Zanzibar', home)
    assert [live.http.get(route).status_code for route in routes] == [403] * 3

    clock.go_past(OPENS)
    assert all(f'href="{route}"' in live.http.get("").text for route in routes)
    statement = live.http.get("statement").text
    assert "<h2>Zanzibar</h2>" in statement
    assert "&lt;script&gt;alert" in statement
    assert 'href="javascript' not in statement


def test_announcements_and_amendments_are_shown_with_their_times(live):
    announcements = [
        {"at": "2020-01-01 09:00+00:00", "text": "Mind the <Q>"},
        {"at": "2999-03-04 10:00+01:00", "text": "A hint for later"},
    ]
    live.prepare(announcements=announcements).start()
    sent = live.play("ann", solver())["id"]
    live.edit(rules={"ms_per_point": 10**9, "penalty": 7, "time_limit_s": 10})
    run = egglob.run("contest.yaml", amend="It was too harsh")
    wait_until(lambda: "too harsh" in live.page(None, ""))

    def pages():
        feedback = run.feedback("pages")[PEOPLE["ann"]].read_text()
        own = live.cookie("ann")
        return [
            feedback,
            *(live.http.get(r, headers=own).text for r in ("", f"submissions/{sent}")),
        ]

    for page in pages():
        assert re.search(r"1 Jan 2020, 10:00 UTC\+01:00</time></span>\s*Mind the &lt;Q&gt;", page)
        assert re.search(r"(?s)UTC\+01:00</time> · Amendment.*penalty.*reason: It was too", page)
        assert "A hint" not in page
    mark = re.search(r'data-mark="(\w+)"', live.http.get("statement").text)[1]
    assert live.http.get(f"statement?since={mark}").status_code == 204
    clock.go_past(announcements[1]["at"])
    assert "A hint" in live.http.get(f"statement?since={mark}").text
    assert all("A hint" in page for page in pages())


def test_a_submission_s_page_is_its_feedback_and_the_standings_are_the_report_s(live):
    live.prepare().start()
    sent = live.play("ann", solver(1))["id"]
    live.play("bo", solver(2)), live.play("cy", "def")
    run = egglob.load(live.folder)
    feedback = run.feedback("pages")[PEOPLE["ann"]].read_text()
    page = live.http.get(f"submissions/{sent}", headers=live.cookie("ann")).text
    results = feedback[feedback.index('<section id="build">') : feedback.index("</main>")].strip()
    assert results in page
    assert "C  A  T  S" in results
    assert '"best by">Bo<' in results

    def standings(page):
        table = re.search(r'(?s)<table id="leaderboard".*?</table>', page)[0]
        return re.sub("</?a\\b[^>]*>", "", table)

    assert standings(live.http.get("").text) == standings(run.report().read_text())
    assert 'data-column="status">did not build<' in live.http.get("").text


def test_a_page_has_every_public_puzzle_in_turn(live):
    many = [{"generate": {"count": 59, "sizes": [4], "seed": 1}}, CATS]
    live.prepare(sequences=[SEQUENCES[0] | {"puzzles": many}]).start()
    route = f"submissions/{live.play('ann', solver(0))['id']}"
    first = live.http.get(route, headers=live.cookie("ann")).text
    assert 'href="?from=59#puzzle-60"' in first
    assert 'href="?from=50#failures"' in first
    rest = live.http.get(f"{route}?from=50", headers=live.cookie("ann")).text
    assert re.findall(r'id="puzzle-(\d+)"', first + rest) == [str(n) for n in range(1, 61)]


def test_the_final_is_told_from_what_came_before_and_the_report_waits_for_the_release(live):
    live.prepare().start()
    fades = solver(2, more=f"if bytes(puzzle) == {FINAL.encode()}: return 0")
    sent = live.play("ann", fades)["id"]
    live.play("bo", solver(1))
    assert "This is provisional: only the final counts" in live.page("ann", "submissions")
    live.close_now()
    wait_until(lambda: "Its results are in" in live.page(None, ""))
    assert live.board("provisional_rank") == {"bo": 2, "ann": 1}
    assert round(live.board("provisional_score")["ann"]) == 4
    told = "Only the final counts.\\s+Your provisional rank was 1st, with 4.00 points"
    assert re.search(told, live.page("ann", f"submissions/{sent}"))
    assert re.search(told, egglob.load(live.folder).feedback("pages")[PEOPLE["ann"]].read_text())
    assert live.http.get("report").status_code == 404
    assert 'href="./report"' not in live.http.get("").text

    egglob.load(live.folder).release()
    wait_until(lambda: 'href="./report"' in live.http.get("").text, 60)
    report = live.http.get("report")
    assert '"entry":"Bo","puzzle":3' in report.text
    assert "connect-src" not in report.headers["content-security-policy"]
    assert "M  N  B  V" in live.http.get(f"submissions/{sent}", headers=live.cookie("ann")).text
    assert not Path("runs/contest/report").exists()


def test_a_malformed_form_is_refused(live):
    live.prepare().start()
    headers = live.as_("ann") | {"Content-Type": "multipart/form-data; boundary=b"}
    for body in (b"nonsense", b"--b\r\nno colon\r\n\r\n", b"--b\r\n\r\nx\r\n--b--\r\n"):
        answer = live.http.post("api/submissions", content=body, headers=headers)
        assert answer.status_code == 400
        assert "was not stored" in answer.text


def test_answers_are_shown_only_once_the_contest_can_not_reopen_and_logs_never(live):
    live.prepare(sequences=SEQUENCES[:1]).start()
    live.play("ann", solver(more="print('Zanzibar')")), live.play("bo", "def zanzibar(")
    live.close_now()
    wait_until(lambda: "`egglob release` puts the report" in live.log)
    assert live.http.get("report").status_code == 404
    egglob.load(live.folder).release()
    report = wait_until(lambda: (page := live.http.get("report")).is_success and page.text, 60)
    assert f'"entry":{json.dumps(PEOPLE["ann"])},"puzzle":1' in report
    assert "zanzibar" not in report.lower()
    live.stop()
    live.edit(closes="3000-01-01 00:00+01:00")
    with pytest.raises(egglob.InputError, match="new puzzles"):
        egglob.run("contest.yaml")


def test_an_amendment_keeps_a_build_error_and_says_why_a_score_is_gone(live):
    more = {"name": "more", "secret": False, "puzzles": ["CATSABCDEFGHIJKL"]}
    live.prepare(sequences=[more, *SEQUENCES]).start()
    unbuilt = live.play("ann", "def zanzibar(", practice=True)["id"]
    tried = live.play("ann", solver(), practice=True)["id"]
    live.edit(sequences=[more | {"puzzles": ["CATSLKJIHGFEDCBA"]}, *SEQUENCES])
    egglob.run("contest.yaml", amend="A slip")
    wait_until(lambda: "no score, since the contest" in live.page("ann", f"submissions/{tried}"))
    live.edit(rules={"time_limit_s": 9})
    egglob.run("contest.yaml", amend="Another")
    wait_until(lambda: "Another" in live.page(None, ""))
    assert "def zanzibar(" in live.look("ann", unbuilt)["build_log"]


def test_the_organiser_s_times_and_the_report_s_are_in_the_contest_s_zone_too(live):
    live.prepare().start()
    live.play("ann", solver(1)), live.play("ann", solver(2))
    with live.paused():
        live.send("bo", solver())
        assert live.status().queue[0]["received"].endswith("+01:00")
    live.stop()
    report = egglob.load(live.folder).report().read_text()
    for text in (
        report,
        output("submissions", live.folder),
        output("explain", live.folder, "ann", 1),
    ):
        assert set(re.findall(r"UTC[+:\d]*", text)) == {"UTC+01:00"}
