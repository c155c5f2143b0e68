"""Read a problem's folder. Its files are published, so nothing is taken that it does not need."""

import re
from pathlib import Path

from egglob.errors import InputError
from egglob.execution.build.source_text import code_of, is_code
from egglob.inputs import limits
from egglob.inputs.folder import ContestFolder
from egglob.inputs.text import read_text
from egglob.model import GameRef

MAIN = "problem.py"
STARTERS = "starters"
STATEMENT = "statement.md"
_IMPORT = re.compile(r"\bfrom\s+\.?(\w+)\s+import\b|\bimport\s+([\w \t,]+)")


def read_problem(name: str, folder: ContestFolder) -> GameRef:
    """Take problem.py, the modules beside it that it imports, its statement and its starters."""
    home = folder.locate(name)
    home = home.parent if home.name == MAIN else home
    if not (home / MAIN).is_file():
        raise InputError(f"{home}: a problem is a folder with a {MAIN}, and there is none here")
    files, wanted = dict[str, bytes](), [home / MAIN]
    while wanted:
        if (path := wanted.pop()).name not in files and path.is_file():
            files[path.name] = _text_in(path)
            imports = " ".join(map(" ".join, _IMPORT.findall(code_of(MAIN, files[path.name]))))
            wanted += [home / f"{module}.py" for module in re.findall(r"\w+", imports)]
    for path in sorted(home.glob(f"{STARTERS}/[!.]*")):
        if is_code(path.name) and path.is_file():
            files[f"{STARTERS}/{path.name}"] = _text_in(path)
    if (home / STATEMENT).is_file():
        files[STATEMENT] = _text_in(home / STATEMENT)
    folder.private.update(home / path for path in files)
    return GameRef("problem", files)


def _text_in(path: Path) -> bytes:
    """A file in UTF-8 with Unix's line ends, so that saving it in another way changes nothing."""
    return read_text(path, limits.PROBLEM_FILE_BYTES).encode()
