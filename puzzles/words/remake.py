"""Remake the bundled word lists from Debian's `scowl` package.

apt-get install scowl && python puzzles/words/remake.py
"""

import re
import shutil
from pathlib import Path

SCOWL = Path("/usr/share/dict/scowl")
NOTICE = Path("/usr/share/doc/scowl/copyright")
HIGHEST_LEVEL = {"english.txt": 70, "common.txt": 20}


def words_up_to(level: int) -> list[str]:
    """Words in American spelling that consist of a-z alone, so no names or possessives."""
    files = [*SCOWL.glob("english-words.*"), *SCOWL.glob("american-words.*")]
    if not files:
        raise SystemExit(f"{SCOWL} has no word lists: apt-get install scowl")
    lines = {
        line
        for file in files
        if int(file.suffix[1:]) <= level
        for line in file.read_text("latin-1").splitlines()
    }
    return sorted(line for line in lines if re.fullmatch("[a-z]+", line))


if __name__ == "__main__":
    here = Path(__file__).parent
    for name, level in HIGHEST_LEVEL.items():
        words = words_up_to(level)
        (here / name).write_text("\n".join(words) + "\n")
        print(f"{name}: {len(words):,} words")
    shutil.copyfile(NOTICE, here / "SCOWL-COPYRIGHT")
