"""The options by which a game's own commands take a word list."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from egglob.inputs import bundled

if TYPE_CHECKING:
    from egglob.games.words.dictionary import Dictionary

WordList = Annotated[str | None, Option(metavar="FILE", help="A word list, or builtin:NAME.")]
Column = Annotated[
    str | None, Option(metavar="NAME|N", help="Where its words are: a heading, a key or a number.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Its encoding, such as cp1250.")]


def word_list(name: str | None, column: str | None, encoding: str | None) -> "Dictionary":
    from egglob.games.words.lists.reader import locate_word_list, read_word_list

    path = locate_word_list(name or f"{bundled.PREFIX}english", Path())
    return read_word_list(path, column=column, encoding=encoding)
