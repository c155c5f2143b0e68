"""The clock by which contests open and close, which a test can set for its servers too."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

FILE = "EGGLOB_TEST_CLOCK"  # the variable that names it


def now():
    path = Path(os.environ[FILE])
    return datetime.now(UTC) + timedelta(seconds=float(path.read_text()) if path.exists() else 0)


def set_to(time, **later):
    """Set it to an ISO time, or so much later. It goes on from there."""
    ahead = datetime.fromisoformat(time) + timedelta(**later) - datetime.now(UTC)
    (draft := Path(f"{os.environ[FILE]}.draft")).write_text(str(ahead.total_seconds()))
    draft.replace(os.environ[FILE])


def go_past(time):
    set_to(time, seconds=1)
