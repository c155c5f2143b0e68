"""--mips sets the counted clock's speed, wherever --clock is taken."""

import pytest

import egglob
from egglob.errors import InputError
from helpers import CATS, c_entry, command, json_output, needs_counter

pytestmark = needs_counter

SPINS = c_entry('long n = 1000000; __asm__ volatile("1: dec %0; jnz 1b" : "+r"(n)); return 0;')
COUNTED = ("--clock", "counted")


def test_check_plays_by_the_clock_that_is_asked_for(arena):
    arena.write("e.c", SPINS)
    [case] = egglob.check("e.c", clock="counted", mips=1, time_limit_s=1).cases
    assert case.verdict == "timeout"
    assert case.command.endswith("--cases 1 --time-limit-s 1 --clock counted --mips 1")


def test_the_speed_sets_the_time_and_is_printed(arena):
    arena.write("e.c", SPINS)
    row = json_output("try", "e.c", *COUNTED, "--mips", 4000)
    assert row["time_ms"] == pytest.approx(0.5, abs=0.001)
    said = command("try", "e.c", *COUNTED, "--mips", 4000).stderr
    assert "counted, at 4,000 million instructions a second\n" in said
    assert "give --mips 5000" in command("try", "e.c", *COUNTED).stderr


def test_a_counted_contest_keeps_its_speed_unless_another_is_given(arena):
    contest = arena.contest({"e.c": SPINS}, rules={"clock": "counted", "mips": 100})
    assert egglob.score("e.c", contest=contest).score == pytest.approx(-1, abs=0.001)
    assert egglob.score("e.c", contest=contest, mips=50).score == pytest.approx(-2, abs=0.001)
    assert (
        "100 million instructions a second\n"
        in command("score", "e.c", "--contest", contest).stderr
    )


def test_a_baseline_keeps_the_speed_and_a_failures_command_has_it(arena):
    contest = arena.contest({"e.c": SPINS, "bad.c": c_entry("abort();")}, grids=[CATS] * 5)
    egglob.save_baseline("e.c", "b.json", contest=contest, clock="counted", mips=1000)
    assert egglob.compare("b.json", "e.c").overall["time_ms_new"] == pytest.approx(10, abs=0.01)
    found = egglob.compare("b.json", "bad.c", mips=2500.5)
    assert found.new_failures["command"].iloc[0].endswith("--mips 2500.5")
    (arena.folder / "b.source.zip").unlink()
    with pytest.raises(InputError, match="at 1,000 million instructions a second; leave --clock"):
        egglob.compare("b.json", "e.c", mips=2000)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mips": 4000}, "give --clock counted too"),
        ({"mips": 4000, "clock": "measured"}, "give --clock counted too"),
        ({"mips": 0, "clock": "counted"}, "from 1 to 1,000,000, not 0"),
        ({"mips": float("nan"), "clock": "counted"}, "not nan"),
        ({"mips": 4000, "sanitize": True}, "leave --clock and --mips out"),
    ],
)
def test_a_speed_that_cannot_apply_is_refused(arena, options, message):
    with pytest.raises(InputError, match=message):
        egglob.try_entry(arena.write("e.c", SPINS), **options)
