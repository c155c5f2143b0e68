import warnings

import pytest

from helpers import CATS, output
from made_up import answer, failure, store_run
from nasty import NAMES, NASTY


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    scat = answer("SCAT", "CAT", grid="SCAT" + "X" * 12, ms=1, log=NASTY)
    played = {name: [scat, answer("CAT", ms=40 * place)] for place, name in enumerate(NAMES)}
    played |= {
        "cheat": [answer("CAT", "SCAT"), failure("crash", NASTY)],
        "unbuilt": [failure("build_error", f"-{NASTY}")] * 2,
    }
    folder = tmp_path_factory.mktemp("run")
    store_run(folder, played, sequences={"=a": [CATS], "<i>b": [CATS]}, name=f"<u>{NAMES[0]}")
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # such as a missing glyph
        output("report", folder)
    return folder
