"""All that a game in another package may import. docs/games.md is its manual."""

from egglob.errors import InputError
from egglob.execution.signature import Signature
from egglob.games.chance import numbers
from egglob.games.moves.calls import BadOutputError
from egglob.games.moves.game import MoveGame
from egglob.games.moves.position import IllegalMoveError, Position
from egglob.games.registry import INTERFACE_VERSION
from egglob.inputs.values import Section as Settings
from egglob.model import Nouns

__all__ = [
    "INTERFACE_VERSION",
    "BadOutputError",
    "IllegalMoveError",
    "InputError",
    "MoveGame",
    "Nouns",
    "Position",
    "Settings",
    "Signature",
    "numbers",
]
