"""An organiser's slips, and the steps by which a secret does end."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest
import yaml

import clock
import egglob
from egglob.figures import moment
from egglob.inputs.values import parse_time
from egglob.results.store.reader import StoredRun
from helpers import CATS, FINDS_CAT, FINDS_CATS, PAST, SOON, blank_charts, called, output
from live import DAILY, FINAL, SEQUENCES

pytestmark = blank_charts

LATER = "2999-03-22 17:00+01:00"
PRACTICE, SECRET, DECIDER = SEQUENCES


def edit(**keys):
    contest = yaml.safe_load(Path("contest.yaml").read_text()) | keys
    Path("contest.yaml").write_text(yaml.safe_dump({k: v for k, v in contest.items() if v}))


def run_with(amend=None, **keys):
    edit(**keys)
    return egglob.run("contest.yaml", amend=amend)


def public_grids():
    """Those in the report. A baseline from the contest file must have the same."""
    report = egglob.load("runs/contest").report().with_name("puzzles.csv").read_text()
    egglob.save_baseline("inbox/s1.py", "base.json", contest="contest.yaml")
    in_report, in_baseline = (
        {grid for grid in (DAILY, FINAL) if grid in text}
        for text in (report, Path("base.json").read_text())
    )
    assert in_report == in_baseline
    return in_report


@pytest.fixture
def begin(arena):
    def begin(sequences=SEQUENCES):
        arena.write("class.csv", "id,name\ns1,Ann\ns2,Bo")
        files = {"inbox/s1.py": FINDS_CATS, "inbox/s2.py": FINDS_CAT}
        keys = {"entries": ["inbox/*"], "roster": "class.csv", "rules": {"ms_per_point": 1e9}}
        return egglob.run(arena.contest(files, sequences=sequences, closes=SOON, **keys))

    return begin


def close(run):
    clock.go_past(SOON)
    egglob.run("contest.yaml")
    return run


def test_an_extension_that_has_not_been_run_publishes_nothing(begin):
    run = begin()
    edit(closes=LATER)
    clock.go_past(SOON)
    assert public_grids() == set()
    assert "\nleads\n" in run.report().read_text()
    assert egglob.run("contest.yaml").stage == "open"
    assert list(run.record().decision) == [
        f"The close was {moment(SOON)}, and is now {moment(LATER)}."
    ]


def test_a_mistyped_year_is_refused_and_even_an_amendment_publishes_nothing(begin):
    run = begin()
    with pytest.raises(egglob.InputError, match=r"(?s)now 15 Mar 2001.*which has passed.*--amend"):
        run_with(closes=PAST)
    assert egglob.dry_run("contest.yaml").needs_amend
    assert run.stage == "open"
    assert run_with(amend="Early").stage == "over"
    assert public_grids() == set()
    assert run_with(amend="The wrong year", closes=SOON).stage == "open"


@pytest.mark.parametrize("change", [{}, {"name": "renamed"}, {"puzzles": [DAILY, CATS[::-1]]}])
def test_a_secret_outlasts_a_lost_close(begin, change):
    begin([PRACTICE, SECRET])
    run_with("Changed" if change else None, closes=None, sequences=[PRACTICE, SECRET | change])
    assert public_grids() == set()
    with pytest.raises(egglob.InputError, match=r"It has no `closes`.*`secret: false`"):
        output("release", "runs/contest")


def test_new_puzzles_do_not_slip_out_with_a_lost_close(begin):
    begin([PRACTICE, SECRET])
    edit(closes=None, sequences=[PRACTICE, {"name": "new", "puzzles": [FINAL]}])
    assert public_grids() == set()
    run_with("Others")
    assert public_grids() == set()


def test_what_is_public_stays_so_beside_a_secret(begin):
    begin([{"name": "open", "secret": False, "puzzles": [FINAL]}, SECRET])
    run_with(closes=None, sequences=[{"name": "open", "puzzles": [FINAL]}, SECRET])
    assert public_grids() == {FINAL}


def test_the_file_can_end_a_secret_and_can_take_that_back(begin):
    begin([PRACTICE, SECRET])
    run_with(sequences=[PRACTICE, SECRET | {"secret": False}])
    assert public_grids() == {DAILY}
    run_with(sequences=[PRACTICE, SECRET])
    assert public_grids() == set()


@pytest.mark.parametrize(
    "written",
    [
        *("2027-03-15 23.59+01:00", "2027-03-15 23,59+01:00", "2027-03-15 23:59.30+01:00"),
        *("2027-03-15 17:00+01.30", "2027-03-15 17:00+01:75", "2027-03-15 09:00-17:00"),
        *("2027-03-15 17-00", "2027-03-15-17:00+01:00", "2027-03-15+01:00", "2027-02-30 17:00Z"),
        *("2027-03-15 5:00pm+01:00", "15/03/2027 17:00+01:00", "2027-03-15 17:00 CET"),
    ],
)
def test_a_time_that_could_be_misread_is_refused(written):
    with pytest.raises(ValueError, match="is no time"):
        parse_time(written)


@pytest.mark.parametrize(
    "written",
    [
        *("2027-03-15 23:59+01:00", " 2027-03-15  23:59 +0100", "2027-03-15T22:59:00z"),
        *("2027-03-15 15:59:00.000000000 -07:00", "20270315T2359+01", "2027-03-16 04:29+05:30"),
    ],
)
def test_a_time_is_read_as_it_was_meant(written):
    assert parse_time(written) == datetime.fromisoformat("2027-03-15T22:59:00+00:00")


def test_the_close_gives_ranks_and_says_how_to_release(begin):
    run = begin()
    with pytest.raises(egglob.InputError, match="first `egglob run` after 15 Mar 2999"):
        run.release()
    clock.go_past(SOON)
    assert public_grids() == set()
    assert called("run", "contest.yaml").stderr.endswith("egglob release runs/contest\n")
    assert public_grids() == set()
    assert "\nwins\n" in run.report().read_text()
    assert "daily, final are now public" in called("release", "runs/contest").stderr
    assert public_grids() == {DAILY, FINAL}
    assert run.release() == []
    assert list(run.record().kind) == ["schedule", "release"]

    run_with(secret=True)
    clock.set_to(PAST)
    assert egglob.run("contest.yaml").stage == "over"
    assert public_grids() == {DAILY, FINAL}


def test_an_extension_that_has_not_been_run_holds_up_a_release(begin):
    run = close(begin())
    edit(closes=LATER)
    with pytest.raises(egglob.InputError, match="has changes that the run has not taken in"):
        run.release()


def test_a_final_that_the_judge_could_not_finish_is_not_released(begin, monkeypatch):
    run = begin()
    with monkeypatch.context() as patch:
        patch.setattr("egglob.games.boggle.game.GAME.judge", None)
        assert close(run).stage == "final"
    with pytest.raises(egglob.InputError, match="not everything has been played"):
        run.release()
    assert egglob.run("contest.yaml").release() == ["daily", "final"]


def test_a_final_that_is_declared_public_late_stays_secret_until_it_is_played(begin):
    run = begin()
    run_with(sequences=[PRACTICE, SECRET, DECIDER | {"secret": False}])
    assert public_grids() == set()
    edit(sequences=[PRACTICE, SECRET, DECIDER | {"secret": False, "puzzles": [FINAL[::-1]]}])
    egglob.save_baseline("inbox/s1.py", "base.json", contest="contest.yaml")
    assert FINAL[::-1] not in Path("base.json").read_text()
    edit(sequences=[PRACTICE, SECRET, DECIDER | {"secret": False}])
    close(run)
    assert public_grids() == {FINAL}
    with pytest.raises(egglob.InputError, match="'final' decides the ranks"):
        run_with("More time", closes=LATER, sequences=SEQUENCES)


def test_a_final_that_was_public_from_the_start_is_in_a_baseline(begin):
    begin([PRACTICE, DECIDER | {"secret": False}])
    egglob.save_baseline("inbox/s1.py", "base.json", contest="contest.yaml")
    assert FINAL in Path("base.json").read_text()


def test_a_released_final_never_decides_again(begin):
    close(begin()).release()
    new = DECIDER | {"puzzles": [FINAL[::-1]]}
    for final in (DECIDER, new | {"name": "renamed", "puzzles": [CATS[::-1], FINAL]}):
        with pytest.raises(egglob.InputError, match="Give it new puzzles"):
            run_with("More time", closes=LATER, sequences=[PRACTICE, SECRET, final])
    run = run_with("More time", sequences=[PRACTICE, SECRET, new])
    assert [part.secret for part in StoredRun(run.folder).sequences] == [False, False, True]
    clock.go_past(LATER)
    with pytest.raises(egglob.InputError, match="Give it new puzzles"):
        run_with("As it was", sequences=SEQUENCES)
    run_with(sequences=[PRACTICE, SECRET, new])
    for sequences in (SEQUENCES, [PRACTICE, SECRET | {"final": True}, new]):
        with pytest.raises(egglob.InputError, match="Give it new puzzles"):
            run_with("Once it is over", sequences=sequences)


def test_an_entry_that_comes_after_the_release_is_on_record_and_its_reason_is_private(begin, arena):
    (run := close(begin())).release()
    arena.write("inbox/s2.py", FINDS_CATS + "# late")
    with pytest.raises(egglob.InputError, match="fixed, since its puzzles are public"):
        egglob.run("contest.yaml")
    run_with("Bo was in hospital")
    record = run.report().with_name("record.csv").read_text()
    assert "Entries that changed after the puzzles were released: 1." in record
    assert "hospital" not in record
    assert "Bo was in hospital" in list(run.record().reason)
    run_with("A kinder penalty", rules={"ms_per_point": 1e9, "time_limit_s": 10, "penalty": 1})
    assert "A kinder penalty" in run.report().read_text()


@pytest.mark.parametrize(
    "shared", [("practice", "daily"), ("practice", "final"), ("daily", "final")]
)
def test_one_file_on_both_sides_of_a_secret_is_refused(begin, arena, shared):
    arena.write("grids.txt", f"{DAILY[::-1]}\n{FINAL[::-1]}")
    slip = {"puzzles": [{"file": "grids.txt"}]}
    with pytest.raises(egglob.InputError, match=r"grids\.txt are .* give each sequence its own"):
        begin([part | slip if part["name"] in shared else part for part in SEQUENCES])


def test_a_lost_roster_is_refused(begin):
    begin()
    with pytest.raises(egglob.InputError, match=r"(?s)The roster is gone.*--amend"):
        run_with(roster=None)


def test_a_tie_break_after_a_release_needs_its_own(begin):
    (run := close(begin())).release()
    run_with("A tie", sequences=[*SEQUENCES, DECIDER | {"name": "tie", "puzzles": [FINAL[::-1]]}])
    assert list(run.leaderboard().puzzles) == [2, 2]
    assert FINAL[::-1] not in run.report().with_name("puzzles.csv").read_text()
    assert run.release() == ["tie"]


def test_without_a_final_a_release_fixes_the_entries_and_the_close(begin, arena):
    close(begin([PRACTICE, SECRET])).release()
    arena.write("inbox/s2.py", FINDS_CATS + "# late")
    with pytest.raises(egglob.InputError, match="fixed, since its puzzles are public"):
        egglob.run("contest.yaml")
    with pytest.raises(egglob.InputError, match="'practice' decides the ranks"):
        run_with("More time", closes=LATER)


def test_no_later_ruling_changes_a_provisional_rank_or_score(begin):
    def provisional():
        ranks = run.leaderboard().set_index("entry").provisional_rank.to_dict()
        totals = run.report().with_name("secret.csv").read_text().splitlines()
        return ranks, sorted(line for line in totals if "daily" in line)

    run = close(begin())
    before = provisional()
    assert (before[0], len(before[1])) == ({"Ann": 1, "Bo": 2}, 2)
    rulings = [{"adjust": "s2", "points": 300}, {"disqualify": "s1"}, {"void": 2}]
    run_with(rulings=[ruling | {"reason": "Later"} for ruling in rulings])
    assert run.leaderboard().score[0] == pytest.approx(301)
    assert set(egglob.dry_run("contest.yaml", replay="s2").plays.sequence) == {"final"}
    egglob.run("contest.yaml", replay="s2")
    assert provisional() == before
    assert "a ruling on puzzle 2 changes nothing" in " ".join(run.record().decision)


def test_the_gradebook_waits_for_the_run_to_take_in_each_change(begin, arena):
    run, text = begin(), Path("contest.yaml").read_text()
    arena.write("contest.yaml", f"# A comment changes nothing.\n{text}")
    assert len(run.gradebook().dropna()) == 2
    for ruling in ("{disqualify: s1, reason: Copied", "{disqualify: s1, reason: Copied}"):
        arena.write("contest.yaml", f"{text}rulings: [{ruling}]")
        with pytest.raises(egglob.InputError, match=r"contest\.yaml has changes.*egglob run"):
            output("leaderboard", "runs/contest", "--format", "gradebook")
    shutil.copytree(".", moved := f"{arena.folder}-moved")
    assert len(egglob.run("contest.yaml").gradebook().dropna()) == 1
    with pytest.raises(egglob.InputError, match=r"-moved/contest\.yaml has changes"):
        egglob.load(f"{moved}/runs/contest").gradebook()
    Path("contest.yaml").unlink()
    assert len(run.gradebook().dropna()) == 1
