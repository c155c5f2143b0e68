"""Commands for someone who writes a solver."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from egglob import bundled
from egglob.cli.terminal import say, show

app = typer.Typer()


@app.command()
def new(
    name: Annotated[Path, Argument(metavar="NAME", help="The entry's name, and so its file's.")],
    language: Annotated[
        str | None,
        Option(help="c, cpp, pascal, rust, python or so.  [default: by NAME, else python]"),
    ] = None,
) -> None:
    """Write an entry to start from."""
    from egglob.starters import language_named, new_entry

    path = new_entry(name, language_named(language or name.suffix[1:] or "python"))
    say(f"Wrote {path}")


@app.command()
def header() -> None:
    """Print egglob.h, for an editor or a build of your own."""
    from egglob.boggle.call import SIGNATURE

    show(Path(SIGNATURE.header).read_text())


@app.command()
def solve(
    rows: Annotated[list[str], Argument(metavar="GRID", help="Such as PERS LATG SINE TERS.")],
    rearrange: Annotated[
        bool, Option("--rearrange", help="Let the reference solver move the cubes first.")
    ] = False,
    dictionary: Annotated[
        str, Option(metavar="FILE", help="A word list.")
    ] = bundled.DEFAULT_WORD_LIST,
    form: Annotated[
        Literal["table", "json"], Option("--format", help="How to print it.")
    ] = "table",
) -> None:
    """Print the words and points on a grid."""
    import json

    from egglob.boggle.finder import words_on
    from egglob.boggle.grids import parse_grid
    from egglob.boggle.review import faces_of, traced
    from egglob.cli.pictures import side_by_side, words_by_points
    from egglob.inputs.words import locate_word_list, read_word_list

    grid = final = parse_grid(" ".join(rows))
    word_list = read_word_list(locate_word_list(dictionary, Path()))
    if rearrange:
        import egglob_reference

        final = egglob_reference.rearranged(grid, word_list.words)
    words = traced(final, words_on(final, word_list))
    points = sum(word.points for word in words)
    if form == "json":
        found = {word.text: word.points for word in words}
        solution = {"grid": grid, "final_grid": final, "words": len(words), "word_points": points}
        show(json.dumps(solution | {"found": found}, indent=1))
        return
    boards = {"dealt": faces_of(grid)} | ({"rearranged": faces_of(final)} if rearrange else {})
    parts = [
        side_by_side(boards),
        words_by_points(words),
        f"{len(words):,} words, {points:,} points",
    ]
    show("\n\n".join(filter(None, parts)))
