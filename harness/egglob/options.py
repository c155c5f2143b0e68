"""What a competitor's command can be asked: one record each, over the options that they share.

The command line, the Python API and the pytest fixture all take their options from these records.
`egglob --help` imports this module, so it stays light.
"""

import functools
import inspect
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, Field, dataclass, fields, replace
from typing import Annotated, Any, NamedTuple, ParamSpec, TypeVar, get_args

from egglob.errors import InputError
from egglob.model import MOST_MIPS, ClockKind, Rules, SandboxMode

AnyPath = str | os.PathLike[str]


class Help(NamedTuple):
    """How a field appears on the command line."""

    text: str
    metavar: str | None = None  # cli/typer_app.py reads the typed text by it
    flag: str = ""  # if not the field's own name
    least: int | None = None  # for a whole number


def _count(text: str) -> Help:
    return Help(text, "N", least=1)


def _pairs(text: str, flag: str) -> Help:
    return Help(text, "NAME=VALUE", flag)


Pairs = Mapping[str, object] | None
EntryPath = Annotated[
    AnyPath, Help("A file, folder, archive, builtin:NAME or PATH@REVISION.", "ENTRY")
]
Params = Annotated[Pairs, _pairs("For the entry, as EGGLOB_PARAM_NAME.", "--param")]
GameSettings = Annotated[Pairs, _pairs("A key of the game's own.", "--set")]
Seed = Annotated[int, Help("The entry's EGGLOB_SEED.", "N", least=0)]
Jobs = Annotated[int, _count("Heats to play side by side, each on a core of its own.")]
Repeat = Annotated[int, _count("Play each entry with this many seeds.")]
Scheduler = Annotated[str | None, Help("Play on this Dask cluster instead.", "ADDRESS")]
Sanitize = Annotated[bool, Help("Build C and C++ so that a memory error names its line.")]
SandboxOption = Annotated[
    SandboxMode | None,
    Help(
        "required: confine entries fully, or refuse. auto: as far as this machine can."
        "  [default: EGGLOB_SANDBOX, or required]"
    ),
]


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    """The options of every command that plays a competitor's entry. None keeps the rules' own."""

    contest: Annotated[
        AnyPath | None,
        Help("Take puzzles and rules from this contest file, run or baseline.", "FILE"),
    ] = None
    game: Annotated[
        AnyPath | None,
        Help(
            "Which game, or a problem's folder.  [default: the one whose function it has]",
            "NAME|PATH",
        ),
    ] = None
    time_limit_s: Annotated[
        float | None,
        Help("For each puzzle.  [default: the rules'; for check without a contest, 30]", "S"),
    ] = None
    clock: Annotated[
        ClockKind | None,
        Help("counted: by instructions, the same in every run.  [default: the rules']"),
    ] = None
    mips: Annotated[
        float | None,
        Help(
            "Millions of instructions in a counted second: 5000 is about a present-day core."
            "  [default: the rules', or 200]",
            "N",
        ),
    ] = None
    sandbox: SandboxOption = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value, shown = getattr(self, field.name), help_of(field.type)
            is_count = hasattr(value, "__index__") and value >= (shown.least or 0)
            if shown.least is not None and not (is_count or value is field.default):
                raise InputError(f"{flag_of(field)} must be {shown.least} or more, not {value!r}")
            if (shown.metavar or "").startswith("FILE") and value == "":  # as an unset variable is
                raise InputError(f"{flag_of(field)} is empty; give a path, or leave it out")
        if (limit_s := self.time_limit_s) is not None and not 0 < limit_s <= 1e9:
            raise InputError(f"the time limit must be a number of seconds over 0, not {limit_s}")
        if self.clock not in (None, "measured", "counted"):
            raise InputError(f"the clock must be measured or counted, not {self.clock!r}")
        if self.mips is not None and not 1 <= self.mips <= MOST_MIPS:
            raise InputError(f"mips must be a number from 1 to {MOST_MIPS:,}, not {self.mips}")

    def applied_to(self, rules: Rules) -> Rules:
        """The rules, with the time limit and the clock that were asked for."""
        rules = replace(rules, time_limit_s=self.time_limit_s or rules.time_limit_s)
        if (self.clock or rules.clock) == "counted":
            return replace(rules, clock="counted", mips=float(self.mips or rules.mips))
        if self.mips:
            raise InputError("--mips is for the counted clock; give --clock counted too")
        return rules.by_measured_clock()

    def shared(self, **others: Any) -> dict[str, Any]:
        """The shared options and these others, as keywords for another request."""
        return {field.name: getattr(self, field.name) for field in fields(PlayOptions)} | others

    def require_measured_clock(self, flag: str) -> None:
        if self.clock == "counted" or self.mips:
            raise InputError(f"{flag} needs the measured clock; leave --clock and --mips out")


@dataclass(frozen=True)
class TryRequest(PlayOptions):
    entry: EntryPath
    puzzle: Annotated[
        AnyPath | None, Help("Written out, or a file of them.  [default: rolled]", "[PUZZLE]")
    ] = None
    _: KW_ONLY
    dictionary: Annotated[AnyPath | None, Help("For a word game.", "FILE")] = None
    settings: GameSettings = None
    size: Annotated[int | None, Help("Of the rolled puzzle.", "N")] = None
    puzzles: Annotated[
        int | str | None, Help("Play these of compare's set; show the last.", "[M-]N")
    ] = None
    cases: Annotated[
        int | str | None, Help("Play these cases of check; show the last.", "[M-]N")
    ] = None
    roll: Annotated[int | None, Help("Roll another; with --puzzles, their twins.", "N")] = None
    seed: Seed = 1
    params: Params = None
    sanitize: Sanitize = False
    profile: Annotated[bool, Help("List its hottest functions.")] = False


