"""Call an entry on one puzzle, and print its answer. It checks and scores nothing.

The call itself is in call.py.
"""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType


def load(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if not (spec and spec.loader and path.is_file()):
        sys.exit(f"{path}: there is no such Python file")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: python3 driver.py ENTRY PUZZLE")
    entry, puzzle = (Path(name).absolute() for name in sys.argv[1:])
    try:
        fields = puzzle.read_text("utf-8-sig").split()
    except OSError as error:
        sys.exit(f"{puzzle}: {error.strerror}")
    game = load("egglob_call", Path(__file__).with_name("call.py"))
    sys.path.insert(0, str(entry.parent))
    game.call(load("egglob_entry", entry), fields, memoryview(bytearray(20 * 2**20)))


if __name__ == "__main__":
    main()
