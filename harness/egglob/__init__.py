"""A judge for the EggLob contest. The names in `__all__` are the whole public API."""

from egglob.errors import InputError, JudgeError

TYPE_CHECKING = False  # every worker imports this, and typing would add a tenth to its start
if TYPE_CHECKING:
    from typing import Any

    from egglob.api import (
        Check,
        Comparison,
        DryRun,
        History,
        Run,
        Tryout,
        Tuning,
        check,
        check_all,
        compare,
        dry_run,
        history,
        load,
        run,
        save_baseline,
        try_entry,
        tune,
    )

__version__ = "0.2.0"
__all__ = [
    "Check",
    "Comparison",
    "DryRun",
    "History",
    "InputError",
    "JudgeError",
    "Run",
    "Tryout",
    "Tuning",
    "check",
    "check_all",
    "compare",
    "dry_run",
    "history",
    "load",
    "run",
    "save_baseline",
    "try_entry",
    "tune",
]


def __getattr__(name: str) -> "Any":
    # Every worker and every `egglob --help` imports this package, and neither wants pandas.
    if name in __all__:
        import egglob.api

        return getattr(egglob.api, name)
    raise AttributeError(f"module 'egglob' has no attribute {name!r}")
