"""A kit works where there is no egglob, agrees with the judge, and holds nothing secret."""

import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clock
import egglob
from egglob.games.problem import game as problem
from egglob.games.registry import game_named
from egglob.output.files import write_new
from egglob.results.store.reader import StoredRun
from egglob.serve.snapshot import read_view
from egglob_reports import kit
from helpers import CATS, FINDS_CAT, SOON, needs_compiler_for, skip_outside_ci
from manual import blocks
from problems import PICK, problem_contest

TOUR = str(Path(problem.__file__).with_name("tour"))
SEED = 4417092836651208733
SAMPLED = {"file": "builtin:common", "sample": {"min": 3000, "max": 4000}}
GAMES = {
    "boggle": {"dictionary": SAMPLED, "puzzles": ["QITE CATS RONE BDLM"]},
    "ladder": {"dictionary": "builtin:common", "puzzles": [{"start": "cold", "end": "warm"}]},
    "bubbles": {"puzzles": [{"board": "ABBCA/ABCCB/ACCAB", "style": "samegame"}]},
    "alchemy": {"puzzles": [{"generate": {"count": 1, "sizes": [5], "seed": 1}}]},
    TOUR: {"puzzles": [{"generate": {"count": 1, "sizes": [30], "seed": 1}}]},
}


def python_spy(game):
    """The starter, which first logs a hash of its arguments and their types."""
    return f"""{game.starter(".py").decode()}
import hashlib
def {game.signature.name}(*given, starter={game.signature.name}):
    shown = [(type(a).__name__, len(a) if isinstance(a, memoryview) else a) for a in given]
    print("given", hashlib.sha256(repr(shown).encode()).hexdigest()[:12])
    return starter(*given)"""


def c_spy(game):
    """The starter, which first logs its numbers. Its answer shows what the pointers held."""
    name, kinds = game.signature.name, dict(zip("abcdef", game.signature.parameters, strict=True))
    declared = ", ".join(f"long {n}" if kinds[n] == "long" else f"void *{n}" for n in kinds)
    logs = "".join(f'printf("given %ld\\n", {n});' for n in kinds if kinds[n] == "long")
    return f"""#include <stdio.h>
#define {name} starter
{game.starter(".c").decode()}
#undef {name}
long {name}({declared}) {{ {logs} return starter({", ".join(kinds)}); }}"""


def view():
    return read_view(Path("out"), anonymous=False)


def play(arena, game, files, **keys):
    arena.run(files, **{"game": game, "dictionary": None, "secret": False} | GAMES[game] | keys)


def unpack():
    write_new(Path("kit"), files := kit.kit_files(view()))
    return files


