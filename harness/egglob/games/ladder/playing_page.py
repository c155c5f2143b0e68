"""Write the page on which people play word ladders."""

import re
from pathlib import Path

import jinja2

from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import BUNDLED, BUNDLED_NOTICE, bundled_words
from egglob.output.files import require_ours, write_whole

_MARK = re.compile(b'<meta name="generator" content="egglob ladder page">')


def write_page(path: Path, allowed: Dictionary, common: Dictionary) -> None:
    """Puzzles are made of `common` words, and a player may use any that is `allowed`."""
    require_ours(path, _MARK, "a ladder page")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")), autoescape=True
    )
    is_scowl = allowed.words in (bundled_words(name).words for name in BUNDLED)
    page = templates.get_template("page.html").render(
        # Each word once: the common ones in capitals.
        words=" ".join(word if word in common.word_set else word.lower() for word in allowed.words),
        notice=BUNDLED_NOTICE.read_text() if is_scowl else "",
    )
    write_whole(path, page.encode())
