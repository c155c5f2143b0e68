"""A judge for the EggLob contest. The names in `__all__` are the whole public API."""

from egglob.errors import InputError, JudgeError

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from typing import Any

    from egglob.api.contests import dry_run, invite, run
    from egglob.api.runs import Run, load
    from egglob.api.solvers import (
        Comparison,
        check,
        check_all,
        compare,
        history,
        save_baseline,
        score,
        submit,
        try_entry,
        tune,
    )
    from egglob.lifecycle.dry_run import DryRun
    from egglob.lifecycle.status import Status
    from egglob.tools.conformance import Check
    from egglob.tools.history import History
    from egglob.tools.scoring.candidate import Score
    from egglob.tools.trying.tryout import Tryout
    from egglob.tools.tuning.outcome import Tuning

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


def __getattr__(name: str) -> "Any":
    """Import only the part that is used: `--help` needs no pandas, and `load` no compiler."""
    import importlib

    for part in ("runs", "contests", "solvers") if name in __all__ else ():
        if found := getattr(importlib.import_module(f"egglob.api.{part}"), name, None):
            return found
    raise AttributeError(f"module 'egglob' has no attribute {name!r}")
