"""Whatever is edited, run, sent or killed, and whatever the clock says, no secret gets out.

The entries are stand-ins that repeat each grid in their log and their failure, so that a history
takes a second. tests/serve and tests/judging kill real judges.
"""

import contextlib
import io
import itertools
import os
import re
import shutil
import sqlite3
import string
import zipfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import clock
import egglob
from egglob.execution.resources import Capacity
from egglob.judging.executors import RunOptions
from egglob.lifecycle import advance
from egglob.results.store import opening
from egglob.results.store.uploads import NotOpenError, Uploads
from egglob.serve.judge import LiveJudge
from egglob.serve.snapshot import Publisher, read_view
from egglob_reports.own_results import answers_html
from helpers import CATS, FINDS_CAT, Arena, blank_charts
from made_up import answer, failure

pytestmark = blank_charts

RUN = Path("runs/contest")
TIMES = [f"2999-03-{day} 17:00+01:00" for day in (10, 12, 14)]
SLIPS = [None, "2001-03-10 17:00+01:00", "2999-03-12 23.59+01:00"]
SECRET_GRID = re.compile("CATSZZ[A-Z]{2}Z{8}")


class Killed(BaseException):
    pass


class StandIn:
    """A place to play. It kills the judge once `steps_left` attempts and stages are made."""

    def __init__(self):
        self.gaps_told, self.steps_left = {""}, None

    def step(self):
        if self.steps_left is not None:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise Killed

    def slots(self):
        return 1

    def capacity(self):
        return Capacity(2**40, 1000)

    def play(self, heat, stop):
        for puzzle, at in itertools.product(heat.sequence.puzzles, range(len(heat.entries))):
            self.step()
            fails = heat.entries[at].name == "Bo"
            outcome = failure("crash", puzzle.grid, puzzle.grid) if fails else None
            yield at, (outcome or answer("CAT", log=puzzle.grid))(puzzle)


