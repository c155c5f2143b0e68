"""Write a table as JSON, CSV, Markdown or terminal text. In each, users' text stays text."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from egglob.figures import figure, moment, points
from egglob.model import Nouns
from egglob.output.escaping import inert

if TYPE_CHECKING:  # `score` prints a table, and takes less time than pandas does to load
    import pandas as pd

_TIMES = ("time", "first_used", "received")  # columns
_VALUES = ("value", "best_value", "best_known", "value_old", "value_new")  # of any scale
_COSTS = ("_ms", "_mb", "time_charge")  # endings. Next to nothing may show as 0.00
_OPTIONAL = ("puzzle_name", "dimension")  # not every game's puzzles have one
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>()#+!|$~&@:]")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    number: float | None = None  # to sort by
    link: str = ""  # for a page


@dataclass(frozen=True, slots=True)
class Display:
    """A table worded for people. The terminal, Markdown and the page all show one of these."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[Cell]]
    notes: list[str]

    def add_column(self, heading: str, numeric: bool, cells: Iterable[Cell]) -> None:
        self.headings.append(heading)
        self.numeric.append(numeric)
        for row, cell in zip(self.rows, cells, strict=True):
            row.append(cell)


def records(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    """A dict for each row, of plain values. A missing one is None."""
    names = list(table.columns)
    rows = table.astype(object).to_numpy(na_value=None).tolist()  # type: ignore[arg-type]
    return [dict(zip(names, row, strict=True)) for row in rows]


def as_json(table: "pd.DataFrame") -> str:
    return json.dumps(records(table), indent=1, allow_nan=False) + "\n"


def as_csv(table: "pd.DataFrame") -> str:
    """The table as CSV. Text that a spreadsheet would run gets an apostrophe in front."""

    def escape_formula(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return "'" + inert(value) if _FORMULA.match(value) else inert(value)

    texts = {
        str(n): cells.map(escape_formula) for n, cells in table.items() if cells.dtype.kind == "O"
    }
    safe = table.assign(**texts).rename(columns=escape_formula)
    return safe.to_csv(index=False, lineterminator="\n")


def display(table: "pd.DataFrame", nouns: Nouns) -> Display:
    numeric = [dtype.kind in "biuf" for dtype in table.dtypes]
    return _display(list(map(str, table.columns)), numeric, records(table), nouns)


def display_rows(rows: Sequence[Mapping[str, Any]], nouns: Nouns) -> Display:
    """As `display`, for rows that have the same keys."""
    columns = [*rows[0]] if rows else []
    numeric = [any(isinstance(row[name], int | float) for row in rows) for name in columns]
    return _display(columns, numeric, rows, nouns)


def _display(
    columns: list[str], numeric: list[bool], rows: Sequence[Mapping[str, Any]], nouns: Nouns
) -> Display:
    blank = {name for name in _OPTIONAL if not any(row.get(name) for row in rows)}
    kinds = dict(zip(columns, numeric, strict=True))
    shown = [name for name in columns if name not in nouns.hidden | blank]
    cells = [[_cell(name, row[name]) for name in shown] for row in rows]
    names = [nouns.headings.get(name, name) for name in shown]
    headings = [inert(name if " " in name else name.replace("_", " ")) for name in names]
    return Display(headings, [kinds[name] for name in shown], cells, [])


def as_text(table: Display) -> str:
    """The table in aligned columns for a terminal. Nothing is cut to fit.

    On 5,000 rows, tabulate takes 6 times as long as this, and Rich's tables 140 times.
    """
    rows = [table.headings, *([cell.text for cell in row] for row in table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(text: str, width: int, numeric: bool) -> str:
        padding = " " * (width - cell_len(text))
        return padding + text if numeric else text + padding

    lines = ["  ".join(map(padded, row, widths, table.numeric)).rstrip() for row in rows]
    return _with_notes(lines, table.notes)


def as_markdown(table: Display) -> str:
    def line(texts: list[str]) -> str:
        return "| " + " | ".join(texts) + " |"

    def escaped(cell: Cell) -> str:
        return cell.text if cell.number is not None else as_markdown_text(cell.text)

    rule = line(["---:" if numeric else "---" for numeric in table.numeric])
    body = [line([escaped(cell) for cell in row]) for row in table.rows]
    headings = line([as_markdown_text(text) for text in table.headings])
    return _with_notes([headings, rule, *body], map(as_markdown_text, table.notes))


def as_markdown_text(text: str) -> str:
    return _MARKDOWN.sub(lambda found: "\\" + found[0], inert(text).replace("\n", " "))


def _with_notes(lines: list[str], notes: Iterable[str]) -> str:
    return "\n".join([*lines, *(f"\n{note}" for note in notes), ""])


def _cell(column: str, value: object) -> Cell:
    if column in _TIMES and isinstance(value, str):
        return Cell(moment(value), datetime.fromisoformat(value).timestamp())
    if isinstance(value, float):
        if column.endswith(_COSTS):
            return Cell(figure(value, 2), value)
        return Cell(figure(value) if column in _VALUES else points(value), value)
    if isinstance(value, int):
        return Cell(f"{value:,}", value)
    return Cell("" if value is None else inert(str(value)).replace("\n", " "))
