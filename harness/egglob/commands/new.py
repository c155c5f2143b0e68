"""`egglob new` and `init`: write an entry or a contest to start from, and overwrite nothing."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from egglob.errors import InputError, require_linux
from egglob.execution.build.languages import BY_NAME, Language, language_of
from egglob.games.chance import random_seed
from egglob.games.interface import Game
from egglob.inputs.suggestions import did_you_mean
from egglob.model import Rules, Source
from egglob.output.files import write_new

_OTHER_NAMES = {"c++": "cpp", "cxx": "cpp", "prebuilt": "so"}
_MAKEFILE = "solver.so: solver.c egglob.h\n\tcc -O3 -shared -fPIC -o $@ solver.c\n"
_PREBUILT = "# The judge loads solver.so as it is. Run `make` after each change.\nlanguage: so\n"


def language_named(name: str) -> Language:
    language = BY_NAME.get(_OTHER_NAMES.get(name.lower(), name.lower())) or language_of(f"_.{name}")
    if language is None:
        raise InputError(f"unknown language {name!r}; {did_you_mean(name, BY_NAME)}")
    return language


def new_entry(name: Path, language: Language, game: Game) -> Path:
    """Write a starter: a file, or for a prebuilt library a folder with its Makefile."""
    if language.name == "so":
        write_new(name, _prebuilt_files(game))
        return name
    if language_of(name) is not language:
        name = Path(f"{name}{language.suffixes[0]}")
    write_new(name.parent, {name.name: game.starter(language.suffixes[0])})
    return name


def new_contest(folder: Path, game: Game) -> Path:
    contest = game.require(game.starters / "contest.yaml").read_bytes()
    closes = (datetime.now() + timedelta(weeks=2)).replace(hour=17, minute=0).astimezone()
    contest = re.sub(
        rb"(?m)^closes: \S+ \S+", f"closes: {closes.isoformat(' ', 'minutes')}".encode(), contest
    )
    files = {
        "contest.yaml": re.sub(rb"\bseed: \d+", lambda _: b"seed: %d" % random_seed(), contest),
        "submissions/example.py": game.starter(".py"),
        **game.ref.in_a_contest[1],
    }
    write_new(folder, files)
    return folder / "contest.yaml"


def header_of(game: Game) -> str:
    if game.signature.is_program:
        raise InputError(
            "here an entry is a whole program, so it needs no header and is no library"
        )
    return Path(game.signature.header).read_text(encoding="utf-8")


def _prebuilt_files(game: Game) -> dict[str, bytes]:
    require_linux("the starter for a prebuilt library")
    from egglob.execution.build.builder import build
    from egglob.execution.build.toolchain import BuildError
    from egglob.execution.context import Context
    from egglob.execution.sandbox.policy import Sandbox

    header, code = header_of(game), game.starter(".c")
    try:
        source = Source("c", {"solver.c": code}, "solver.c")
        library = build(
            source, game.signature, Context(Sandbox.choose()), Rules().load_limit_s
        ).library
    except BuildError as error:
        raise InputError(
            f"the starter for a prebuilt library is made from C, but {error}"
        ) from None
    assert library is not None
    return {
        "solver.c": code,
        "egglob.h": header.encode(),
        "Makefile": _MAKEFILE.encode(),
        "entry.yaml": _PREBUILT.encode(),
        "solver.so": library.read_bytes(),
    }
