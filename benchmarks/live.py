"""A live contest of 200 people: its readers' waits, its results, its costs and its charges."""

import argparse
import asyncio
import contextlib
import itertools
import math
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import psutil

import common
import egglob
from egglob.contest.planner import read_contest
from egglob.judging.collector import AttemptSink
from egglob.judging.confinement import sandbox_for
from egglob.judging.executors import LocalCores
from egglob.judging.heat import Heat
from egglob.judging.scheduler import play_all
from egglob.model import Entry, Source
from jobs import MEMORY_BOUND, median_and_range

PEOPLE, READERS, ROUNDS, PAIRS = 200, 50, 15, 60
RUSH, MANY_PUZZLES = 100, 500
QUICK = common.FIXED_WORK.replace("STEPS", "100000")
TIMED = {
    "computes": common.FIXED_WORK.replace("STEPS", "30000000"),
    "waits on memory": MEMORY_BOUND.replace("2000000", "300000"),
}


class Server:
    def __init__(self, contest: Path, process: psutil.Popen) -> None:
        self.contest, self._judge = contest, process
        log = contest.with_name("log")
        while not (page := re.search(r"is at (\S+)", log.read_text())):
            time.sleep(0.1)
        self._http = httpx.Client(base_url=page[1], trust_env=False, timeout=60)
        self._web = min(process.children(), key=lambda child: child.pid)
        tokens = egglob.invite(contest)["token"]
        self.people, self._tokens = len(tokens), itertools.cycle(tokens)
        self._plan = read_contest(contest, with_entries=False)
        self._executor = LocalCores(sandbox_for(None, None))
        self.sent = 0
        self.build_and_play()  # the first takes longer

    def unique(self, code: str) -> str:
        """So that each must be built."""
        return f"{code} // {time.time_ns()}"

    def send(self, code: str) -> httpx.Request:
        """Upload as the next person, and return the request that looks it up."""
        self.sent += 1
        token = {"Authorization": f"Bearer {next(self._tokens)}"}
        answer = self._http.post(
            "api/submissions", files={"file": ("a.c", self.unique(code))}, headers=token
        )
        return self._http.build_request(
            "GET", f"api/submissions/{answer.raise_for_status().json()['id']}", headers=token
        )

    def result(self, look_up: httpx.Request) -> Any:
        while (found := self._http.send(look_up).json())["state"] != "done":
            time.sleep(0.02)
        return found

    def page_times(self) -> dict[str, float]:
        """How long the next person waits for each page, once a new upload of theirs has played."""
        look_up = self.send(QUICK)
        own = f"submissions/{self.result(look_up)['id']}"
        self._http.post("sign-in", data={"token": look_up.headers["authorization"].split()[1]})
        routes = {"the leaderboard's JSON": "api/leaderboard", "the standings": ""}
        routes |= {"a new submission's page": own, "that page again": own}
        return {
            name: self._http.get(route).raise_for_status().elapsed.total_seconds()
            for name, route in routes.items()
        }

    def fill(self, count: int) -> None:
        for first in range(self.sent, count, batch := self.people // 2):
            self.result([self.send(QUICK) for _ in range(min(batch, count - first))][-1])

    def cpu_s(self) -> float:
        """Of the judge's own process, without its compilers and workers."""
        return float(sum(self._judge.cpu_times()[:2]))

    def build_and_play(self) -> None:
        """Do what a turn must, in this process and with no server."""
        entry = Entry("a", Source("c", {"a.c": self.unique(QUICK).encode()}, "a.c"))
        plan = self._plan
        heats = [Heat(plan.game, (entry,), part, plan.rules) for part in plan.provisional]
        play_all(heats, self._executor, AttemptSink())

    def megabytes(self) -> str:
        judge, web = (each.memory_info().rss / 2**20 for each in (self._judge, self._web))
        return f"the judge has {judge:.0f} MB and the web {web:.0f} MB"

    @contextlib.contextmanager
    def read_by(self, readers: int) -> Iterator[list[float]]:
        """Readers on the web's core, who ask again at once. At the end it gives their waits."""
        waits: list[float] = []
        with multiprocessing.Manager() as shared, ProcessPoolExecutor(1) as pool:
            stop = shared.Event()
            reading = pool.submit(
                read, self._http.base_url.port, readers, self._web.cpu_affinity(), stop
            )
            time.sleep(0.2)
            yield waits
            stop.set()
            waits += reading.result()


def read(port: Any, readers: int, cores: list[int], stop: Any) -> list[float]:
    waits = []

    async def reader() -> None:
        incoming, outgoing = await asyncio.open_connection("127.0.0.1", port, limit=2**20)
        while True:
            start = time.perf_counter()
            outgoing.write(b"GET /api/leaderboard HTTP/1.1\r\nHost: a\r\n\r\n")
            head = re.match(
                rb"(?s)HTTP/1.1 200.*?content-length: (\d+)", await incoming.readuntil(b"\r\n\r\n")
            )
            assert head, "a read was refused"
            await incoming.readexactly(int(head[1]))
            waits.append(time.perf_counter() - start)

    async def together() -> None:
        tasks = [asyncio.create_task(reader()) for _ in range(readers)]
        await asyncio.to_thread(stop.wait)
        for task in filter(asyncio.Task.done, tasks):
            task.result()

    os.sched_setaffinity(0, cores)
    asyncio.run(together())
    return waits


@contextlib.contextmanager
def served(folder: Path, people: int = PEOPLE, puzzles: int = 20) -> Iterator[Server]:
    rows = "".join(f"s{number},Person {number}\n" for number in range(people))
    sequences = [
        {"name": "practice", "secret": False, "puzzles": common.rolled(puzzles // 2)},
        {"name": "daily", "puzzles": common.rolled(puzzles // 2, seed=4417092836651208733)},
        {"name": "final", "final": True, "puzzles": common.rolled(1, seed=7730118264905517342)},
    ]
    roster = common.write(folder, f"class-{people}.csv", f"id,name\n{rows}")
    terms: dict[str, Any] = {"closes": "2999-01-01 00:00Z", "submissions_per_day": 10_000}
    terms["rules"] = {"time_limit_s": 5}
    contest = common.contest_file(folder, roster=roster, sequences=sequences, **terms)
    command = [sys.executable, "-m", "egglob", "serve", str(contest), "--port", "0"]
    with contest.with_name("log").open("w") as log:
        process = psutil.Popen(command, stderr=log, stdin=subprocess.DEVNULL)
        try:
            yield Server(contest, process)
        finally:
            process.terminate()
            process.wait()


def slowest(waits: list[float]) -> float:
    """The time within which 95% came."""
    return statistics.quantiles(waits, n=20)[-1]


def waits(server: Server) -> None:
    def slowest_with(readers: int) -> tuple[float, float]:
        uploads, look_ups = [], []
        with server.read_by(readers) as reads:
            for _ in range(60):
                uploads.append(common.seconds(lambda: look_ups.append(server.send(QUICK))))
                time.sleep(0.2)
            server.result(look_ups[-1])
        return slowest(reads), slowest(uploads)

    found = zip(("reads", "uploads"), slowest_with(1), slowest_with(READERS), strict=True)
    for what, alone, crowded in found:
        print(f"With {READERS} readers, 95% of {what} take under {crowded:.3f} s:")
        print(f"  {crowded / alone:.1f}x that with one reader")


def results(server: Server) -> None:
    for readers in (0, READERS):
        with server.read_by(readers):
            pairs = [
                (
                    common.seconds(lambda: server.result(server.send(QUICK))),
                    common.seconds(server.build_and_play),
                )
                for _ in range(ROUNDS)
            ]
        beyond = [whole - bare for whole, bare in pairs]
        print(
            f"With {readers} readers, a result and its rank come {statistics.median(beyond):.2f} s"
            f" (at most {max(beyond):.2f}) beyond its build and play:"
            f" {median_and_range([whole / bare for whole, bare in pairs])} their time"
        )


def pages(server: Server) -> None:
    rounds = [server.page_times() for _ in range(ROUNDS)]
    times = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    for name, seconds in times.items():
        ratio = seconds / min(times.values())
        print(f"Fetching {name} takes {1000 * seconds:.1f} ms: {ratio:.1f}x the quickest")


def charges(server: Server) -> None:
    def charge(code: str, readers: int) -> float:
        with server.read_by(readers):
            return float(sum(row["time_ms"] for row in server.result(server.send(code))["results"]))

    # One pair differs by a tenth or so through the machine's own noise, so it takes many.
    for name, code in TIMED.items():
        logs = []
        for pair in range(PAIRS):
            order = (0, READERS) if pair % 2 else (READERS, 0)
            charged = {readers: charge(code, readers) for readers in order}
            logs.append(math.log(charged[READERS] / charged[0]))
        mean, margin = statistics.mean(logs), 2 * statistics.stdev(logs) / math.sqrt(PAIRS)
        low, ratio, high = (math.exp(mean + part * margin) for part in (-1, 0, 1))
        print(f"With {READERS} readers, an entry that {name} is charged {ratio:.3f}x as much")
        print(f"  as with none (95% interval {low:.3f} to {high:.3f})")


def memory(server: Server) -> None:
    for count in (500, 1000, 1500, 2000):
        server.fill(count)
        print(f"After {server.sent:,} submissions {server.megabytes()}", flush=True)
    results(server)


def rush(server: Server) -> None:
    def all_at_once() -> None:
        server.result([server.send(QUICK) for _ in range(RUSH)][-1])

    judged = common.seconds(all_at_once)
    bare = sum(common.seconds(server.build_and_play) for _ in range(RUSH))
    print(
        f"A rush of {RUSH} is judged in {judged:.1f} s: {judged / bare:.2f}x its builds and plays"
    )


def costs(folder: Path) -> None:
    def cost(server: Server) -> float:
        before = server.cpu_s()
        server.result(server.send(QUICK))
        return server.cpu_s() - before

    with served(folder, 20, MANY_PUZZLES) as few, served(folder, PEOPLE, MANY_PUZZLES) as many:
        for server in (few, many):
            server.fill(server.people)
        pairs = [(cost(few), cost(many)) for _ in range(ROUNDS)]
        among_few, among_many = map(statistics.median, zip(*pairs, strict=True))
        print(
            f"On {MANY_PUZZLES} puzzles, a result costs the judge {among_few:.2f} s of CPU time"
            f" among 20 people, and {among_many:.2f} s among {PEOPLE}:"
            f" {median_and_range([second / first for first, second in pairs])} as much"
        )
        rush(many)


STEPS = {step.__name__: step for step in (waits, pages, charges, results, rush, memory)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", nargs="+", choices=[*STEPS, "costs"], default=[*STEPS, "costs"])
    asked = parser.parse_args().steps
    with common.workshop() as scratch:
        os.environ["EGGLOB_CACHE_DIR"] = str(scratch / "cache")
        if steps := [STEPS[name] for name in asked if name in STEPS]:
            with served(scratch) as live:
                live.fill(PEOPLE)
                for step in steps:
                    step(live)
        if "costs" in asked:
            costs(scratch)
