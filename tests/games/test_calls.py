"""What an entry is given, and what it keeps from call to call."""

import gc
import itertools

import pytest

from egglob.execution.worker.solver import TimedSolver
from egglob.games.interface import Game
from egglob.games.words.dictionary import Dictionary
from helpers import CATS, FINDS_CAT, c_entry, python_entry

# Each counts its calls in the last byte of storage, and fails on a 5x5 as its param says.
COUNTERS = {
    "count.c": c_entry("""
        static void *first; if (!first) first = privStorage;
        char *storage = privStorage;
        for (long i = 0; i < EGGLOB_STORAGE_BYTES - 1; i++) if (storage[i]) return -2;
        printf("%d", first == privStorage ? ++storage[EGGLOB_STORAGE_BYTES - 1] : -1);
        if (dimension == 5) abort();
        return dimension == 6 ? -1 : 0;"""),
    "count.py": python_entry("""
        assert len(privStorage) == 20 * 2**20 and privStorage[:-1] == bytes(len(privStorage) - 1)
        privStorage[-1] += 1
        print(privStorage[-1], end="")
        if dimension == 5: raise ValueError
        return -1 if dimension == 6 else 0"""),
}


@pytest.mark.parametrize("name", COUNTERS)
def test_storage_lasts_until_a_crash_or_the_end_of_the_sequence(arena, name):
    grids = [CATS, "X" * 36, CATS, "X" * 25, CATS]
    sequences = [{"name": "one", "puzzles": grids}, {"name": "two", "puzzles": [CATS, CATS]}]
    rows = arena.rows({name: COUNTERS[name]}, sequences=sequences)

    assert [row.verdict for row in rows] == ["ok", "bad_output", "ok", "crash", "ok", "ok", "ok"]
    assert [row.puzzle for row in rows if row.restarted] == [5]
    assert "zeroed storage" in rows[4].detail
    assert [row.sequence for row in rows] == ["one"] * 5 + ["two"] * 2
    logs = arena.logs()
    assert logs[:3] + logs[4:] == ["1", "2", "3", "1", "1", "2"]


SHOWERS = {
    "show.c": c_entry("""
        printf("%ld %s", dimension, puzzle);
        for (long i = 0; i < dictSize; i++) printf(" %s", wordsFound[i] ? "!" : dictionary[i]);
        return 0;"""),
    "show.py": python_entry("""
        assert wordsFound == [None] * dictSize
        print(dimension, puzzle.decode(), *dictionary, end="")
        return 0"""),
}


@pytest.mark.parametrize("name", SHOWERS)
def test_the_dictionary_changes_from_puzzle_to_puzzle(arena, name):
    arena.write("other.txt", "quit\nbee\nquit\na\n")
    arena.write("empty.txt", "")
    puzzles = [
        {"grid": "q" * 25},
        {"grid": CATS, "dictionary": "other.txt"},
        {"grid": CATS, "dictionary": "empty.txt"},
        {"grid": CATS},
    ]
    arena.run({name: SHOWERS[name]}, puzzles=puzzles)
    assert arena.logs() == [
        f"5 {'Q' * 25} CAT CATS SCAT",
        f"4 {CATS} A BEE QUIT",
        f"4 {CATS}",
        f"4 {CATS} CAT CATS SCAT",
    ]


def test_rules_and_params_are_in_the_environment(arena):
    names = ["MS_PER_POINT", "TIME_LIMIT_S", "PARAM_HEAT", "PARAM_CODE"]
    entry = python_entry(f"print(*(os.environ['EGGLOB_' + n] for n in {names}))\nreturn 0")
    entries = [{"path": "e.py", "params": {"heat": 2, "Code": "007"}}]
    arena.run({"e.py": entry}, entries=entries, rules={"ms_per_point": 0.2})
    assert arena.logs() == ["0.2 10 2 007\n"]


def test_the_memory_cap_leaves_out_the_storage_and_the_host(arena):
    [row] = arena.rows({"e.py": python_entry("return 0")}, rules={"memory_mb": 16})
    assert row.verdict == "ok"
    assert row.peak_memory_mb > 20


def test_the_rearranged_grid_is_what_counts(arena):
    entry = python_entry("puzzle[:4] = b'SCAT'\nwordsFound[0] = 'SCAT'\nreturn 1")
    [row] = arena.rows({"e.py": entry})
    assert (row.grid, row.final_grid, row.word_points) == (CATS, "SCAT" + "X" * 12, 1)
    assert row.score == pytest.approx(1 - row.time_ms / 20)


def test_failing_to_load_again_is_a_penalty_and_no_way_out_of_the_ranking(arena):
    flag = arena.folder / "flag"
    entry = python_entry(
        f"open({str(flag)!r}, 'w')\nos.abort()", top=f"assert not os.path.exists({str(flag)!r})"
    )
    run = arena.run({"e.py": entry}, grids=[CATS] * 2, sandbox="off")
    assert list(run.results().verdict) == ["crash", "crash"]
    assert run.results().detail[1].startswith("while loading")
    assert run.leaderboard()["rank"][0] == 1


