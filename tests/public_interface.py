"""List all that docs/python.md calls stable, a line for each thing, by using it.

Run this in an empty folder to print the list.
"""

import csv
import inspect
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import typer
from typer.testing import CliRunner

import egglob
from egglob import cli, pytest_plugin
from egglob.games import kit
from egglob.games.registry import game_named
from egglob.tools import conformance

CONTEST = """
name: Every key
game: boggle
dictionary: {file: words.csv, column: word, drop_proper_names: true}
rules: {ms_per_point: 20, time_limit_s: 9, load_limit_s: 60, memory_mb: 512,
        time_rounding: exact, penalty: 5}
entries: [{name: mine, path: entry, params: {b: 2}}, "builtin:as-dealt"]
sequences:
  - name: one
    dictionary: {sample: {min: 1, max: 2, seed: 3}}
    puzzles:
      - {grid: CATS XXXX XXXX XXXX, dictionary: "builtin:common"}
      - {file: grids.txt}
      - generate: {count: 4, sizes: [4], seed: 1}
"""
FILES = {
    "contest.yaml": CONTEST,
    "words.csv": "word,n\ncat,1\ncats,2\n",
    "grids.txt": "CATS XXXX XXXX XXXX",
    "entry/entry.yaml": "{name: a, author: b, language: python, main: a.py, params: {a: 1},"
    " flags: []}",
    "entry/a.py": "import os\ndef Boggle(*_):\n    print('Given', *os.environ)\n    return 0",
}
RUN_METHODS = ("leaderboard", "results", "report", "record", "key", "feedback", "replay")
MEMBERS = {
    "Check": "entry ok build_log cases faults warnings",
    "Comparison": "ok conclusion change interval inconclusive warnings totals puzzles new_failures",
}


def public_interface():
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    return sorted({*_python(), *_options(typer.main.get_command(cli.app), "egglob"), *_output()})


def _python():
    functions = {name: getattr(egglob, name) for name in egglob.__all__}
    yield from (f"egglob.{name}" for name in functions)
    yield from (f"kit.{name}" for name in kit.__all__)
    functions = {name: value for name, value in functions.items() if inspect.isfunction(value)}
    functions |= {f"Run.{m}": getattr(egglob.Run, m) for m in RUN_METHODS}
    fixture = pytest_plugin.Judge
    functions |= {f"fixture.{m}": getattr(fixture, m) for m in ("assert_legal", "assert_no_worse")}
    for name, function in functions.items():
        for place, parameter in enumerate(inspect.signature(function).parameters.values()):
            position = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
            yield f"{name}({position}: {parameter.name}{_default(parameter.default)})"


def _default(value):
    if value is inspect.Parameter.empty:
        return ""
    return f"={float(value):g}" if type(value) in (int, float) else f"={value}"


def _options(command, name):
    yield name
    for place, option in enumerate(command.params):
        if option.param_type_name == "argument":
            yield f"{name} argument {place}{'' if option.required else ', optional'}"
            continue
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag}"
            if option.default is not None:
                yield f"{name} {flag}{_default(option.default)}"
    listed = re.findall(r"(--[\w-]+) +\W?(\w+(?:\|\w+)+)", _printed(f"{name[6:]} --help"))
    for flag, choices in listed:
        yield from (f"{name} {flag} {choice.lower()}" for choice in choices.split("|"))
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _options(subcommand, f"{name} {word}")


def _output():
    run = egglob.run("contest.yaml", "run")
    for line in (
        "leaderboard run",
        "leaderboard run --penalty 1",
        "leaderboard run --by size",
        "leaderboard run --by sequence",
        "leaderboard run --relative",
        "results run",
        "key run",
    ):
        yield from _fields(line, json.loads(_printed(f"{line} --format json")))
        yield from _columns(f"{line} csv", _printed(f"{line} --format csv"))
    for line in ("check entry", "compare run:mine run:mine", "solve PERSLATGSINETERS"):
        content = json.loads(_printed(f"{line} --format json"))
        yield from _fields(line, {key: key != "found" and content[key] for key in content})
    for file in run.report().parent.iterdir():
        yield f"report/{file.name}"
        if file.suffix == ".csv":
            yield from _columns(f"report/{file.name}", file.read_text())

    found = {"Check": egglob.check("entry"), "Comparison": egglob.compare("run:mine", "run:mine")}
    for name, members in MEMBERS.items():
        yield from (f"{name}.{m}" for m in members.split() if hasattr(found[name], m))
    yield from (f"Run.folder is {run.folder}", *(f"Run.results {c}" for c in run.results()))
    given = re.search("Given (.*)", _printed("explain run mine 1"))[1].split()
    yield from (f"${name}" for name in given if re.match("EGGLOB_|HOME|TMPDIR", name))

    usual_sizes = re.search(r"--sizes (\S+)", _printed("puzzles"))[1]
    yield f"egglob puzzles --sizes={usual_sizes}"

    # Without a contest, these two still have the default that they were released with.
    usual_limit = conformance.suite_for(game_named("boggle"), None).rules.time_limit_s
    yield f"check(keyword: time_limit_s={usual_limit:g})"
    yield f"egglob check --time-limit-s={usual_limit:g}"

    replay = [sys.executable, "-m", "egglob.replay", "--help"]
    flags = re.findall(r"--\w+", subprocess.check_output(replay, text=True))
    yield from (f"python -m egglob.replay {flag}" for flag in flags)


def _printed(line):
    return CliRunner().invoke(cli.app, line.split(), catch_exceptions=False).stdout


def _fields(name, content):
    if isinstance(content, list) and content:
        yield from _fields(name, content[0])
    elif isinstance(content, dict):
        for key, value in content.items():
            yield f"{name} .{key}"
            yield from _fields(f"{name} .{key}", value)


def _columns(name, text):
    headings = next(csv.reader(io.StringIO(text)))
    return (f"{name} column {place}: {heading}" for place, heading in enumerate(headings))


if __name__ == "__main__":
    print(*public_interface(), sep="\n")
