"""Write an entry or a contest to start from. Nothing that exists is ever overwritten."""

from collections.abc import Mapping
from pathlib import Path

from egglob import bundled
from egglob.boggle.call import SIGNATURE
from egglob.errors import InputError
from egglob.execution.build import build
from egglob.execution.languages import BY_NAME, Language, language_of
from egglob.execution.sandbox import Sandbox
from egglob.execution.toolchain import BuildError
from egglob.inputs.text import did_you_mean
from egglob.model import Rules, Source

_OTHER_NAMES = {"c++": "cpp", "cxx": "cpp", "prebuilt": "so"}
_MAKEFILE = "solver.so: solver.c egglob.h\n\tcc -O3 -shared -fPIC -o $@ solver.c\n"
_PREBUILT = "# The judge loads solver.so as it is. Run `make` after each change.\nlanguage: so\n"


def language_named(name: str) -> Language:
    language = BY_NAME.get(_OTHER_NAMES.get(name.lower(), name.lower())) or language_of(f"_.{name}")
    if language is None:
        raise InputError(f"unknown language {name!r}; {did_you_mean(name, BY_NAME)}")
    return language


def new_entry(name: Path, language: Language) -> Path:
    """A file; or for a prebuilt library, a folder with the means to build it again."""
    if language.name == "so":
        write_new(name, _prebuilt_files())
        return name
    if language_of(name) is not language:
        name = Path(f"{name}{language.suffixes[0]}")
    write_new(name.parent, {name.name: _starter(language)})
    return name


def new_contest(folder: Path) -> Path:
    files = {
        "contest.yaml": (bundled.PUZZLES / "starter.yaml").read_bytes(),
        "submissions/example.py": _starter(BY_NAME["python"]),
    }
    write_new(folder, files)
    return folder / "contest.yaml"


def _starter(language: Language) -> bytes:
    return (bundled.STARTERS / f"starter{language.suffixes[0]}").read_bytes()


def _prebuilt_files() -> dict[str, bytes]:
    code = _starter(BY_NAME["c"])
    try:
        source = Source("c", {"solver.c": code}, "solver.c")
        library = build(source, SIGNATURE, Sandbox.choose(), Rules().load_limit_s).library
    except BuildError as error:
        raise InputError(
            f"the starter for a prebuilt library is made from C, but {error}"
        ) from None
    assert library is not None
    return {
        "solver.c": code,
        "egglob.h": Path(SIGNATURE.header).read_bytes(),
        "Makefile": _MAKEFILE.encode(),
        "entry.yaml": _PREBUILT.encode(),
        "solver.so": library.read_bytes(),
    }


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    for name in files:
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; nothing was written")
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
