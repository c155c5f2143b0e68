"""The build cache stays within its bounds."""

import contextlib

import pytest

import egglob
from egglob.execution.build import eviction
from egglob.execution.build.builder import build
from egglob.execution.context import Context
from egglob.execution.sandbox.policy import Sandbox
from egglob.games.registry import game_named
from egglob.model import MEGABYTE, Source


@pytest.fixture
def built(tmp_path):
    def folder_of(name, megabytes=0):
        source = Source(
            "python", {"a.py": name.encode(), "data": b"x" * megabytes * MEGABYTE}, "a.py"
        )
        context = Context(Sandbox.choose(), builds=tmp_path / "builds")
        return build(source, game_named("boggle").signature, context, 60).cache.path

    return folder_of


def test_what_has_gone_longest_unused_makes_room_unless_it_is_in_use(built, monkeypatch):
    monkeypatch.setenv("EGGLOB_CACHE_MB", "7")
    with contextlib.ExitStack() as held:
        held.enter_context(eviction.in_use(playing := built("playing", 2)))
        used_again, old = built("used again", 2), built("old", 2)
        built("used again", 2)
        new = built("new", 4)
        assert [path.exists() for path in (playing, used_again, old, new)] == [
            True,
            True,
            False,
            True,
        ]
    too_large = built("too large", 8)
    assert [path.exists() for path in (playing, used_again, new, too_large)] == [False] * 3 + [True]


def test_small_builds_are_counted(built, monkeypatch):
    monkeypatch.setattr(eviction, "MOST_BUILDS", 3)
    monkeypatch.setattr(eviction, "_EVERY_S", -1)
    assert sum(path.exists() for path in [built(str(number)) for number in range(6)]) == 3


def test_a_heat_keeps_its_builds_though_the_cache_has_no_room(arena, monkeypatch):
    monkeypatch.setenv("EGGLOB_CACHE_DIR", str(arena.folder / "own-cache"))
    monkeypatch.setenv("EGGLOB_CACHE_MB", "0")
    monkeypatch.setattr(eviction, "_EVERY_S", -1)
    files = {f"{name}.py": f"def Boggle(*_): return 0  # {name}" for name in "abc"}
    assert [row.verdict for row in arena.rows(files)] == ["ok"] * 3


def test_a_bound_that_is_no_number_is_refused(built, monkeypatch):
    monkeypatch.setenv("EGGLOB_CACHE_MB", "1G")
    with pytest.raises(egglob.InputError, match="EGGLOB_CACHE_MB must be a whole number"):
        built("a")
