"""Write a private page for each entry. It has nothing of another's code or logs."""

import logging
import os
import re
from itertools import chain
from pathlib import Path

from egglob.model import digest_of
from egglob.output.files import require_replaceable, safe_file_stems, write_together
from egglob_reports.own_results import answers_html, results_html
from egglob_reports.private_view import Author, PrivateView
from egglob_reports.templates import template

log = logging.getLogger("egglob.report")

_MARK = re.compile(b'<meta name="generator" content="egglob feedback">')


def write_feedback(view: PrivateView, run: Path, out: Path) -> dict[str, Path]:
    """Write each entry's page, and return their paths. Stale pages of this run are removed.

    In an anonymous view, a page names only its own entry.
    """
    authors = view.authors()
    stems = safe_file_stems({author.name: author.id or author.name for author in authors})
    paths = {name: out / f"{stem}.html" for name, stem in stems.items()}
    for path in paths.values():
        require_replaceable(path, _MARK, "a page of egglob feedback")

    page, best = template("feedback.html"), view.best_scores()

    def page_for(author: Author) -> bytes:
        results = ""
        if author.version:
            judged = view.judged(author.version)
            results = results_html(view, judged, best, answers_html(view, author.version, judged))
        return page.render(
            view=view,
            author=author,
            page_id=_page_id(paths[author.name], run),
            results=results,
        ).encode()

    others = (path for path in sorted(out.glob("*.html")) if path not in paths.values())
    stale = [(path.name, None) for path in others if _is_page_of_run(path, run)]
    pages = ((paths[author.name].name, page_for(author)) for author in authors)
    write_together(out, chain(stale, pages))
    for name, _ in stale:
        log.info("removed %s, which is no longer the page of any entry", out / name)
    return paths


def _page_id(page: Path, run: Path) -> str:
    """A mark of this run and file name, which neither another run's page nor a copy matches."""
    return digest_of([os.path.relpath(run.resolve(), page.parent.resolve()), page.name])


def _is_page_of_run(page: Path, run: Path) -> bool:
    return page.is_file() and f'content="{_page_id(page, run)}"'.encode() in page.read_bytes()
