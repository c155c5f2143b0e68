"""A problem's scorer as a competitor's kit has it, and the commands that score a starter."""

from pathlib import Path

from egglob.games.drivers.tools import Tools
from egglob.model import GameRef

SCORER_FOLDER = "problem"  # of its own, so that no module's name can clash with the kit's

_BUILDS = {
    ".c": "gcc -g -O2 starter.c -lm -o play",
    ".cpp": "g++ -g -O2 -std=c++20 starter.cpp -o play",
    ".rs": "rustc -g -O --edition=2021 starter.rs -o play",
    ".pas": "fpc -g -Mobjfpc starter.pas -oplay",
}
_SCORED = "< {puzzle} > answer.txt\npython3 score.py {puzzle} answer.txt"
_ABOUT = (
    "`python3 score.py INSTANCE OUTPUT` prints an answer's value, or why it is illegal. It uses"
    f" the contest's own scorer, which is in `{SCORER_FOLDER}/`."
)


def scoring_tools(problem: GameRef) -> Tools:
    files = {f"{SCORER_FOLDER}/{name}": code for name, code in problem.code.items()}
    files["score.py"] = Path(__file__).with_name("score.py").read_bytes()
    commands = {ending: f"{build}\n./play {_SCORED}" for ending, build in _BUILDS.items()}
    return Tools(files, {".py": f"python3 starter.py {_SCORED}", **commands}, _ABOUT)
