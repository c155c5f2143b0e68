"""A contest's statement: the task, and then the rules that this contest has set."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from egglob.execution.build.languages import LANGUAGES
from egglob.figures import figure
from egglob.results.wording import describe_scoring
from egglob_reports.view import View

#: By a starter's ending, in the order in which a newcomer meets them.
LANGUAGE_TITLES = {".py": "Python", ".c": "C", ".cpp": "C++", ".rs": "Rust", ".pas": "Pascal"}

_TOP_HEADING, _LOWEST_HEADING = 2, 6
_NOTABLE_OPTIONS = ("-std", "-O", "-Copt", "-M")


def statement_of(view: View) -> str:
    """The statement, in Markdown."""
    task = view.statement or view.game.statement()
    return f"{task.rstrip()}\n\n{_rules_of(view)}"


def as_html(markdown: str) -> Markup:
    """Render Markdown for a page that has its own h1, and allows no inline style."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    top = min((int(token.tag[1]) for token in headings), default=0)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - top + _TOP_HEADING, _LOWEST_HEADING)}"
    for token in tokens:
        if style := token.attrs.pop("style", None):  # only a table's cells have one
            token.attrs["align"] = str(style).removeprefix("text-align:")
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _rules_of(view: View) -> str:
    rules, signature = view.rules, view.game.signature
    scoring = describe_scoring(rules, view.nouns)
    if rules.charges_time and rules.time_rounding == "floor":
        scoring += " The cost of time is rounded down to whole points."
    if signature.is_program:
        timed = "All of your program's run is timed, and it must exit with status 0."
    else:
        timed = (
            "Only the calls of your function are timed. Loading and imports are free, up to"
            f" {figure(rules.load_limit_s)} s."
        )
    steadiness = "always the same" if rules.timer.is_exact else "a little different in each run"
    by_ending = {language.suffixes[0]: language for language in LANGUAGES}
    languages = []
    for ending, title in LANGUAGE_TITLES.items():
        options = by_ending[ending].options_for(signature)
        notable = " ".join(option for option in options if option.startswith(_NOTABLE_OPTIONS))
        languages.append(f"{title} (`{ending}`{f', built with `{notable}`' if notable else ''})")
    languages += [] if signature.is_program else ["or a library that you built (`.so`)"]
    return f"""\
## Scoring and limits

Your score is the sum over the puzzles that count, and the highest wins. {scoring}

An illegal answer, a crash, or passing a limit is a failure on that puzzle.

- **Time:** {figure(rules.time_limit_s)} s for each puzzle, on one core. {timed}
- **Clock:** {rules.clock_in_words}, so an entry's time is {steadiness}.
- **Memory:** {figure(rules.memory_mb)} MB.
- **Languages:** {", ".join(languages)}.

An entry runs on Linux. It has no network, and can't start another process. Python may import NumPy
and Numba, but Rust has no crates.
"""
