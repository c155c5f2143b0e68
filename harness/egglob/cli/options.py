"""Arguments and options that several commands share, and that the Python API has no use for."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from egglob.games import registry


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    EXCEL = "excel"  # CSV with a byte order mark
    MARKDOWN = "markdown"


FormatOption = Annotated[Format, Option("--format", help="How to print it.")]
GameOption = Annotated[
    str,
    Option(
        metavar="|".join([*registry.game_names(), "PATH"]),
        help="Which game, or a problem's folder.",
    ),
]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="The folder of a run.")]
EntryName = Annotated[str, Argument(metavar="ENTRY", help="The entry's name, or a roster's id.")]
PuzzleName = Annotated[str, Argument(metavar="PUZZLE", help="Its number, or its file's name.")]
HeatOption = Annotated[int | None, Option(metavar="N", help="Take the attempt made in this heat.")]
MsPerPoint = Annotated[float | None, Option(metavar="MS", help="Rescore at this price of time.")]
Penalty = Annotated[
    float | None, Option(metavar="N", help="Rescore with this many points lost by a failure.")
]
TimeRounding = Annotated[
    Literal["exact", "floor"] | None, Option(help="Rescore with this rounding.")
]
Anonymous = Annotated[bool, Option("--anonymous", help="Hide the entries' names.")]
TableOrJson = Annotated[Literal["table", "json"], Option("--format", help="How to print it.")]
Contest = Annotated[Path, Argument(metavar="CONTEST.yaml", help="The contest file.")]
RunOut = Annotated[
    Path | None,
    Option(metavar="DIR", help="The run's folder.  [default: runs/CONTEST, beside the file]"),
]
Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="The port to listen on; 0 for any.")
]
