"""`egglob solve`."""

import json
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from egglob.figures import count_of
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
    from egglob.games.boggle.board import points_for
    from egglob.games.boggle.finder import words_on
    from egglob.games.boggle.grids import parse_grid
    from egglob.games.boggle.review import faces_of, words_by_points
    from egglob.output.boards import draw_boards

    grid = final = parse_grid(" ".join(rows))
    known = word_list(dictionary, column, encoding)
    if rearrange:
        import egglob_reference

        final = egglob_reference.rearranged(grid, known.words)
    words = words_on(final, known).words
    points = sum(map(points_for, words))
    if form == "json":
        found = {word: points_for(word) for word in words}
        solution = {"grid": grid, "final_grid": final, "words": len(words), "word_points": points}
        show(json.dumps(solution | {"found": found}, indent=1))
        return
    boards = {"dealt": faces_of(grid)} | ({"rearranged": faces_of(final)} if rearrange else {})
    parts = [
        draw_boards(boards),
        words_by_points(words),
        f"{count_of(len(words), 'words')}, {count_of(points, 'points')}",
    ]
    show("\n\n".join(filter(None, parts)))
