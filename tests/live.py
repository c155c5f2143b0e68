"""Real servers on loopback. Most are forked from a process that has done the imports."""

import contextlib
import html
import multiprocessing
import os
import pkgutil
import re
import signal
import sqlite3
import sys
from pathlib import Path
from unittest import mock

import httpx
import psutil
import yaml

import clock
import egglob
from egglob import cli
from egglob.results.store.opening import lock_for_judging
from helpers import CATS, SOON, TESTS, python_entry, wait_until

PEOPLE = {"ann": "Ann Åberg", "bo": "Bo", "cy": "<i>Cy</i> & Co"}
DAILY, FINAL = "CATSQWERZUIOPLKJ", "CATSMNBVYGHDFJKL"
SEQUENCES = [
    {"name": "practice", "secret": False, "puzzles": [CATS]},
    {"name": "daily", "puzzles": [DAILY]},
    {"name": "final", "final": True, "puzzles": [FINAL]},
]

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["live", "warm_server"])


def solver(words=1, more=""):
    """It shows all that it is shown, and finds this many words."""
    found = ["CAT", "CATS"][:words]
    return python_entry(
        f"print(bytes(puzzle))\n{more}\nwordsFound[:{words}] = {found}\nreturn {words}"
    )


HANGS = solver(more="time.sleep(1000)")
NO_LIMIT = {"time_limit_s": 1000, "load_limit_s": 1000}  # that a test would wait for


def _run_egglob(arguments, environment, patches):
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open("server.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    for name, value in ({"stages.now": clock.now} | patches).items():
        module, _, attribute = name.rpartition(".")
        setattr(pkgutil.resolve_name(f"egglob.{module}"), attribute, value)
    sys.argv = ["egglob", *arguments]
    cli.main()


class Live:
    """A contest with a roster, in the working folder."""

    def __init__(self, arena):
        self.arena, self.folder = arena, arena.folder / "runs/contest"
        self.people = {}
        self.process, self.http = None, httpx.Client(trust_env=False, timeout=30)

    def prepare(self, people=PEOPLE, **keys):
        self.arena.write(
            "class.csv", "id,name\n" + "".join(f"{i},{n}\n" for i, n in people.items())
        )
        self.people = people
        rules = {"ms_per_point": 10**9, "penalty": 10} | keys.pop("rules", {})
        usual = {"sequences": SEQUENCES, "closes": SOON, "roster": "class.csv", "entries": None}
        self.arena.contest(rules=rules, **usual | keys)
        self.tokens = dict(egglob.invite("contest.yaml")[["id", "token"]].to_numpy())
        return self

    def close_now(self):
        clock.go_past(SOON)

    def edit(self, **keys):
        contest = yaml.safe_load(Path("contest.yaml").read_text()) | keys
        self.arena.write(
            "contest.yaml", yaml.safe_dump({k: v for k, v in contest.items() if v is not None})
        )

    def launch(self, *options, port=0, environment=None, patches=None):
        arguments = ["serve", "contest.yaml", "--port", str(port), *options]
        given = (arguments, {**os.environ, **(environment or {})}, patches or {})
        self.process = _FORKS.Process(target=_run_egglob, args=given)
        with mock.patch.dict(os.environ, PYTHONPATH=str(TESTS)):  # for what the first one preloads
            self.process.start()

    def start(self, *options, **how):
        before = len(self.log)
        self.launch(*options, **how)
        self.find_page(before, self.process.is_alive)
        return self

    def find_page(self, after=0, is_alive=lambda: True):
        def announced():
            assert is_alive(), self.log
            return re.search(r"is at (http\S+)", self.log[after:])

        self.url = self.http.base_url = wait_until(announced)[1]
        self.port = self.http.base_url.port

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.is_alive():
            os.kill(self.process.pid, how)
        if self.process:
            self.process.join(30)
            return self.process.exitcode
        return None

    @property
    def log(self):
        log = self.arena.folder / "server.log"
        return log.read_text() if log.exists() else ""

    @property
    def web(self):
        judge = psutil.Process(self.process.pid)
        return min(judge.children(), key=lambda child: (child.create_time(), child.pid))

    def paused(self):
        """Keep the judge from its queue."""
        return lock_for_judging(self.folder)

    def as_(self, who):
        return {"Authorization": f"Bearer {self.tokens[who]}"}

    def cookie(self, who):
        """The header of a browser in which they have given their token."""
        answer = httpx.post(f"{self.url}sign-in", data={"token": self.tokens[who]}, trust_env=False)
        return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}

    def page(self, who, route):
        """Its text as they read it."""
        page = self.http.get(route, headers=self.cookie(who) if who else {}).text
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())

    def post(self, who, code, name="solver.py", practice=False, **headers):
        form = {"files": {"file": (name, code)}, "data": {"practice": "true"} if practice else {}}
        return self.http.post("api/submissions", **form, headers=self.as_(who) | headers)

    def send(self, who, code, name="solver.py", practice=False):
        answer = self.post(who, code, name, practice)
        assert answer.status_code == 202, answer.text
        return answer.json()["id"]

    def look(self, who, upload_id):
        return (
            self.http.get(f"api/submissions/{upload_id}", headers=self.as_(who))
            .raise_for_status()
            .json()
        )

    def wait(self, who, upload_id, state="done"):
        return wait_until(
            lambda: (found := self.look(who, upload_id))["state"] == state and found, 60
        )

    def play(self, who, code, name="solver.py", practice=False):
        return self.wait(who, self.send(who, code, name, practice))

    def board(self, column="word_points"):
        rows = self.http.get("api/leaderboard").json()
        ids = {name: roster_id for roster_id, name in self.people.items()}
        return {ids.get(row["entry"], row["entry"]): row.get(column) for row in rows}

    def status(self):
        return egglob.load(self.folder).status()

    def statuses(self):
        """Each person's, as the organiser sees it."""
        return dict(egglob.load(self.folder).leaderboard()[["id", "status"]].to_numpy())

    def rows(self, query):
        with contextlib.closing(sqlite3.connect(self.folder / "results.sqlite")) as database:
            return database.execute(query).fetchall()
