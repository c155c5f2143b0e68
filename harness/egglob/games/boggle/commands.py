"""EggLob's own commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from egglob.errors import InputError
from egglob.games.words.options import Column, Encoding, WordList, word_list
from egglob.output.terminal import show

app = typer.Typer()


@app.command()
def solve(
    rows: Annotated[list[str], Argument(metavar="GRID", help="Such as PERS LATG SINE TERS.")],
    rearrange: Annotated[
        bool, Option("--rearrange", help="Let the reference solver move the cubes first.")
    ] = False,
    dictionary: WordList = "builtin:english",
    column: Column = None,
    encoding: Encoding = None,
    form: Annotated[
        Literal["table", "json"], Option("--format", help="How to print it.")
    ] = "table",
) -> None:
    """Print the words and points on a grid."""
    import json

    from egglob.games.boggle.finder import words_on
    from egglob.games.boggle.grids import parse_grid
    from egglob.games.boggle.review import faces_of, traced
    from egglob.games.words.review import words_by_points
    from egglob.output.boards import side_by_side

    grid = final = parse_grid(" ".join(rows))
    known = word_list(dictionary, column, encoding)
    if rearrange:
        import egglob_reference

        final = egglob_reference.rearranged(grid, known.words)
    words = traced(final, words_on(final, known))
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


@app.command()
def puzzles(
    count: Annotated[int, Option(min=1, max=100_000, help="How many grids.")] = 20,
    sizes: Annotated[str, Option(help="The sizes to take in turn.")] = "4,5,6,7",
    seed: Annotated[int | None, Option(help="[default: one that nobody can guess]")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: standard output]")] = None,
) -> None:
    """Roll a set of grids, for a contest's `file:`."""
    import secrets

    from egglob.games.boggle.board import DIMENSIONS, rows_of
    from egglob.games.boggle.dice import roll_grids
    from egglob.output.files import write_new

    listed = sizes.replace(",", " ").split()
    if not listed or set(listed) - set(map(str, DIMENSIONS)):
        raise InputError(f"--sizes is {sizes!r}; list some of 4, 5, 6 and 7")
    seed = secrets.randbits(63) if seed is None else seed
    grids = roll_grids(count, [int(size) for size in listed], seed)
    command = f"# egglob puzzles --count {count} --sizes {','.join(listed)} --seed {seed}"
    text = "\n".join([command, *(" ".join(rows_of(grid)) for grid in grids), ""])
    if out:
        write_new(out.parent, {out.name: text.encode()})
    else:
        show(text)
