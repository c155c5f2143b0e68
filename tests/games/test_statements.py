"""Each bundled game's statement agrees with its referee, its header and its starter."""

import ast
import re
from pathlib import Path

import pytest

from egglob.figures import figure
from egglob.games.boggle.board import points_for
from egglob.games.registry import game_named
from egglob.games.words.dictionary import Dictionary
from egglob.model import Answer, Puzzle, Verdict
from manual import blocks, table

NAMES = ["boggle", "ladder", "bubbles", "alchemy"]
GAMES = list(map(game_named, NAMES))


def section(game, heading):
    return game.statement().partition(f"## {heading}\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize("game", GAMES, ids=NAMES)
def test_the_example_has_the_referees_results(game):
    example = section(game, "Example")
    listed = re.search("dictionary is `(.*?)`", example)
    words = listed and Dictionary("example", tuple(listed[1].split())).attachment
    rows = table(example)
    assert len(rows) >= 4
    for *first, given, result, _why in rows:
        style = {"style": first[0]} if "| Style |" in example else {}
        grid = game.parse(blocks(example, "")[0], game.settings(**style))
        final = game.parse(first[0], None) if first and first[0].isupper() else grid
        answer = Answer(final, len(given.split()), tuple(given.split()))
        found = game.judge(Puzzle(1, grid, game.size_of(grid), words), answer)
        is_ok = found.verdict is Verdict.OK
        assert result == (figure(round(found.word_points, 2)) if is_ok else f"`{found.verdict}`")
        assert is_ok or result in section(game, "Failures")


@pytest.mark.parametrize("game", GAMES, ids=NAMES)
def test_the_signatures_are_those_of_the_header_and_the_starter(game):
    def parameters(code):
        [function] = (n for n in ast.parse(code).body if vars(n).get("name") == game.signature.name)
        return [parameter.arg for parameter in function.args.args]

    text = section(game, "Your function")
    assert blocks(text, "c")[0] in Path(game.signature.header).read_text()
    assert parameters(blocks(text, "python")[0]) == parameters(game.starter(".py"))


def test_the_points_for_a_word_are_the_referees():
    [[_, *points, further]] = table(section(game_named("boggle"), "Rules"))
    assert points == [str(points_for("A" * letters)) for letters in (2, 4, 5, 6, 7, 8)]
    assert further == f"{points_for('A' * 9) - points_for('A' * 8)} more"
