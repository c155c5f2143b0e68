"""A judge for the EggLob contest. The names in `__all__` are the whole public API."""

from egglob.errors import InputError, JudgeError

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from typing import Any

    from egglob.api.contests import dry_run, invite, run
    from egglob.api.runs import Run, load
    from egglob.commands.check.command import check, check_all
    from egglob.commands.check.result import Check
    from egglob.commands.compare.command import Comparison, compare, save_baseline
    from egglob.commands.history import History, history
    from egglob.commands.score import Score, score
    from egglob.commands.submit import submit
    from egglob.commands.try_entry import Tryout, try_entry
    from egglob.commands.tune.command import tune
    from egglob.commands.tune.result import Tuning
    from egglob.lifecycle.dry_run import DryRun
    from egglob.lifecycle.status import Status

__version__ = "0.2.0"
__all__ = [
    "Check",
    "Comparison",
    "DryRun",
    "History",
    "InputError",
    "JudgeError",
    "Run",
    "Score",
    "Status",
    "Tryout",
    "Tuning",
    "check",
    "check_all",
    "compare",
    "dry_run",
    "history",
    "invite",
    "load",
    "run",
    "save_baseline",
    "score",
    "submit",
    "try_entry",
    "tune",
]
_MODULES = {
    "api.contests": "dry_run invite run",
    "api.runs": "Run load",
    "commands.check.command": "Check check check_all",
    "commands.compare.command": "Comparison compare save_baseline",
    "commands.history": "History history",
    "commands.score": "Score score",
    "commands.submit": "submit",
    "commands.try_entry": "Tryout try_entry",
    "commands.tune.command": "Tuning tune",
    "lifecycle.dry_run": "DryRun",
    "lifecycle.status": "Status",
}


def __getattr__(name: str) -> "Any":
    """Import only the part that is used: `try` needs no pandas, and `load` no compiler."""
    import importlib

    from egglob.errors import require_linux

    for module, names in _MODULES.items():
        if name in names.split():
            if name != "submit":
                require_linux(f"egglob.{name}")
            return getattr(importlib.import_module(f"egglob.{module}"), name)
    raise AttributeError(f"module 'egglob' has no attribute {name!r}")
