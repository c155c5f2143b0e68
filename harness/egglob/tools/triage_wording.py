"""The checks of a whole inbox, as text and as JSON."""

import json
import textwrap
from collections.abc import Sequence

import pandas as pd

from egglob.figures import count_of
from egglob.model import Nouns
from egglob.output.escaping import gist
from egglob.output.tables import as_text, display
from egglob.tools.conformance import Check
from egglob.tools.wording import left_out_note


def first_fault(found: Check) -> str:
    fault = found.faults[0]
    return f"FAIL  {found.entry}: {fault.rule}\n{found.explained(fault)}"


def as_json(checks: Sequence[Check]) -> str:
    return json.dumps([found.as_record() for found in checks], indent=1)


def as_table(checks: Sequence[Check]) -> str:
    rows = [
        {
            "entry": found.entry,
            "language": found.language,
            "verdict": found.faults[0].verdict if found.faults else "ok",
            "passed": len(found.cases) - len(found.faults),
            "failed": len(found.faults),
            "note": textwrap.shorten(_note(found), 110, placeholder="…"),
        }
        for found in checks
    ]
    return as_text(display(pd.DataFrame(rows), Nouns()))


def _note(found: Check) -> str:
    if found.faults:
        return gist(found.faults[0].detail)
    misses = f"misses {found.nouns.claims} in {count_of(len(found.warnings), 'cases')}"
    return left_out_note(found.left_out) or (misses if found.warnings else "")
