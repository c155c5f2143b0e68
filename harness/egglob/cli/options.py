"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from egglob.errors import InputError
from egglob.games import registry


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    EXCEL = "excel"  # CSV with a byte order mark
    MARKDOWN = "markdown"


FormatOption = Annotated[Format, Option("--format", help="How to print it.")]
GameOption = Annotated[str, Option(metavar="|".join(registry.game_names()), help="Which game.")]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="The folder of a run.")]
EntryName = Annotated[str, Argument(metavar="ENTRY", help="The entry's name, or a roster's id.")]
PuzzleNumber = Annotated[int, Argument(metavar="PUZZLE", help="The puzzle's number.")]
HeatOption = Annotated[int | None, Option(metavar="N", help="Take the attempt made in this heat.")]
SandboxOption = Annotated[
    Literal["required", "auto", "off"] | None,
    Option(
        help="required: confine entries fully, or refuse. auto: as far as this machine can."
        "  [default: EGGLOB_SANDBOX, or required]"
    ),
]
MsPerPoint = Annotated[float | None, Option(help="Rescore at this price of time.")]
Penalty = Annotated[float | None, Option(help="Rescore with this many points lost by a failure.")]
TimeRounding = Annotated[
    Literal["exact", "floor"] | None, Option(help="Rescore with this rounding.")
]
Anonymous = Annotated[bool, Option("--anonymous", help="Hide the entries' names.")]
Settings = list[str] | None
OneEntry = Annotated[
    str, Argument(metavar="ENTRY", help="A file, folder, archive, builtin:NAME or PATH@REVISION.")
]
EntryParams = Annotated[Settings, Option(metavar="NAME=VALUE", help="For the entry.")]
Seed = Annotated[int, Option(metavar="N", min=1, help="The entry's EGGLOB_SEED.")]
TimeLimit = Annotated[
    float | None, Option(metavar="S", help="For each puzzle.  [default: the rules']")
]
ClockOption = Annotated[
    Literal["measured", "counted"] | None,
    Option(help="counted: by instructions, the same in every run.  [default: the rules']"),
]
Mips = Annotated[
    float | None,
    Option(
        metavar="N",
        help="Millions of instructions in a counted second: 5000 is about a present-day core."
        "  [default: the rules', or 200]",
    ),
]
AnyGame = Annotated[str | None, Option(help="[default: the one whose function it has]")]
Practice = Annotated[
    Path | None, Option(metavar="FILE", help="Puzzles and rules.  [default: the bundled set]")
]
TableOrJson = Annotated[Literal["table", "json"], Option("--format", help="How to print it.")]
Sanitize = Annotated[
    bool, Option("--sanitize", help="Build C and C++ so that a memory error names its line.")
]
Contest = Annotated[Path, Argument(metavar="CONTEST.yaml", help="The contest file.")]
RunOut = Annotated[
    Path | None, Option(metavar="DIR", help="[default: runs/CONTEST, beside the file]")
]
Jobs = Annotated[
    int, Option(metavar="N", help="Heats to play side by side, each on a core of its own.")
]
Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="The port to listen on; 0 for any.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster instead.")
]


def pairs(settings: Settings) -> dict[str, str]:
    for setting in settings or []:
        if "=" not in setting:
            raise InputError(f"{setting!r} must be written NAME=VALUE")
    return dict(setting.split("=", 1) for setting in settings or [])
