"""What the tests of the two tile games share."""

from browser import find, texts
from egglob.games.registry import game_named
from egglob.model import Answer, Puzzle
from helpers import output


def judged(game, grid, moves):
    answer = Answer(grid, len(moves), tuple(map(str, moves)))
    return game_named(game).judge(Puzzle(1, grid, 0), answer)


def play(arena, game, files, puzzles, **keys):
    """The rows of a contest."""
    for name, code in files.items():
        arena.write(name, code)
    contest = {"game": game, "entries": list(files), "puzzles": puzzles, "dictionary": None}
    return arena.rows(**contest | keys)


def open_page(arena, window, game, query=""):
    output(game, "page", "--out", f"{game}.html")
    window.get((arena.folder / f"{game}.html").as_uri() + query)


def tiles(window):
    return find(window, "#board button")


def shown(window, name):
    [text] = texts(window, f"#{name}")
    return text
