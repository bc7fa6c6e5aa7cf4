"""A tabular agent's table, with the cells that have just changed."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QHeaderView, QTableView

from playground.gui.context import AppContext, Request
from playground.gui.train.views.view import OnScreen, View
from playground.gui.widgets import CENTRE, column, described, number
from playground.gui.widgets.readout import Readout
from playground.gui.widgets.theme import mix, theme
from playground.live.table_rows import Rows, table_rows

Role = Qt.ItemDataRole


class Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.fill([], [])

    def fill(self, states: list[str], actions: list[str]) -> None:
        self.beginResetModel()
        self.states, self.actions = states, actions
        self.values = np.zeros((len(states), len(actions)), np.float32)
        self.changed = np.zeros(self.values.shape, bool)
        self.endResetModel()

    def show_values(self, values: np.ndarray, changed: np.ndarray) -> None:
        self.values, self.changed = values, changed
        last = self.index(len(self.states) - 1, len(self.actions) - 1)
        self.dataChanged.emit(self.index(0, 0), last)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.states)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.actions)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        names = self.actions if orientation == Qt.Orientation.Horizontal else self.states
        return names[section][:40] if role == Role.DisplayRole else None

    def data(self, index: Any, role: int = 0) -> Any:
        place, c = (index.row(), index.column()), theme().colours
        value, is_changed = float(self.values[place]), self.changed[place]
        if role == Role.DisplayRole:
            return "▸ " * bool(is_changed) + (number(value) if value else "0")
        if role == Role.BackgroundRole and is_changed:
            return mix(c.accent, c.card, 0.72)
        if role == Role.ForegroundRole:
            return QColor(c.text if value else c.muted)
        if role == Role.FontRole:
            row, font = self.values[index.row()], QFont()
            font.setBold(bool(value == row.max() > row.min()))
            return font
        return CENTRE if role == Role.TextAlignmentRole else None


class TableView(View):
    title, about = "Table", "The table itself: a value for each state and action."
    follows_timeline = True

    def __init__(self, context: AppContext, on_screen: OnScreen) -> None:
        super().__init__(context, on_screen)
        self.cells, self.rows = Cells(), Rows("", [], np.zeros(0))
        self.heading, self.news = Readout(wrap=True, muted=True), Readout(wrap=True)
        about = "A row's best value is bold. Slow the run, or press Step, to see each change."
        self.table = described(QTableView(), "Table", about, showGrid=False)
        self.table.setModel(self.cells)
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setMinimumSectionSize(64)
        self.setLayout(column(self.heading, self.table, self.news, grow=self.table))
        self._request = Request()

    def applies(self) -> bool:
        return self.subject.plan.agent.entry.is_table

    def reset(self) -> None:
        self._listed: Any = None
        self._weights: Any = None
        self._before: Any = None
        self._request = self._request.replaced()
        self.cells.fill([], [])
        self.news.setText("Every value starts at 0. Press Start or Step.")

    def opened(self) -> None:
        self._weights = self._before = None  # what changed while it was hidden is no news

    def tick(self) -> None:
        subject, run = self.subject, self.subject.run
        is_dealt = subject.world_args.get("mode", subject.settings.env).endswith("random")
        seed = run.status.episode[0] if run and run.status.episode and is_dealt else None
        listed = subject.world, subject.world_args, seed
        if not self._listed or (listed != self._listed and not (is_dealt and seed is None)):
            self._listed, self._request = listed, self._request.replaced()
            self.context.ask(
                lambda: table_rows(subject, seed or 0), self._request.guard(self._list)
            )
        elif run and self.cells.states and subject.weights is not self._weights:
            start = run.status.snapshots.get(0) if run.status.step == 1 else None  # Step began it
            self._before, self._weights = self._weights or start, subject.weights
            self._compare()

    def _list(self, rows: Rows) -> None:
        self.rows = rows
        self.heading.setText(f"Q(s, a), with a row for {rows.about}.")
        self.cells.fill(rows.names, self.subject.plan.action_names)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        if self._weights:
            self._compare()

    def _compare(self) -> None:
        before, now = self._values(self._before or self._weights), self._values(self._weights)
        changed = before != now
        self.cells.show_values(now, changed)
        if changed.sum() != 1:
            many = f"{changed.sum():,} cells have just changed." if changed.any() else ""
            return self.news.setText(many or "No cell here has just changed.")
        row, action = map(int, np.argwhere(changed)[0])
        self.table.scrollTo(self.cells.index(row, action))
        return self.news.setText(
            f"Q({self.cells.states[row][:40]}; {self.cells.actions[action]}) went from "
            f"{number(before[row, action])} to {number(now[row, action])}."
        )

    def _values(self, weights: Any) -> np.ndarray:
        run: Any = self.subject.run
        run.show_weights(weights)
        return run.policy.all_values(self.rows.inputs)