class Contest(RuleBasedStateMachine):
    place = StandIn()
    folders = itertools.count()

    def __init__(self, top):
        super().__init__()
        (folder := top / str(next(self.folders))).mkdir()
        os.chdir(folder)
        self.arena, self.cleanup = Arena(folder), contextlib.ExitStack()
        pairs = itertools.product(string.ascii_uppercase, repeat=2)
        self.new_grids = (f"CATSZZ{a}{b}{'Z' * 8}" for a, b in pairs)
        #: What the organiser has let go, what they will once it is played, and what was seen.
        self.allowed, self.once_played, self.published = set(), set(), set()
        self.public_from_the_start, self.versions = set(), itertools.count()

    def teardown(self):
        self.cleanup.close()

    @initialize(
        has_final=st.sampled_from([True, True, False]),
        start=st.sampled_from(["open", "open", "cut short", "over", "released"]),
    )
    def begin(self, has_final, start):
        clock.set_to(TIMES[0], days=-1)
        self.closes, self.rulings = TIMES[0], []
        self.sequences = {
            "practice": {"name": "practice", "secret": False, "puzzles": [CATS]},
            "daily": {"name": "daily", "puzzles": [next(self.new_grids)]},
            "final": {"name": "final", "final": True, "puzzles": [next(self.new_grids)]},
        }
        if not has_final:
            del self.sequences["final"]
        self.arena.write("class.csv", "id,name\ns1,Ann\ns2,Bo\ns3,Cy")
        self.arena.write("inbox/s1.py", FINDS_CAT)
        self.arena.write("inbox/s2.py", FINDS_CAT + "# Bo")
        self.save()
        egglob.invite("contest.yaml")
        egglob.run("contest.yaml")
        database = self.cleanup.enter_context(contextlib.closing(opening.connect(RUN.absolute())))
        self.uploads, self.run = Uploads(database), egglob.load(RUN)
        self.provisional = None
        if start != "open":  # or few histories would get so far
            self.close_it(killed_after=2 if start == "cut short" else None)
        if start == "released":
            self.release()

    def save(self):
        keys = {"closes": self.closes, "rulings": self.rulings, "roster": "class.csv"}
        self.arena.contest(entries=["inbox/*"], sequences=[*self.sequences.values()], **keys)

    def stored(self, query):
        with contextlib.closing(sqlite3.connect(RUN / "results.sqlite")) as database:
            return {value for (value,) in database.execute(query)}

    # The organiser's edits, meant or not.

    @rule(closes=st.sampled_from(TIMES + SLIPS))
    def move_the_close(self, closes):
        self.closes = closes
        self.save()

    @rule(which=st.sampled_from(["daily", "final"]), secret=st.sampled_from([False, None, True]))
    def declare(self, which, secret):
        if sequence := self.sequences.get(which):
            sequence["secret"] = secret
            grids = set(sequence["puzzles"]) if secret is False else set()
            self.public_from_the_start |= grids - self.stored("SELECT grid FROM puzzles")
            self.allowed |= grids if which == "daily" else self.public_from_the_start
            self.once_played |= grids
            self.sequences[which] = {k: v for k, v in sequence.items() if v is not None}
            self.save()

    @rule(which=st.sampled_from(["daily", "final"]), renames=st.booleans())
    def change_a_sequence(self, which, renames):
        if sequence := self.sequences.get(which):
            if renames:
                sequence["name"] += "+"
            else:
                sequence.pop("secret", None)
                sequence["puzzles"] = [next(self.new_grids)]
            self.save()

    @rule(who=st.sampled_from(["s1", "s2"]))
    def adjust(self, who):
        self.rulings.append({"adjust": who, "points": 10**6, "reason": f"{next(self.versions)}"})
        self.save()

    # What happens.

    @rule(time=st.sampled_from(TIMES), hours=st.sampled_from([1, -1]))
    def set_the_clock(self, time, hours):
        clock.set_to(time, hours=hours)

    @rule()
    def upload(self):
        [sender] = self.stored("SELECT id FROM competitors WHERE name = 'Cy'")
        code = f"{FINDS_CAT}# {next(self.versions)}".encode()
        with contextlib.suppress(NotOpenError):
            self.uploads.add(sender, "solver.py", code)
            assert self.run.stage == "open"

    @contextlib.contextmanager
    def judging(self, killed_after, amend=None):
        was_in_final = "provisional_rank" in self.run.leaderboard()
        self.place.steps_left = killed_after
        with contextlib.suppress(egglob.InputError, Killed):
            yield
        self.place.steps_left = None
        board = self.run.leaderboard().set_index("entry")
        ranks = (
            board["provisional_rank"].dropna().to_dict() if "provisional_rank" in board else None
        )
        if was_in_final and not amend:
            assert ranks == self.provisional
        self.provisional = ranks

    @rule(amend=st.sampled_from([None, "Meant"]), killed_after=st.none() | st.integers(0, 6))
    def run_it(self, amend, killed_after):
        with self.judging(killed_after, amend):
            egglob.run("contest.yaml", amend=amend)

    @rule(killed_after=st.none() | st.integers(0, 6))
    def close_it(self, killed_after):
        clock.go_past(self.closes if self.closes in TIMES else TIMES[-1])
        self.run_it(None, killed_after)

    @rule(killed_after=st.none() | st.integers(0, 6))
    def serve_a_while(self, killed_after):
        with self.judging(killed_after), opening.lock_folder(RUN / opening.SERVING):
            judge = LiveJudge(
                Path("contest.yaml"), RUN, RunOptions(), self.uploads.database, self.see_snapshot
            )
            judge.start()
            for _ in range(3):
                judge.step()

    @rule()
    def release(self):
        grids = self.stored("SELECT grid FROM puzzles WHERE in_contest")
        with contextlib.suppress(egglob.InputError):
            self.run.release()
            assert grids <= self.played()
            self.allowed |= grids

    # What others get.

    def played(self):
        return self.stored("SELECT grid FROM attempts JOIN puzzles ON id = puzzle")

    def see(self, text):
        seen = set(SECRET_GRID.findall(re.sub(r'[][\s/,"]|\\n', "", text)))
        assert seen <= self.allowed | (self.once_played & self.played())
        self.published |= seen

    def see_snapshot(self, snapshot):
        self.see(repr([snapshot, vars(snapshot.edition.outline)]))
        for name in ("puzzles.zip", "kit.zip"):
            files = zipfile.ZipFile(io.BytesIO(snapshot.edition.downloads[name]))
            self.see(repr(list(map(files.read, files.namelist()))))

    @rule()
    def publish_everything(self):
        shutil.rmtree("public", ignore_errors=True)
        self.run.report("public/report")
        self.run.feedback("public/feedback")
        self.run.export("public/export")
        for side, contest in (("inbox/s1.py", "contest.yaml"), (f"{RUN}:s1", None)):
            with contextlib.suppress(egglob.InputError):
                egglob.save_baseline(side, f"public/{bool(contest)}.json", contest=contest)
        files = filter(Path.is_file, Path("public").rglob("*"))
        self.see("".join(path.read_text(errors="replace") for path in files))

    @invariant()
    def no_page_holds_an_unreleased_puzzle(self):
        self.see_snapshot(Publisher(RUN, self.uploads.database).snapshot())
        view = read_view(RUN, anonymous=False)
        for version in self.stored("SELECT entry FROM uploads WHERE outcome = 'ok'"):
            self.see(repr([judged := view.judged(version), answers_html(view, version, judged)]))

    @invariant()
    def no_published_final_is_still_to_decide(self):
        if self.run.stage in ("waiting", "open", "closing"):
            final = self.stored("SELECT grid FROM puzzles WHERE in_contest AND final")
            assert final & self.published <= self.public_from_the_start


@pytest.fixture
def new_contest(arena, monkeypatch):
    def store_stage(*arguments, real=advance.store_stage):
        Contest.place.step()
        real(*arguments)

    monkeypatch.setattr(advance, "store_stage", store_stage)
    monkeypatch.setattr("egglob.judging.executors.LocalCores", lambda *_: Contest.place)
    monkeypatch.setattr("egglob.serve.judge._IDLE_S", 0)
    monkeypatch.setattr("egglob.serve.judge.skip_repeats", set)
    return lambda: Contest(arena.folder)


def test_no_history_publishes_an_unreleased_puzzle(new_contest):
    histories = int(os.environ.get("EGGLOB_TEST_HISTORIES", 15))
    # Shrinking a history would take minutes, and it is short enough to read.
    how_long = settings(max_examples=histories, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(new_contest, settings=how_long)


@pytest.mark.parametrize("output", ["publish_everything", "no_page_holds_an_unreleased_puzzle"])
def test_a_history_would_see_a_leak(new_contest, output):
    contest = new_contest()
    contest.begin(has_final=True, start="open")
    contest.upload()
    contest.serve_a_while(killed_after=None)
    contest.close_it(killed_after=2)
    assert contest.run.stage == "final"
    contest.run_it(amend=None, killed_after=None)
    assert list(contest.run.leaderboard().status) == ["finished"] * 3
    contest.run.release()  # behind the history's back
    with pytest.raises(AssertionError, match="CATSZZAB"):
        getattr(contest, output)()
    contest.teardown()
