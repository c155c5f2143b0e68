"""Of a secret sequence, what is meant for others has only totals and counts of failures."""

import csv
import re
import subprocess
from pathlib import Path

import pytest

import clock
import egglob
from browser import find, texts
from egglob.contest.planner import read_contest
from egglob.execution.cores import usable_cores
from egglob.execution.worker.protocol import REAL_CLOCK
from egglob.games.registry import game_named, game_names
from egglob.results.store.reader import StoredRun
from helpers import CATS, FINDS_CAT, PAST, SOON, blank_charts, output, python_entry

SEED, OTHER_SEED = 4417092836651208733, 7730118264905517342
SIZES = {"boggle": 5, "ladder": 6, "bubbles": 9, "alchemy": 5}
# `told` is all that the call is given of its puzzle, as text that the test can search for.
TELLS = """import sys
def {}(*given):
    told = "told" + b"".join(repr(part)[:99].encode() for part in given[:4]).hex()
    print(told, *given[:2]); print(told, file=sys.stderr)
    {}
"""
ENDINGS = {"raises": "raise ValueError(told)", "returns": "return told"}


def published(*folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return b"\n".join(path.read_bytes() for path in files).decode(errors="replace")


def publish(run, suffix=""):
    run.feedback(f"feedback{suffix}")
    run.export(f"export{suffix}")
    return published(run.report().parent, f"feedback{suffix}", f"export{suffix}")


def rolled(name, size, seed, **keys):
    return {
        "name": name,
        "puzzles": [{"generate": {"count": 2, "sizes": [size], "seed": seed}}],
        **keys,
    }


@blank_charts
@pytest.mark.parametrize("game", game_names())
def test_nothing_written_has_a_secret_until_the_release_and_then_all_can_be_checked(arena, game):
    rules, size = game_named(game), SIZES[game]
    files = {f"{n}.py": TELLS.format(rules.signature.name, code) for n, code in ENDINGS.items()}
    files["plays.py"] = (rules.starters / "starter.py").read_text()
    sequences = [rolled("daily", size, SEED), rolled("open", size, 1, secret=False)]
    sequences.append(rolled("last", size, OTHER_SEED, final=True))
    words = "builtin:common" if game in ("boggle", "ladder") else None
    keys = {"game": game, "dictionary": words, "sequences": sequences}
    run = arena.run(files, closes=SOON, **keys)

    stored, rows = StoredRun(run.folder), run.results()
    logs = {n: "".join(e.log for e in stored.evidence() if e.puzzle == n) for n in range(1, 5)}
    told = {n: set(re.findall(r"told\w+", log)) for n, log in logs.items()}
    daily = {str(SEED), *(told[1] | told[2]) - told[3] - told[4]}
    daily |= {stored.puzzles[n].grid for n in (1, 2)}
    daily |= {repr(score) for score in rows.query("puzzle < 3 and verdict == 'ok'").score}
    final = {str(OTHER_SEED), *(stored.puzzles[n].grid for n in (5, 6))}
    text = publish(run)
    assert [secret for secret in daily | final if secret in text] == []
    assert told[3].pop() in text
    assert "Secret until the organiser releases them" in text
    totals = {
        row["entry"]: row
        for row in csv.DictReader(Path("out/report/secret.csv").read_text().splitlines())
    }
    assert (totals["raises"]["crash"], totals["returns"]["bad_output"]) == ("2", "2")
    assert float(totals["plays"]["score"]) == rows.query("entry == 'plays'").score[:2].sum()
    first_day = Path("out/report/commitments.txt").rename("first-day.txt").absolute()

    clock.go_past(SOON)
    egglob.run("contest.yaml", "out")
    text = publish(run, "-closed")
    assert [secret for secret in daily | final if secret in text] == []
    assert "provisional rank" in text

    assert run.release() == ["daily", "last"]
    text = publish(run, "-ended")
    assert [secret for secret in daily | final if secret not in text] == []
    checked = subprocess.check_output(["sha256sum", "-c", first_day], cwd="export-ended")
    assert checked == b"sequences/daily.yaml: OK\nsequences/last.yaml: OK\n"


@pytest.mark.parametrize(
    ("seed", "said", "closes", "secret"),
    [
        (None, None, None, True),
        (None, False, SOON, False),
        (7, None, None, False),
        (SEED, True, None, True),
    ],
)
def test_what_makes_a_sequence_secret(arena, seed, said, closes, secret):
    output("puzzles", "--count", 1, "--out", "set.txt", *(["--seed", seed] if seed else []))
    path = arena.contest({"a.py": ""}, puzzles=[{"file": "set.txt"}], secret=said, closes=closes)
    assert read_contest(path).sequences[0].secret == secret


SAMPLED = {"file": "words.txt", "sample": {"min": 1, "max": 2}}


@pytest.mark.parametrize(
    ("sequences", "says"),
    [
        ([rolled("a", 4, 20270315)], "seed 20270315 is small enough to guess"),
        ([{"name": "a", "puzzles": [{"file": "set.txt"}]}], "seed 7 is small"),
        ([rolled("a", 4, SEED, dictionary=SAMPLED)], "seed 1 is small"),
        ([rolled("a", 4, SEED), rolled("b", 4, SEED, secret=False)], "a public sequence's too"),
    ],
)
def test_a_seed_that_gives_a_secret_away_is_refused(arena, sequences, says):
    output("puzzles", "--count", 1, "--out", "set.txt", "--seed", 7)
    with pytest.raises(egglob.InputError, match=says):
        read_contest(arena.contest({"a.py": ""}, sequences=sequences, closes=SOON))
    assert read_contest(arena.contest({"a.py": ""}, sequences=sequences, closes=PAST))


@blank_charts
def test_an_amendment_and_a_word_list_stay_secret_and_a_failed_build_is_explained(arena):
    def hold(grid, out="out", secret=True, **options):
        files = {"a.py": FINDS_CAT, "b.py": "import missing_module"}
        path = arena.contest(files, grids=[grid], words=["CAT", "ZYZZYVA"], secret=secret)
        return egglob.run(path, out, **options)

    hold(CATS, secret=False)
    hold(other := "CATQ" + "Z" * 12, secret=False, amend="Mistyped")
    run = hold(other)
    assert not re.search(f"{CATS}|{other}|ZYZZYVA|words.txt", publish(run))
    assert "No module named" in Path("feedback/b.html").read_text()
    commitments = Path("out/report/commitments.txt").read_text()
    assert hold(other, "twin").report().with_name("commitments.txt").read_text() != commitments
    assert "ZYZZYVA" in publish(hold(other, secret=False), "-released")
    assert Path("out/report/commitments.txt").read_text() == commitments


@pytest.mark.skipif(len(usable_cores()) < 2, reason="needs two cores")
def test_no_secret_puzzle_is_played_before_a_public_one_or_beside_it(arena):
    now = f"time.clock_gettime({REAL_CLOCK})"
    entry = python_entry(f"time.sleep(0.3 * (dimension == 4))\nprint({now})\nreturn 0")
    sequences = [rolled("secret", 5, SEED, secret=True), {"name": "open", "puzzles": [CATS]}]
    egglob.run(arena.contest({"a.py": entry}, sequences=sequences), "out", jobs=2)
    *secret, public = map(float, arena.logs())
    assert public < min(secret)


def test_the_page_goes_round_the_secret_puzzles(arena, window):
    sequences = [
        {"name": "daily", "puzzles": [CATS, "X" * 16]},
        {"name": "open", "secret": False, "puzzles": [CATS] * 2},
    ]
    page = arena.run({"a.py": FINDS_CAT}, sequences=sequences, closes=SOON).report().absolute()
    window.get(page.as_uri())
    assert texts(window, "#puzzle option") == ["3", "4"]
    assert texts(window, "#secret th") == ["entry", "sequence", "score", "illegal word"]
    assert [chart.get_attribute("id") for chart in find(window, "#charts figure")] == [
        f"chart-{name}" for name in ("totals", "running-total", "by-puzzle")
    ]
    window.get(f"{page.as_uri()}#entry=a&puzzle=1")
    window.refresh()
    assert "but for any that are secret" in texts(window, "#bad-address")[0]
