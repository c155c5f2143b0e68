"""What a chart is drawn on: a wide sheet for its PNG file, or a narrow one for the page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from egglob_reports import chart_style as style
from egglob_reports.view import View


@dataclass(frozen=True, slots=True)
class Sheet:
    figure: Figure
    axes: Axes
    narrow: bool

    @classmethod
    def new(cls, narrow: bool) -> "Sheet":
        figure = Figure((style.PAGE_WIDTH_IN, 3.2) if narrow else (style.WIDTH_IN, 4.8))
        return cls(figure, figure.subplots(), narrow)

    def labels(self, table: pd.DataFrame) -> list[str]:
        fitted = style.narrowed if self.narrow else style.drawable
        return [f"{r}. {fitted(n)}" for r, n in zip(table["rank"], table["entry"], strict=True)]

    def one_row_each(self, table: pd.DataFrame) -> np.ndarray:
        self.figure.set_figheight(1.4 + len(table) * (0.34 if len(table) <= 12 else 0.22))
        rows = np.arange(len(table))
        self.axes.set_yticks(rows, self.labels(table))
        self.axes.set_ylim(len(table) - 0.5, -0.5)
        self.axes.tick_params(axis="y", length=0)
        return rows

    def lines(self, view: View, values: pd.DataFrame) -> None:
        every = max(1, values.shape[1] // 12)
        handles = []
        for position, row in enumerate(values.to_numpy()):
            look = style.line_style(position)
            handles += self.axes.plot(
                values.columns, row, markevery=(position % every, every), **look
            )
        self.axes.grid(axis="y")
        self.legend(view.ranked, handles)

    def legend(self, table: pd.DataFrame, handles: list[Line2D]) -> None:
        leaders = len(style.COLOURS)
        labels = self.labels(table.head(leaders + 1))
        if len(table) > leaders + 1:
            labels[-1] = f"the other {len(table) - leaders}"
        if self.narrow:
            self.figure.set_figheight(self.figure.get_figheight() + 0.12 * len(labels))
            self.figure.legend(handles[: len(labels)], labels, loc="outside lower left", ncols=2)
        else:
            self.figure.legend(handles[: len(labels)], labels, loc="outside right center")
