"""Rewrite the manual's tables of commands, options, functions and columns from the code.

Each table stands between `<!-- generated: NAME -->` and `<!-- end -->` in a page of this folder.
"""

import inspect
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import typer.main

import egglob
from egglob.cli import app

DOCS = Path(__file__).parent
_REGION = re.compile(r"(?s)(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)")
_SHARED_BY = 3  # commands, for an option to be listed as shared

# Neighbouring columns that have the same meaning share a row.
LEADERBOARD_MEANINGS = {
    "rank": "Empty unless `status` is `finished`.",
    **dict.fromkeys(["entry", "language"], "The entry's name and language."),
    "score": "The sum of its [scores](rules.md#scoring), and `adjustment`. Higher is better.",
    **dict.fromkeys(
        ["word_points", "time_charge", "penalties"], "Sums over the puzzles that count."
    ),
    **dict.fromkeys(["puzzles", "failures"], "The puzzles scored, and those penalised."),
    "status": "`finished`, `disqualified`, `missing`, `build_error` or `incomplete`. On a server, "
    "also `queued`, `stopped`, `rejected` or `judge_error`.",
    **dict.fromkeys(
        ["best_rank", "worst_rank"], "The [95% range](#how-sure-is-a-rank) of its rank."
    ),
    "too_close": "Its lead over the next entry is not sure; for the winner, over some entry.",
    **dict.fromkeys(
        ["previous_rank", "places_gained"], "Since the last `run` that changed a score or a rank."
    ),
    **dict.fromkeys(["adjustment", "reason"], "From its [rulings](contest-file.md#rulings)."),
    "id": "Only with a roster.",
    "provisional_rank": "Once [a final](running.md#the-final) has begun: its rank until then.",
    **dict.fromkeys(
        ["relative", "relative_rank"],
        "With `--relative`: its mean percentage of each puzzle's best score, with adjustments. "
        "A puzzle counts for no less than 0. If time is free, it goes by the values.",
    ),
    "value": "The sum of its legal answers' values. Empty if it has none.",
    "provisional_score": "Once a final has begun: its score until then.",
}
RESULTS_MEANINGS = {
    **dict.fromkeys(["entry", "sequence", "puzzle"], "Which attempt this is."),
    "dimension": "The puzzle's size.",
    **dict.fromkeys(["grid", "final_grid"], "As dealt, and as returned."),
    **dict.fromkeys(["verdict", "detail"], "[The verdict](rules.md#verdicts), and its reason."),
    **dict.fromkeys(["words", "word_points"], "Distinct words accepted, and their points."),
    **dict.fromkeys(["time_ms", "cpu_ms", "wall_ms"], "The first is what is charged."),
    "peak_memory_mb": "Of the whole process since it started.",
    **dict.fromkeys(
        ["score", "time_charge", "penalties"], "`score` is empty if the verdict has none."
    ),
    "load_ms": "Set if a process was started for this puzzle.",
    "restarted": "That process started in mid-sequence.",
    **dict.fromkeys(["host", "machine", "sandbox"], "Where it ran, and how it was confined."),
    "heat": "Rows with the same number took turns on one core.",
    "void": "The score counts toward no total.",
    **dict.fromkeys(
        ["phase", "cause"], "[Where and why](rules.md#phases-and-causes) the attempt ended."
    ),
    "id": "The roster's, if any.",
    "stage": "`final` or `provisional`.",
    "puzzle_name": "Its file's name, if it has a file to itself.",
    "value": "What a problem's `score` returned, or a game's points. Empty for a failure.",
}

# A roster and a final give the leaderboard all its columns.
_SAMPLE_CONTEST = {
    "contest.yaml": """
        closes: 2000-01-01 00:00+00:00
        roster: class.csv
        entries: [s01.py]
        dictionary: builtin:common
        sequences:
          - {name: daily, puzzles: [{grid: PERS LATG SINE TERS}]}
          - {name: final, final: true, puzzles: [{grid: CATS DOGS BIRD FISH}]}
    """,
    "class.csv": "id,name\ns01,Ann",
    "s01.py": "def Boggle(*arguments): return 0",
}


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def as_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def first_paragraph(text: str | None) -> str:
    return " ".join((text or "").strip().partition("\n\n")[0].split())


