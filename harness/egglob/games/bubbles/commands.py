"""The `egglob bubbles` commands."""

from pathlib import Path

from egglob.games.pages.commands import tile_game_commands

app = tile_game_commands("bubbles", Path(__file__).with_name("web"))
