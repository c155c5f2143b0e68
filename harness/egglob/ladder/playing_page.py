"""Write the page on which people play word ladders."""

from pathlib import Path

import jinja2

from egglob import bundled
from egglob.errors import InputError
from egglob.inputs.words import bundled_words
from egglob.model import Dictionary

_MARK = b'<meta name="generator" content="egglob ladder page">'


def write_page(path: Path, allowed: Dictionary, common: Dictionary) -> None:
    """Puzzles are made of `common` words, and a player may use any that is `allowed`."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")), autoescape=True
    )
    is_scowl = allowed.digest in (bundled_words(name).digest for name in bundled.WORD_LISTS)
    page = templates.get_template("page.html").render(
        # Each word once: the common ones in capitals.
        words=" ".join(word if word in common.word_set else word.lower() for word in allowed.words),
        notice=bundled.WORD_LIST_NOTICE.read_text() if is_scowl else "",
    )
    try:
        if path.exists() and path.stat().st_size and _MARK not in path.read_bytes():
            raise InputError(f"{path} is not a ladder page, so it will not be overwritten")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except (IsADirectoryError, NotADirectoryError, FileExistsError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from None
