"""All that the commands call. What `import egglob` offers of it is in docs/python.md."""

from egglob.api.contests import Run, demo, dry_run, load, run, standings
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
    "load",
    "run",
    "save_baseline",
    "standings",
    "try_entry",
    "tune",
]