def commands_under(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each command with its full name, such as `ladder make`."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_under(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def argument_usage(argument: Any) -> str:
    name = (argument.metavar or argument.name.upper()).strip("[].")
    name += "..." if argument.nargs == -1 else ""
    return name if argument.required else f"[{name}]"


def option_usage(option: Any, command: Any) -> str:
    # Typer's versions differ in how they hold and print a type, but all print choices as a|b.
    printed, _ = option.get_help_record(command.context_class(command))
    choices = re.search(r"\w+(\|\w+)+", printed)
    value = choices[0] if choices else option.metavar or "VALUE"
    flags = " / ".join([*option.opts, *option.secondary_opts])
    return flags if option.is_flag else f"{flags} {value}"


def option_meaning(option: Any) -> str:
    text = re.sub(r"\[default: (.*)\]", r"Default: \1.", first_paragraph(option.help))
    if option.required:
        return f"{text} Required.".strip()
    if option.is_flag or option.default is None or "Default:" in text:
        return text
    return f"{text} Default: {option.default}.".strip()


def command_tables() -> dict[str, str]:
    """Tabulate the commands, the options that many share, and the other options."""
    commands, takers = [], defaultdict(list)
    for name, command in commands_under(typer.main.get_command(app)):
        usage = [name]
        for param in command.params:
            if param.param_type_name == "argument":
                usage.append(argument_usage(param))
            elif not param.hidden:
                takers[f"`{option_usage(param, command)}`", option_meaning(param)].append(name)
        commands.append([f"`{' '.join(usage)}`", first_paragraph(command.help)])

    shared, other = [], []
    for (option, meaning), names in takers.items():
        if len(names) >= _SHARED_BY:
            shared.append([option, as_code(names), meaning])
        else:
            other.append([as_code(names), option, meaning])
    return {
        "commands": table(["Command", "Does"], commands),
        "shared-options": table(["Option", "Commands", "Meaning"], sorted(shared)),
        "other-options": table(["Command", "Option", "Meaning"], other),
    }


def signature_of(function: Callable[..., Any]) -> str:
    """Write its parameters without their types, and its result under its public name."""
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    result = re.sub(r"\w+\.|'", "", inspect.formatannotation(signature.return_annotation))
    for public in egglob.__all__:
        if inspect.isclass(record := getattr(egglob, public)):
            result = re.sub(rf"\b{record.__name__}\b", public, result)
    return f"{inspect.Signature(parameters)} -> {result}"


def function_table(owner: object, names: Iterable[str]) -> str:
    rows = [
        [f"`{name}{signature_of(function)}`", first_paragraph(function.__doc__)]
        for name in names
        if inspect.isfunction(function := getattr(owner, name)) and not name.startswith("_")
    ]
    return table(["Call", "Does"], rows)


def column_table(columns: Iterable[str], meanings: Mapping[str, str]) -> str:
    columns = list(columns)
    if unmatched := set(columns) ^ set(meanings):
        raise ValueError(f"docs/generate.py lacks, or must drop, a meaning for {sorted(unmatched)}")
    rows = [[as_code(names), meaning] for meaning, names in groupby(columns, meanings.__getitem__)]
    return table(["Column", "Meaning"], rows)


def column_tables() -> dict[str, str]:
    """Run a small contest, and tabulate the columns that it gives."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in _SAMPLE_CONTEST.items():
            Path(folder, name).write_text(text)
        run = egglob.run(Path(folder, "contest.yaml"), sandbox="auto")
        leaderboard, results = run.leaderboard(relative=True), run.results()
    return {
        "leaderboard-columns": column_table(leaderboard.columns, LEADERBOARD_MEANINGS),
        "results-columns": column_table(results.columns, RESULTS_MEANINGS),
    }


def current_pages() -> dict[Path, str]:
    """Return the text of each page, with its generated tables up to date."""
    tables = command_tables() | column_tables()
    tables["functions"] = function_table(egglob, egglob.__all__)
    tables["run-methods"] = function_table(egglob.Run, vars(egglob.Run))
    pages = {
        path: _REGION.sub(
            lambda match: match[1] + tables.pop(match[2]) + match[3], path.read_text()
        )
        for path in sorted(DOCS.glob("*.md"))
    }
    if tables:
        raise ValueError(f"no page of docs/ has a region for {sorted(tables)}")
    return pages


if __name__ == "__main__":
    for page, text in current_pages().items():
        page.write_text(text)