COMPILES_A_SETTING_IN = python_entry(
    "print(setting())\nreturn 0",
    top="""
    import numba
    SETTING = float(os.environ["EGGLOB_PARAM_N"]) * float(os.environ["EGGLOB_MS_PER_POINT"])
    @numba.njit("float64()", cache=True)
    def setting(): return SETTING""",
)


def test_compiled_code_never_keeps_the_params_or_rules_of_an_earlier_load(arena):
    entries = [{"name": str(n), "path": "e.py", "params": {"n": n}} for n in (3, 5)]
    arena.run({"e.py": COMPILES_A_SETTING_IN}, entries=entries, rules={"ms_per_point": 1})
    arena.run(entries=entries[:1], rules={"ms_per_point": 2}, out="later")
    assert arena.logs() + arena.logs("later") == ["3.0\n", "5.0\n", "6.0\n"]


def test_an_entry_may_say_that_its_compiled_code_serves_any_settings(arena):
    top = """
        cache = os.environ["NUMBA_CACHE_DIR"]
        print(os.path.exists(cache))
        os.makedirs(cache, exist_ok=True)
        open(f"{cache}/any-settings", "a")"""
    entries = [{"name": str(n), "path": "e.py", "params": {"n": n}} for n in (1, 2)]
    arena.run({"e.py": python_entry("return 0", top)}, entries=entries)
    assert arena.logs() == ["False\n", "True\n"]


def test_a_python_entry_neither_collects_nor_frees_the_judges_dictionaries(arena):
    entry = python_entry(
        """
        global last
        walked = [o for o in gc.get_objects() if isinstance(o, tuple | list) and len(o) > 10_000]
        # With the argument, two references would be this entry's alone.
        print(len(walked), last is None or sys.getrefcount(last) > 2)
        last = dictionary
        return 0""",
        top="import gc\nlast = None",
    )
    arena.run({"e.py": entry}, puzzles=[{"grid": CATS, "dictionary": "builtin:common"}, CATS])
    assert arena.logs() == ["0 True\n"] * 2


def test_the_judge_pays_for_freeing_a_large_dictionary(arena, monkeypatch):
    allowances, real = [], TimedSolver.prepare

    def prepare(worker, *arguments, allowance_ns):
        allowances.append(allowance_ns)
        return real(worker, *arguments, allowance_ns=allowance_ns)

    monkeypatch.setattr(TimedSolver, "prepare", prepare)
    puzzles = [{"grid": CATS, "dictionary": "builtin:english"}, CATS, CATS, CATS]
    arena.run({"e.py": python_entry("return 0")}, puzzles=puzzles)
    _, shrinking, freeing, steady = allowances
    assert shrinking - steady > 5e6
    assert freeing - steady > 50000000.0


def test_a_large_dictionary_counts_neither_as_scratch_nor_as_the_entrys_memory(arena):
    words = ["".join(letters) * 20 for letters in itertools.product("ABCDEFGHIJKLM", repeat=5)]
    files = {"c.c": c_entry("return 0;"), "python.py": python_entry("return 0")}
    rows = arena.rows(files, words=words, rules={"memory_mb": 16})
    assert [(row.verdict, row.detail) for row in rows] == [("ok", "")] * 2


def test_every_slot_is_null_again_however_far_off_it_was_written(arena):
    """The judge clears only the pages that have been used. The entry says which slots to spoil."""
    entry = c_entry("""
        static long call, spoilt[] = {0, 9000, 9000, 40000, 20000, -1, 5};
        long dirty = 0, slot = call ? spoilt[call - 1] : 0;
        // Reading uses a page too, so only the last call looks at them all.
        for (long i = 0; i < dictSize; i++)
          if (call == 6 || i == (slot + dictSize) % dictSize) dirty += wordsFound[i] != 0;
        wordsFound[(spoilt[call++] + dictSize) % dictSize] = puzzle;
        return -dirty;""")
    sampled = {"grid": CATS, "dictionary": {"sample": {"min": 60_000, "max": 60_000}}}
    puzzles = [*[{"grid": CATS}] * 4, sampled, sampled, {"grid": CATS}]
    rows = arena.rows({"e.c": entry}, puzzles=puzzles, dictionary=None)
    assert [row.verdict for row in rows] == ["ok"] * 7


def test_only_the_dictionaries_in_use_stay_unpacked(arena, monkeypatch):
    def unpacked_now():
        return {o.name for o in gc.get_objects() if type(o) is Dictionary and "list" in o.name}

    def watched(game, puzzle, answer, real=Game.finding):
        most.append(len(unpacked_now()))
        return real(game, puzzle, answer)

    most, lists = [], [arena.write(f"list-{n}.txt", "cat\n" + "z" * n).name for n in range(1, 11)]
    monkeypatch.setattr(Game, "finding", watched)
    puzzles = [{"grid": CATS, "dictionary": name} for name in lists]
    assert {row.word_points for row in arena.rows({"e.py": FINDS_CAT}, puzzles=puzzles)} == {1}
    assert 1 <= max(most) <= 3
