"""Commands that a person can paste into a shell."""

import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from egglob.figures import ungrouped
from egglob.options import PlayOptions, fields_of, flag_of


def egglob_command(*arguments: object) -> str:
    """A command line for this very egglob, even if it is not the one on the PATH."""
    script = Path(sysconfig.get_path("scripts"), "egglob")
    if shutil.which("egglob") == str(script):
        program = ["egglob"]
    else:
        program = [str(script)] if script.exists() else [sys.executable, "-m", "egglob"]
    return shlex.join([*program, *map(str, arguments)])


def positional(*arguments: object) -> list[str]:
    """The arguments, after `--` if any could be taken for an option."""
    texts = list(map(str, arguments))
    return ["--", *texts] if any(text.startswith("-") for text in texts) else texts


def command_for(name: str, request: PlayOptions) -> str:
    """The command line that makes this request. It leaves out what has its default."""
    words: list[object] = []
    for field in fields_of(request):
        if (value := getattr(request, field.name)) == field.default:
            continue
        if not field.kw_only:
            words.append(f"./{value}" if str(value).startswith("-") else value)
        elif isinstance(value, Mapping):
            words += [word for key in value for word in (flag_of(field), f"{key}={value[key]}")]
        elif isinstance(value, bool):
            words.append(flag_of(field))
        else:
            words += [flag_of(field), ungrouped(value) if isinstance(value, float) else value]
    return egglob_command(name, *words)
