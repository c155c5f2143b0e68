"""Give an output its value, by the contest's own scorer: python3 score.py INSTANCE OUTPUT."""

import codecs
import os
import random
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def text_in(name: str) -> str:
    """A file's text, without what Windows adds to a program's output."""
    try:
        content = Path(name).read_bytes()
    except OSError as error:
        sys.exit(f"{name}: {error.strerror}")
    encoding = "utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8"  # PowerShell's
    return content.decode(encoding, "replace").replace(os.linesep, "\n")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: python3 score.py INSTANCE OUTPUT")
    instance, output = map(text_in, sys.argv[1:])
    sys.path.insert(0, folder := str(Path(__file__).with_name("problem")))
    # As a package, so that it may import its neighbours either way.
    spec = spec_from_file_location(
        "problem", f"{folder}/problem.py", submodule_search_locations=[folder]
    )
    assert spec
    assert spec.loader
    problem = sys.modules["problem"] = module_from_spec(spec)
    spec.loader.exec_module(problem)
    random.seed(0)  # as the judge does
    try:
        value = problem.score(instance, output)
    except ValueError as error:
        sys.exit(f"illegal: {error}")
    print("value:", value)


if __name__ == "__main__":
    main()