@dataclass(frozen=True, kw_only=True)
class CheckOptions(PlayOptions):
    params: Params = None
    sanitize: Sanitize = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sanitize:
            self.require_measured_clock("--sanitize")


@dataclass(frozen=True)
class CheckRequest(CheckOptions):
    entry: EntryPath


@dataclass(frozen=True)
class ScoreRequest(PlayOptions):
    entry: EntryPath
    _: KW_ONLY
    params: Params = None
    seed: Seed = 1
    jobs: Jobs = 1


@dataclass(frozen=True)
class CompareRequest(PlayOptions):
    old: Annotated[AnyPath, Help("An entry, DIR:ENTRY of a stored run, or a baseline.", "OLD")]
    new: Annotated[
        AnyPath | None, Help("The same. Leave it out only to save a baseline.", "NEW")
    ] = None
    _: KW_ONLY
    old_params: Annotated[Pairs, _pairs("For OLD.", "--old-param")] = None
    new_params: Annotated[Pairs, _pairs("For NEW.", "--new-param")] = None
    repeat: Repeat = 1
    tolerance_percent: Annotated[
        float, Help("The share of the total that may be lost.", "PERCENT", "--tolerance")
    ] = 1
    max_slowdown_percent: Annotated[
        float | None,
        Help("Fail a clear slowdown of more, in any size.", "PERCENT", "--max-slowdown"),
    ] = None
    until_sure: Annotated[bool, Help("Roll more puzzles until it can tell.")] = False
    max_puzzles: Annotated[int | None, Help("For --until-sure.  [default: 5000]", "N", least=5)] = (
        None
    )
    fail_fast: Annotated[bool, Help("Stop at the first new failure.")] = False
    save_baseline: Annotated[
        AnyPath | None, Help("Save the last side, unless it is worse.", "FILE.json")
    ] = None
    jobs: Jobs = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        limits = {"tolerance": self.tolerance_percent, "slowdown": self.max_slowdown_percent or 0}
        for name, percent in limits.items():
            if not 0 <= percent < math.inf:
                raise InputError(f"the {name} must be a percentage of 0 or more, not {percent}")
        if self.max_puzzles is not None and not self.until_sure:
            raise InputError("--max-puzzles is for --until-sure; give that too")


@dataclass(frozen=True)
class BaselineRequest(PlayOptions):
    entry: EntryPath
    path: Annotated[AnyPath, Help("The baseline to write.", "FILE.json")]
    _: KW_ONLY
    params: Params = None
    repeat: Repeat = 1
    jobs: Jobs = 1


@dataclass(frozen=True)
class HistoryRequest(PlayOptions):
    entry: Annotated[AnyPath, Help("A file or folder that git has.", "ENTRY")]
    _: KW_ONLY
    last: Annotated[int | None, _count("Only the newest N commits.")] = None
    params: Params = None
    chart: Annotated[
        AnyPath | None, Help("Where to draw it.  [default: beside what was played]", "FILE.png")
    ] = None
    jobs: Jobs = 1


@dataclass(frozen=True)
class TuneRequest(PlayOptions):
    entry: EntryPath
    params: Annotated[
        Mapping[str, object],
        Help("A range, as 0.1..2 or 1..1000:log; or choices, as a,b.", "NAME=VALUES", "--param"),
    ]
    _: KW_ONLY
    trials: Annotated[int, _count("In all, with any played before.")] = 40
    jobs: Jobs = 1
    scheduler: Scheduler = None


def help_of(annotation: object) -> Help:
    found: Help = get_args(annotation)[1]
    return found


def flag_of(field: Field[Any]) -> str:
    return help_of(field.type).flag or f"--{field.name.replace('_', '-')}"


def fields_of(record: Any) -> list[Field[Any]]:
    """A request's fields, with the positional ones first and the shared ones last."""
    shared = PlayOptions.__annotations__
    return sorted(fields(record), key=lambda field: (field.kw_only, field.name in shared))


def signature_of(record: Any) -> inspect.Signature:
    """The signature of a function that takes the record's fields."""
    parameters = inspect.signature(record).parameters
    return inspect.Signature([parameters[field.name] for field in fields_of(record)])


Fields = ParamSpec("Fields")
Request = TypeVar("Request")
Result = TypeVar("Result")


def takes(
    record: Callable[Fields, Request],
) -> Callable[[Callable[[Request], Result]], Callable[Fields, Result]]:
    """Make a function of one request into a function of the request's fields."""

    def decorate(command: Callable[[Request], Result]) -> Callable[Fields, Result]:
        @functools.wraps(command)
        def with_fields(*arguments: Fields.args, **keywords: Fields.kwargs) -> Result:
            return command(record(*arguments, **keywords))

        result = inspect.signature(command).return_annotation
        vars(with_fields)["__signature__"] = signature_of(record).replace(return_annotation=result)
        return with_fields

    return decorate
