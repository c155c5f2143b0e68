"""`egglob ladder`: word ladders for people."""

from typing import Annotated

import typer
from typer import Argument, Option

from egglob.errors import InputError
from egglob.games.pages.options import PageFile
from egglob.games.words.options import Column, Encoding, WordList, word_list
from egglob.output.terminal import say, show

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
    show(
        "\n".join(chains.shortest_chain(first, last, words))
        or f"no chain leads from {first} to {last}"
    )


@ladder.command()
def make(
    word: Annotated[str | None, Option(metavar="W", help="The start.  [default: random]")] = None,
    length: Annotated[int, Option(metavar="N", min=3, max=100, help="The most words.")] = 5,
    seed: Annotated[int | None, Option(metavar="S", help="[default: random]")] = None,
    dictionary: WordList = None,
    column: Column = None,
    encoding: Encoding = None,
) -> None:
    """Make a puzzle from common words, and print its chain."""
    import secrets

    from egglob.games import chance
    from egglob.games.ladder import offering, puzzles
    from egglob.games.words.lists.reader import bundled_words

    words = word_list(dictionary, column, encoding, "common")
    dice = chance.numbers(f"make/{secrets.randbits(63) if seed is None else seed}")
    if word is not None:
        word, known = puzzles.parse_word(word), words if dictionary else bundled_words("english")
        if word not in known.word_set:
            raise InputError(f"no chain starts at {word}: it is not in {known.name}")
    show("\n".join(offering.make_chain(word, length, words, dice)))


@ladder.command()
def page(
    out: PageFile,
    dictionary: WordList = None,
    column: Column = None,
    encoding: Encoding = None,
) -> None:
    """Write a page on which to play, which works offline."""
    from egglob.games.ladder.playing_page import write_ladder_page
    from egglob.games.words.lists.reader import bundled_words

    allowed = word_list(dictionary, column, encoding)
    write_ladder_page(out, allowed, allowed if dictionary else bundled_words("common"))
    say(f"Wrote {out}")
