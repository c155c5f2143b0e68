"""What works on a system that is not Linux, and what the rest says there."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath

import pytest

from egglob.entries.revisions import split_revision
from egglob.games.registry import EXAMPLE_PROBLEM, game_named, game_names
from egglob.output.files import zipped
from helpers import COMMAND, FINDS_CAT, TESTS
from mock_contest import accepting, mock_contest

ENDINGS = {"c": ".c", "cpp": ".cpp", "pascal": ".pas", "rust": ".rs", "python": ".py"}


def elsewhere(*arguments, status=0):
    """Run `egglob` without Unix, on a console that has few characters."""
    done = subprocess.run(
        [sys.executable, TESTS / "without_unix.py", *arguments],
        capture_output=True,
        encoding="cp437",
        env=os.environ | {"PYTHONIOENCODING": "cp437", "no_proxy": "*"},
        timeout=60,
    )
    assert done.returncode == status, done.stderr
    return done


def each_elsewhere(commands, status=0):
    """Run several commands in one process, which is quicker. Each must end with this status."""
    code = f"""
import egglob.cli
for sys.argv[1:] in {commands!r}:
    try:
        egglob.cli.main()
    except SystemExit as end:
        assert end.code == {status}, sys.argv
"""
    return elsewhere("-c", code)


def commands_in(group):
    for name, command in getattr(group, "commands", {}).items():
        yield [name]
        yield from ([name, *inner] for inner in commands_in(command))


def test_help_and_the_version():
    assert elsewhere("--version").stdout.startswith("egglob ")
    commands = [[], *commands_in(COMMAND)]
    done = each_elsewhere([[*command, "--help"] for command in commands])
    assert done.stderr == ""
    assert ["bubbles", "page"] in commands
    for command in commands:
        assert " ".join(["Usage: egglob", *command, "["]) in done.stdout


def test_every_other_command_says_that_it_needs_linux(arena):
    commands = [c for c in commands_in(COMMAND) if c[0] not in ("new", "header", "submit")]
    said = each_elsewhere(commands, status=2).stderr.splitlines()
    assert [line.partition(",")[0] for line in said] == [
        f"error: `egglob {command[0]}` needs Linux" for command in commands
    ]


@pytest.mark.parametrize("game", [*game_names(), EXAMPLE_PROBLEM], ids=lambda game: Path(game).name)
def test_new_writes_each_starter(arena, game):
    each_elsewhere([["new", "mine", "--language", name, "--game", game] for name in ENDINGS])
    written = {path.suffix: path.read_bytes() for path in arena.folder.iterdir()}
    assert written == {ending: game_named(game).starter(ending) for ending in ENDINGS.values()}


def test_a_prebuilt_starter_needs_linux(arena):
    assert "prebuilt library needs Linux" in elsewhere("new", "mine.so", status=2).stderr
    assert list(arena.folder.iterdir()) == []


def test_header():
    done = each_elsewhere([["header", "--game", game] for game in game_names()])
    headers = [Path(game_named(game).signature.header).read_text() for game in game_names()]
    assert done.stdout == "".join(headers)


def test_submit_sends_a_file_an_archive_and_a_folder(arena):
    file = arena.write("解.py", FINDS_CAT).read_bytes()
    archive = arena.write("packed.zip", zipped({"a.py": file})).read_bytes()
    for name in ("a.py", "lib/deep/é.py", ".git/config", "Thumbs.db", "lib/desktop.ini"):
        arena.write(f"mine/{name}", FINDS_CAT)
    arena.write("mine/entry.yaml", "main: a.py\r\n".encode("utf-16"))
    with mock_contest() as contest:
        contest.answers["POST"] = accepting(state="done", place=None, build_log="→ here")
        to = ["--server", contest.url, "--token", "egg_1", "--wait"]
        done = each_elsewhere([["submit", name, *to] for name in ("解.py", "packed.zip", "mine")])
    assert "Submission s1: \\u89e3.py, done" in done.stdout
    assert "\\u2192 here" in done.stdout
    assert contest.uploads[:2] == [("解.py", file, {}), ("packed.zip", archive, {})]
    folder = zipfile.ZipFile(io.BytesIO(contest.uploads[2].content))
    assert folder.namelist() == ["a.py", "entry.yaml", "lib/deep/é.py"]


def test_a_revision_keeps_its_slash_on_windows(arena):
    assert split_revision(PureWindowsPath("a.c@origin/main")) == (Path("a.c"), "origin/main")


def test_the_python_api_has_submit_alone(arena):
    arena.write("a.py", FINDS_CAT)
    with mock_contest() as contest:
        send = f"egglob.submit('a.py', server={contest.url!r}, token='egg_1')"
        code = f"import egglob.pytest_plugin; print({send}['file']); egglob.check('a.py')"
        done = elsewhere("-c", code, status=1)
    assert done.stdout == "a.py\n"
    assert "InputError: egglob.check needs Linux" in done.stderr
