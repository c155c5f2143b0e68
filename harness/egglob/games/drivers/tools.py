"""The drivers of a function, and the commands that run a starter with them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from egglob.execution.build import pascal
from egglob.execution.signature import Signature

_HERE = Path(__file__).parent
_PLAY = "./play {puzzle}"
_ON_UNIX = "# On Linux or macOS, with a C compiler too."
_COMMANDS = {
    ".py": "python3 driver.py starter.py {puzzle}",
    ".c": f"gcc -g driver.c starter.c -lm -o play\n{_PLAY}",
    ".cpp": f"g++ -g -std=c++20 -x c++ driver.c starter.cpp -o play\n{_PLAY}",
    ".rs": f"{_ON_UNIX}\nrustc -g --edition=2021 --crate-type=staticlib starter.rs\n"
    f"gcc -g driver.c libstarter.a -pthread -ldl -lm -o play\n{_PLAY}",
    ".pas": f"{_ON_UNIX}\nfpc -g -Cg -Mobjfpc -Un wrapper.pas\n"
    f"gcc -g driver.c -L. -lwrapper -Wl,-rpath,. -o play\n{_PLAY}",
}
_ABOUT = (
    "A driver calls your function on one puzzle, and prints what it answered. It neither checks"
    " nor scores that, so send your entry in for a score."
)


class Tools(NamedTuple):
    files: Mapping[str, bytes]  # by their paths in the kit
    commands: Mapping[str, str]  # by a starter's ending; `{puzzle}` stands for a puzzle's file
    about: str  # what the commands do, in Markdown


def drivers(signature: Signature, own: Path, pascal_starter: bytes) -> Tools:
    """The header, and each driver for which the folder `own` has the game's part."""
    files, endings = dict[str, bytes](), list[str]()
    if signature.header:
        files[Path(signature.header).name] = Path(signature.header).read_bytes()
    for part, driver, served in (
        ("call.py", "driver.py", [".py"]),
        ("call.h", "driver.c", [".c", ".cpp", ".rs", ".pas"]),
    ):
        if (own / part).is_file():
            files |= {driver: (_HERE / driver).read_bytes(), part: (own / part).read_bytes()}
            endings += served
    if pascal_starter and ".pas" in endings:
        kind, unit = pascal.heading(pascal_starter.decode("latin-1"))
        entry = f"uses {unit} in 'starter.pas';" if kind == "unit" else "{$I starter.pas}"
        files["wrapper.pas"] = pascal.wrapper_for(signature, entry).encode()
    commands = {ending: _COMMANDS[ending] for ending in endings}
    return Tools(files, commands, _ABOUT if commands else "")
