"""Choose the sandbox in which some entries play."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import cast, get_args

from egglob.errors import InputError
from egglob.execution.sandbox.policy import Sandbox
from egglob.games.registry import sample_folders, solver_packages
from egglob.model import Entry, SandboxMode


def chosen_mode(given: str | None) -> SandboxMode:
    mode = given or os.environ.get("EGGLOB_SANDBOX") or "required"
    if mode not in get_args(SandboxMode):
        name = "sandbox" if given else "EGGLOB_SANDBOX"
        raise InputError(f"{name} is {mode!r}; it must be required, auto or off")
    return cast(SandboxMode, mode)


def mode_for(entries: Iterable[Entry] | None, given: str | None) -> SandboxMode:
    """The mode for these entries, or for any. Bundled ones alone don't require confinement."""
    mode = chosen_mode(given)
    are_bundled = entries is not None and all(entry.is_builtin for entry in entries)
    return "auto" if mode == "required" and are_bundled else mode


def sandbox_for(
    entries: Iterable[Entry] | None, given: str | None, private: Iterable[str] = ()
) -> Sandbox:
    """The sandbox for these entries. It hides `private`, and every installed solver."""
    packages = solver_packages()
    hidden = itertools.chain(map(Path, private), sample_folders(), *packages.values())
    return Sandbox.choose(mode_for(entries, given), hidden, withheld_packages=packages)


def require_off(given: str | None, tool: str) -> None:
    if chosen_mode(given) != "off":
        raise InputError(f"{tool} can't run an entry confined; if you trust it, give --sandbox off")
