"""The kit that a competitor starts from. Nothing in it needs egglob."""

import functools
import re
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import count_of
from egglob.games.interface import Game
from egglob.inputs.folder import ContestFolder
from egglob.model import MEGABYTE, Puzzle
from egglob_reports.statement import LANGUAGE_TITLES, statement_of
from egglob_reports.view import View

# Each puzzle may have a dictionary of its own, and a server holds the kit in memory.
MOST_PUZZLE_BYTES = 64 * MEGABYTE

_FIRST_LANGUAGES = 3
_EXAMPLE_SEED = 1  # too small for a secret sequence to have
_OWN_PUZZLE = "puzzle.txt"
_WINDOWS = "On Windows, use `cmd`, and write `py` for `python3` and `play` for `./play`."
_DEBUGGING = """\
## Debugging

Put `gdb --args` or `lldb --` before `./play`, or `-m pdb` after `python3`. A debugger needs
standard input for itself, so leave out any `< FILE`. In gdb, type `run < FILE` instead, and under
pdb let your code open the file.

## Sending it in

Edit a starter, and send that one file. It needs nothing else from this kit.
"""


def kit_files(view: View) -> dict[str, bytes]:
    """The files of kit.zip, by path."""
    game, puzzles = view.game, _puzzles(view)
    files, room, left_out = dict[str, bytes](), MOST_PUZZLE_BYTES, len(puzzles)
    for puzzle in puzzles:
        if room < 0:
            break
        own = _files_of(game, puzzle)
        room -= sum(len(content) for path, content in own.items() if path not in files)
        files |= own
        left_out -= 1
    cut = f"To stay small, it leaves out the last {count_of(left_out, 'puzzles')}: see puzzles.zip."
    readme = ["# The kit", _steps(view, None), cut if left_out else "", _DEBUGGING]
    return {
        "README.md": "\n\n".join(filter(None, readme)).encode(),
        "statement.md": statement_of(view).encode(),
        **{f"starter{ending}": code for ending, code in _starters(game).items()},
        **game.kit_tools().files,
        **files,
    }


def first_steps(view: View) -> str:
    """What the kit has, and how to run a starter on one puzzle. It is Markdown without headings."""
    return _steps(view, _FIRST_LANGUAGES)


def _steps(view: View, most_languages: int | None) -> str:
    tools, starters, puzzles = view.game.kit_tools(), _starters(view.game), _puzzles(view)
    has = "The kit has the statement" + (", starters to edit" if starters else "")
    if view.puzzles:
        has += ", and the public puzzles."
    elif puzzles:
        has += ", and one example puzzle, since none of the contest's is public."
    else:
        has += f", but no puzzle, since none is public. Write one as `{_OWN_PUZZLE}`."
    parts = [f"{has} {tools.about}".strip()]
    path = next(iter(_files_of(view.game, puzzles[0]))) if puzzles else _OWN_PUZZLE
    if endings := [ending for ending in starters if ending in tools.commands]:
        parts.append("Unpack it, and run a starter in that folder.")
        for ending in endings[:most_languages]:
            commands = tools.commands[ending].format(puzzle=path)
            parts.append(f"{LANGUAGE_TITLES[ending]}:\n\n```sh\n{commands}\n```")
        more = most_languages and len(endings) > most_languages
        parts.append(_WINDOWS + (" `README.md` has the other languages." if more else ""))
    return "\n\n".join(parts)


def _starters(game: Game) -> dict[str, bytes]:
    return {ending: code for ending in LANGUAGE_TITLES if (code := game.any_starter(ending))}


def _puzzles(view: View) -> list[Puzzle]:
    return list(view.puzzles.values()) or _examples(view.game)


@functools.lru_cache(4)
def _examples(game: Game) -> list[Puzzle]:
    """A puzzle that owes nothing to the contest, if the game can make one."""
    try:
        settings = game.read_settings(game.settings(), ContestFolder(Path()))
        drafts = game.generate(1, game.usual_sizes(settings)[:1], _EXAMPLE_SEED, settings)
        return [game.puzzle(0, draft, settings) for draft in drafts]
    except InputError:
        return []


def _files_of(game: Game, puzzle: Puzzle) -> dict[str, bytes]:
    """Its name is safe on any system, and in a command."""
    name = re.sub(r"[^\w.-]", "_", puzzle.name, flags=re.ASCII)[-100:]
    stem = f"puzzles/{puzzle.number or 'example'}"
    return game.kit_puzzle(puzzle, f"{stem}-{name}" if name else f"{stem}.txt")
