"""Read the docs' examples, and follow them as a reader would."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from helpers import TESTS, output

ROOT = TESTS.parent
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")


def text_of(page, heading=None):
    """The whole page, or what stands under one heading. With "", the part before the first."""
    text = PAGES[page].read_text()
    if heading is None:
        return text
    parts = ["", *re.split(r"(?m)^##+ (.*)\n", text)]
    return dict(zip(parts[::2], parts[1::2], strict=True))[heading]


def blocks(text, language):
    return [body for tag, body in _BLOCK.findall(text) if tag == language]


def prose(text):
    return _BLOCK.sub("", text)


def table(text, number=0):
    """The cells of each row below the headings."""
    lines = re.findall(r"(?m)(?:^\|.*\n)+", text)[number].splitlines()[2:]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def follow(script, status=0):
    """Run a block of commands, and return what egglob printed. `status` is the last one's."""
    printed, lines = "", script.splitlines()
    for line in lines:
        words = shlex.split(line, comments=True)
        if words[0] == "cd":
            os.chdir(words[1])
        elif words[0] == "egglob":
            arguments, target = (words[:-2], words[-1]) if ">" in words else (words, None)
            printed += (said := output(*arguments[1:], status=status if line == lines[-1] else 0))
            if target:
                Path(target).write_text(said)
        elif words[0] != "pip":
            subprocess.run(["bash", "-c", line], check=True, capture_output=True)
    return printed
