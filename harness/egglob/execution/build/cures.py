"""Word the line of entry.yaml that cures an entry, whether it is being read or built."""

import math
from collections.abc import Sequence

import yaml

MOST_NAMED = 10


def add_line(key: str, value: str | list[str]) -> str:
    """The advice to add this setting, quoted as YAML needs it."""
    line = yaml.safe_dump({key: value}, default_flow_style=True, allow_unicode=True, width=math.inf)
    return f'add "{line.strip()[1:-1]}" to entry.yaml'


def by_depth(file: str) -> tuple[int, str]:
    """A sort key that puts shallow files first: old/solver.c comes after solver.c."""
    return file.count("/"), file


def which_main(function: str, files: Sequence[str], root: str = "") -> str:
    """The message for a function that several files define, with the `main:` line to add.

    `root` is the file through which the first is loaded, if that is another.
    """
    files = sorted(files, key=by_depth)
    cure = add_line("main", root or files[0])
    return f"{function} is defined in {list_files(files)}; to play {files[0]}, {cure}"


def keep_advice(left_out: Sequence[str]) -> str:
    """The advice to keep the folders that were left out of a failed entry, if any were."""
    folders = list(left_out[:MOST_NAMED])
    return f"if it needs what was left out, {add_line('keep', folders)}" if folders else ""


def list_files(files: Sequence[str]) -> str:
    *some, last = files[:MOST_NAMED]
    return f"{'both ' if len(some) == 1 else ''}{', '.join(some)} and {last}"
