"""The `egglob ladder` commands."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from egglob.games.pages.commands import PageFile
from egglob.games.words.options import Column, Encoding, WordList, word_list
from egglob.output.terminal import say, show

if TYPE_CHECKING:
    from egglob.games.words.dictionary import Dictionary

app = typer.Typer()
ladder = typer.Typer(help="Solve, make and play word ladders.", no_args_is_help=True)
app.add_typer(ladder, name="ladder")


@ladder.command()
def solve(
    start: Annotated[str, Argument(metavar="START")],
    end: Annotated[str, Argument(metavar="END")],
    dictionary: WordList = None,
    column: Column = None,
    encoding: Encoding = None,
) -> None:
    """Print a shortest chain."""
    from egglob.games.ladder import chains, puzzles

    grid, words = puzzles.parse_puzzle(f"{start} {end}"), word_list(dictionary, column, encoding)
    puzzles.require_known_ends(grid, words)
    first, last = puzzles.ends_of(grid)
    chain = chains.shortest_chain(first, last, words)
    show("\n".join(chain) or f"no chain leads from {first} to {last}")


@ladder.command()
def make(
    word: Annotated[str | None, Option(metavar="W", help="The start.  [default: random]")] = None,
    length: Annotated[int, Option(metavar="N", min=3, max=100, help="The most words.")] = 5,
    seed: Annotated[
        int | None, Option(metavar="S", help="To choose by.  [default: random]")
    ] = None,
    dictionary: WordList = None,
    column: Column = None,
    encoding: Encoding = None,
) -> None:
    """Make a puzzle from common words, and print its chain."""
    import secrets

    from egglob.games.ladder import puzzle_maker, puzzles

    start = None if word is None else puzzles.parse_word(word)
    seed = secrets.randbits(32) if seed is None else seed
    chain = puzzle_maker.make_chain(start, length, seed, *_word_lists(dictionary, column, encoding))
    show("\n".join(chain))
    if len(chain) < length:
        say(f"The longest chain that was found has {len(chain)} words, not {length}.")


@ladder.command()
def page(
    out: PageFile,
    dictionary: WordList = None,
    column: Column = None,
    encoding: Encoding = None,
) -> None:
    """Write a page on which to play, which works offline."""
    from egglob.games.ladder.puzzle_maker import write_ladder_page

    write_ladder_page(out, *_word_lists(dictionary, column, encoding))


def _word_lists(
    dictionary: WordList, column: Column, encoding: Encoding
) -> "tuple[Dictionary, Dictionary]":
    """The words that a player may use, and those of which puzzles are made."""
    from egglob.games.words.lists.reader import bundled_words

    allowed = word_list(dictionary, column, encoding)
    return allowed, allowed if dictionary else bundled_words("common")
