"""Labels, buttons, tabs and tables. Text from users is always shown as plain text."""

import html
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QHeaderView,
    QLabel,
    QMenu,
    QPushButton,
    QTabBar,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from playground.gui.widgets.layout import LEFT
from playground.gui.widgets.theme import icon, theme


def tip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>"


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


class LinkedNote(QLabel):
    """Muted HTML with links. Its text must be escaped."""

    def __init__(self, follow: Callable[[str], Any]) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.setProperty("role", "muted")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.linkActivated.connect(follow)
        theme().changed.connect(self._recolour)

    def _recolour(self) -> None:
        """Links take their colour when the text is read."""
        text = self.text()
        self.clear()
        self.setText(text)


def described[W: QWidget](widget: W, name: str, tooltip: str, **properties: Any) -> W:
    """Gives a control its name for screen readers, its tooltip, and any other Qt properties."""
    for key, value in {"accessibleName": name, "toolTip": tip(tooltip), **properties}.items():
        widget.setProperty(key, value)
    return widget


class Button(QPushButton):
    def __init__(
        self,
        text: str,
        symbol: str,
        tooltip: str,
        action: Callable[[], Any] | None = None,
        keys: str = "",
        role: str = "",
    ) -> None:
        super().__init__(text)
        self.symbol = symbol
        self.setProperty("role", role)
        self.setFlat(role in ("flat", "tool"))
        self.setAutoDefault(False)
        self.setAccessibleName(text or tooltip)
        shortcut = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(tip(f"{tooltip} ({shortcut})" if keys else tooltip))
        if keys:
            QShortcut(QKeySequence(keys), self, self.click)
        if action:
            self.clicked.connect(lambda: action())
        self.relabel(text, symbol)
        theme().changed.connect(self._recolour)

    def relabel(self, text: str, symbol: str) -> None:
        self.symbol = symbol
        self.setText(text.replace("&", "&&"))
        self._recolour()

    def _recolour(self) -> None:
        if self.symbol:
            is_primary = self.property("role") == "primary"
            self.setIcon(icon(self.symbol, theme().colours.on_accent if is_primary else None))


def checkable(menu: QMenu, text: str, is_checked: bool, action: Callable[[], Any]) -> QAction:
    item = menu.addAction(text.replace("&", "&&"), lambda: action())
    item.setCheckable(True)
    item.setChecked(is_checked)
    return item


def tabs(names: dict[str, str]) -> QTabBar:
    """`names` maps each tab's text to its tooltip."""
    bar = QTabBar()
    bar.setDrawBase(False)
    bar.setExpanding(False)
    bar.setUsesScrollButtons(False)
    for name, tooltip in names.items():
        bar.setTabToolTip(bar.addTab(name), tip(tooltip))
    return bar


def show_tab(bar: QTabBar, index: int, is_shown: bool) -> None:
    """Qt forgets to lay the tabs out again if its last such call changed nothing."""
    if bar.isTabVisible(index) != is_shown:
        bar.setTabVisible(index, is_shown)


class Table(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verticalHeader().hide()
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(0)
        self.setColumnCount(len(header))
        self.setHorizontalHeaderLabels(header)
        self.setRowCount(len(rows))
        for index, cells in enumerate(rows):
            for place, text in enumerate(cells):
                self.setItem(index, place, QTableWidgetItem(text))

    def fit_height(self, most_rows: int = 6) -> None:
        rows = min(self.rowCount(), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 4)
