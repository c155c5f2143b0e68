"""From the link to a first score, in a browser, with only what the site gives."""

import io
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

import egglob
from browser import find, sign_in, text_of, texts, upload
from helpers import needs_compiler_for, needs_sandbox, output, wait_until

pytestmark = needs_sandbox


def follow_link(window, words):
    window.find_element("partial link text", words).click()


def type_in(commands, folder):
    """Run them where Python has only its standard library."""
    python = f'python3() {{ {shlex.quote(sys.executable)} -S "$@"; }}'
    script, path = f"set -e; {python}\n{commands}", {"PATH": os.defpath}
    done = subprocess.run(
        ["sh", "-c", script], cwd=folder, env=path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("options", "taught", "printed", "drawn"),
    [
        ([], "A word is legal if", "PLASTERING", "pre.picture"),
        (["--problem"], "Input", r"\d{4}", "img.answer"),
    ],
    ids=["egglob", "problem"],
)
def test_a_newcomer_gets_a_score(live, arena, window, options, taught, printed, drawn):
    needs_compiler_for("starter.c")
    output("init", ".", *options)
    arena.write("class.csv", "id,name\nann,Ann\n")
    live.edit(roster="class.csv", entries=None)
    [token] = egglob.invite("contest.yaml").token
    window.get(live.start().url)

    follow_link(window, "the statement")
    wait_until(lambda: taught in text_of(window, "#statement"))
    assert "Memory:" in text_of(window, "#statement")
    follow_link(window, "download the kit")
    address = wait_until(lambda: find(window, "#start a[download]"))[0].get_property("href")
    zipfile.ZipFile(io.BytesIO(httpx.get(address, trust_env=False).content)).extractall("kit")
    for commands in texts(window, "#start pre")[:2]:  # Python and C
        assert re.search(printed, type_in(commands, "kit"))
    curl = text_of(window, "#curl")
    assert "egglob command is optional" in text_of(window, "#commands")

    sign_in(window, token)
    find(window, "[name=practice]")[0].click()
    upload(window, Path("kit/starter.py").absolute())
    wait_until(lambda: "on the public puzzles" in text_of(window, "#state"), 60)
    assert set(texts(window, "#puzzles td[data-column=verdict]")) == {"accepted"}
    assert len(find(window, f"#answers {drawn}")) == len(find(window, "#puzzles tbody tr"))

    assert '"practice":false' in type_in(curl.replace("YOUR_TOKEN", token), "kit")
    follow_link(window, "Your submissions")
    wait_until(lambda: "You are 1st of 1" in text_of(window, "#own"), 60)
    assert "19 submissions left" in text_of(window, "#allowance")
    window.delete_all_cookies()
    window.get("about:blank")
