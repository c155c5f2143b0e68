"""Commands that a person can paste into a shell."""

import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from egglob.entries.naming import game_of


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


@dataclass(frozen=True)
class TryCommand:
    """How `egglob try` would play an entry just as another command has."""

    entry: str
    game: str
    params: Mapping[str, object] = field(default_factory=dict)
    contest: Path | None = None
    options: tuple[str, ...] = ()

    def repeating(self, option: str, first: int, last: int, seed: int = 1, roll: int = 0) -> str:
        """The command for puzzles `first` to `last`, as a failure may need them all."""
        chosen = [option, str(last) if first == last else f"{first}-{last}"]
        chosen += ["--roll", str(roll)] if roll else []
        if self.contest:
            chosen += ["--contest", str(self.contest)]
        elif self._usual_game != self.game:
            chosen += ["--game", self.game]
        chosen += ["--seed", str(seed)] if seed != 1 else []
        for name, value in self.params.items():
            chosen += ["--param", f"{name}={value}"]
        entry = f"./{self.entry}" if self.entry.startswith("-") else self.entry
        return egglob_command("try", entry, *chosen, *self.options)

    @cached_property
    def _usual_game(self) -> str:
        """The game that `try` would choose. It is cached, since it may take reading git."""
        return game_of(self.entry).name


def sandbox_option(mode: str | None) -> tuple[str, ...]:
    return ("--sandbox", mode) if mode else ()
