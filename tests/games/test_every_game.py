"""What each bundled game must offer."""

import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.execution.build.languages import LANGUAGES
from egglob.games.registry import game_named, game_names
from helpers import needs_compiler_for, output

TILE_GAMES = ["bubbles", "alchemy"]


@pytest.mark.parametrize("game", ["ladder", *TILE_GAMES])
@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_each_starter_passes_the_check(arena, game, language):
    needs_compiler_for(f"starter{language.suffixes[0]}")
    output("new", "mine", "--language", language.name, "--game", game)
    [path] = arena.folder.iterdir()
    found = egglob.check(path)
    assert found.ok, str(found)
    assert found.warnings == [], str(found)
    assert found.cases[0].grid == next(iter(game_named(game).cases())).puzzle.grid


@pytest.mark.parametrize("game", game_names())
def test_a_written_set_of_puzzles_is_what_its_seed_generates(arena, game):
    output("puzzles", "--game", game, "--count", 5, "--seed", 7, "--out", "set.txt")
    both = "[{file: set.txt}, {generate: {count: 5, seed: 7}}]"
    contest = arena.write("c.yaml", f"game: {game}\npuzzles: {both}")
    grids = [puzzle.grid for puzzle in read_contest(contest, with_entries=False).puzzles]
    assert grids[:5] == grids[5:]


def test_puzzles_takes_a_games_own_keys_and_begins_with_its_command():
    written = output("puzzles", "--game", "bubbles", "--count", 1, "--set", "style=samegame")
    assert len(written.split()[-1]) == 15
    assert output(*written.splitlines()[0].split()[2:]) == written
    with pytest.raises(egglob.InputError, match="did you mean 'colours'"):
        output("puzzles", "--game", "bubbles", "--set", "colors=3")


@pytest.mark.parametrize("game", TILE_GAMES)
def test_the_bundled_contests_can_be_read(arena, game):
    output("init", "mine", "--game", game)
    bundled = game_named(game)
    assert len(read_contest(arena.folder / "mine/contest.yaml").entries) == 2
    assert len(read_contest(bundled.demo).entries) == 3
    assert len(read_contest(bundled.benchmark, with_entries=False).puzzles) >= 30