def shell(commands, status=0):
    """Run commands in the kit's folder, with a Python that has only its standard library."""
    python = f'python3() {{ "{sys.executable}" -I -S "$@"; }}\n'
    done = subprocess.run(
        ["bash", "-ec", python + commands], cwd="kit", capture_output=True, text=True, timeout=120
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def commands_for(ending):
    readme = Path("kit/README.md").read_text()
    return re.search(rf"(?s)\n{re.escape(kit.LANGUAGE_TITLES[ending])}:\s+```sh\n(.*?)```", readme)[
        1
    ]


@pytest.mark.parametrize("ending", kit.LANGUAGE_TITLES)
@pytest.mark.parametrize("game", GAMES, ids=lambda game: Path(game).name)
def test_a_starter_gives_the_answer_that_the_judge_gets(arena, game, ending):
    needs_compiler_for(name := f"starter{ending}")
    play(arena, game, {name: game_named(game).starter(ending)})
    unpack()
    assert (commands_for(ending) in kit.first_steps(view())) == (ending in (".py", ".c", ".cpp"))
    printed = shell(commands_for(ending))
    [judged] = StoredRun(Path("out")).evidence()
    assert judged.finding.word_points > 0
    if game == TOUR:
        assert Path("kit/answer.txt").read_text() == judged.answer.claims[0]
        assert printed.endswith(f"value: {int(judged.finding.word_points)}\n")
    else:
        assert f"answer: {' '.join(judged.answer.claims)}\n" in printed


@pytest.mark.parametrize("game", list(GAMES)[:-1])
@pytest.mark.parametrize(("ending", "spy"), [(".py", python_spy), (".c", c_spy)])
def test_a_driver_passes_the_arguments_that_the_judge_does(arena, game, ending, spy):
    needs_compiler_for(name := f"spy{ending}")
    play(arena, game, {name: spy(game_named(game))})
    unpack()
    shutil.copy(name, f"kit/starter{ending}")
    given = re.findall("given .*", shell(commands_for(ending)))
    assert given == re.findall("given .*", arena.logs()[0]) != []


def test_an_entry_stops_in_a_debugger(arena):
    needs_compiler_for("starter.c")
    if not shutil.which("gdb"):
        skip_outside_ci("gdb is not installed")
    arena.run({"a.py": FINDS_CAT}, secret=False)
    unpack()
    under_gdb = "gdb -nx -batch -ex 'break Boggle' -ex run -ex 'print dictionary[2]' --args ./play"
    printed = shell(commands_for(".c").replace("./play", under_gdb))
    assert re.search(r'(?s)Boggle \(dimension=4, puzzle=\w+ "CATS.*starter\.c.*"SCAT"', printed)
    arena.write("kit/keys", "break starter.py:27\ncontinue\np puzzle\nquit\n")
    under_pdb = commands_for(".py").strip().replace("python3", "python3 -m pdb")
    assert f"bytearray(b'{CATS}')" in shell(f"{under_pdb} < keys")


def test_a_bundled_word_list_keeps_its_notice(arena):
    play(arena, "boggle", {"a.py": FINDS_CAT})
    assert b"Kevin Atkinson" in unpack()["dictionaries/SCOWL-COPYRIGHT"]


def test_nothing_secret_is_in_it_until_the_release(arena):
    def sequence(name, grid, word, **keys):
        arena.write(f"{name}.txt", word)
        return {"name": name, "puzzles": [{"grid": grid, "dictionary": f"{name}.txt"}], **keys}

    sequences = [
        sequence("daily", "HUSH" * 4, "WHISPERED"),
        sequence("open", CATS, "SHOUTED", secret=False),
        sequence("last", "MUTE" * 4, "MURMURED", final=True),
    ]
    words = ["HUSH", "WHISPERED", "CATS XXXX", "SHOUTED", "MUTE", "MURMURED"]

    def shown():
        everything = repr(kit.kit_files(view())) + kit.first_steps(view())
        return [word for word in words if word in everything]

    arena.run({"a.py": FINDS_CAT}, sequences=sequences, closes=SOON)
    assert shown() == ["CATS XXXX", "SHOUTED"]
    clock.go_past(SOON)
    run = egglob.run("contest.yaml", "out")
    assert shown() == ["CATS XXXX", "SHOUTED"]
    run.release()
    assert shown() == words


@pytest.mark.parametrize("game", GAMES, ids=lambda game: Path(game).name)
def test_with_no_public_puzzle_it_has_an_example_that_owes_nothing_to_the_contest(arena, game):
    kits = []
    for seed in (SEED, SEED + 1):
        shutil.rmtree("out", ignore_errors=True)
        puzzles = [{"generate": {"count": 1, "seed": seed}}]
        play(arena, game, {"a.py": ""}, secret=True, puzzles=puzzles, dictionary=None)
        kits.append(kit.kit_files(view()))
    assert kits[0] == kits[1] == unpack()
    assert re.search(r"(answer|value): \w", shell(blocks(kit.first_steps(view()), "sh")[0]))


def test_a_problem_that_can_show_no_puzzle_says_so(arena):
    code = PICK.replace("def generate", "def unused")
    egglob.run(problem_contest(arena, code=code, secret=True), "out")
    assert sorted(unpack()) == ["README.md", "problem/problem.py", "score.py", "statement.md"]
    assert "no puzzle" in kit.first_steps(view())


def test_a_problems_kit_scores_without_its_folder(arena):
    packed = gzip.compress(b"20 10\r\n")
    files = {"in/a $b.gz": packed, "pick/score.py": "", "pick/notes.py": ""}
    files["pick/starters/first.py"] = "print(input().split()[0])"
    files["pick/near.py"] = "NEAR = 1"
    code = f"import score as named_alike\nfrom .near import NEAR\n{PICK}"
    egglob.run(problem_contest(arena, code=code, instances=files, secret=False), "out")
    shutil.rmtree("pick")
    files = unpack()
    assert "problem/notes.py" not in files
    assert (files["puzzles/1-a__b.gz"], files["puzzles/1-a__b.gz.txt"]) == (packed, b"20 10\n")
    assert shell(commands_for(".py")) == "value: 20.0\n"
    arena.write("kit/answer.txt", "7\n".encode("utf-16"))  # as PowerShell writes it
    refusal = shell(commands_for(".py").splitlines()[1], status=1)
    assert refusal == "illegal: '7' is not on offer\n"


def test_it_says_when_it_has_no_room_for_every_puzzle(arena, monkeypatch):
    arena.run({"a.py": FINDS_CAT}, grids=[CATS] * 3, secret=False)
    assert b"leaves out" not in kit.kit_files(view())["README.md"]
    monkeypatch.setattr(kit, "MOST_PUZZLE_BYTES", 1)
    files = unpack()
    assert [path for path in files if path.startswith("puzzles/")] == ["puzzles/1.txt"]
    assert b"the last 2 puzzles" in files["README.md"]
