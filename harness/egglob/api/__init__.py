"""All that the commands call. What `import egglob` offers of it is in docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from egglob.api.contests import demo, dry_run, hold, run
    from egglob.api.runs import Run, load, standings
    from egglob.api.solvers import (
        Comparison,
        check,
        check_all,
        compare,
        history,
        save_baseline,
        try_entry,
        tune,
    )
    from egglob.judging.dry_run import DryRun
    from egglob.tools.conformance import Check
    from egglob.tools.history import History
    from egglob.tools.trying.tryout import Tryout
    from egglob.tools.tuning.outcome import Tuning

__all__ = [
    "Check",
    "Comparison",
    "DryRun",
    "History",
    "Run",
    "Tryout",
    "Tuning",
    "check",
    "check_all",
    "compare",
    "demo",
    "dry_run",
    "history",
    "hold",
    "load",
    "run",
    "save_baseline",
    "standings",
    "try_entry",
    "tune",
]


def __getattr__(name: str) -> Any:
    # Lightest first: reading a run needs no compiler, and holding one needs no SciPy.
    for part in ("runs", "contests", "solvers") if name in __all__ else ():
        if found := getattr(importlib.import_module(f"{__name__}.{part}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
