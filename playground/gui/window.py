"""The one window: its pages and its menu."""

import gc
import importlib
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent, QIcon, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu, QStackedWidget, QWidget

from playground.errors import reading
from playground.gui.board.drawing import tile_image
from playground.gui.context import AppContext
from playground.gui.export.one_plot import PlotPictures
from playground.gui.export.one_view import save_view
from playground.gui.export.saving import export
from playground.gui.help import show_about, show_help
from playground.gui.memory import Memory
from playground.gui.train.page import TrainPage
from playground.gui.widgets import Button, column, row, tabs, tip
from playground.gui.widgets.cover import PAGE
from playground.gui.widgets.readout import Readout
from playground.gui.widgets.theme import icon, theme
from playground.paths import ASSETS, home
from playground.runs.stored import INDEX, RECORD, SETTINGS, StoredRun
from playground.settings.files import read_settings, read_toml
from playground.settings.trust import ask_for_trust
from playground_envs.board import PLAYER, is_board_file

if TYPE_CHECKING:
    from playground.gui.compare.page import ComparePage
    from playground.gui.lessons.page import LessonsPage
    from playground.gui.runs.page import RunsPage

PAGES = {
    "Train": "Train one agent and look inside it (Ctrl+1)",
    "Compare": "Compare settings over several seeds (Ctrl+2)",
    "Lessons": "Experiments for a class (Ctrl+3)",
    "Runs": "Stored runs and trained examples (Ctrl+4)",
}


class Window(QWidget):
    def __init__(self) -> None:
        (memory := Memory()).restore_looks()  # first, since a window takes the font that it finds
        super().__init__()
        self.memory = memory
        self.setWindowTitle("RL Playground")
        self.setWindowIcon(QIcon(QPixmap(tile_image(PLAYER, 128))))
        self.context, self.tabs = AppContext(self), tabs(PAGES)
        self.stack, self._toolbars = QStackedWidget(), row()
        self.status, self._statuses = Readout(muted=True), dict[QWidget, str]()
        self.context.status.connect(self._show_status)
        self.context.export_requested.connect(partial(export, self.context))
        self.context.picture_requested.connect(partial(save_view, self.context))
        self.context.open_requested.connect(self.open_path)
        self.menu = Button(
            "",
            "menu",
            "Open a file, watch a trained agent, change the look, or get help",
            role="flat",
        )
        self.menu.setMenu(self._build_menu())
        top = row(self.tabs, None, self._toolbars, self.menu)
        self.setLayout(column(top, self.stack, self.status, grow=self.stack, margin=8))
        self.pictures = PlotPictures(self.context)
        self.train: TrainPage = self._add(TrainPage(self.context), "Train")
        self.train.earlier.luck_wanted.connect(
            lambda shared, arms: self.go_to("Compare").compare_arms(shared, arms)
        )
        self.tabs.currentChanged.connect(self._turn_to)
        for index in range(len(PAGES)):
            QShortcut(
                QKeySequence(f"Ctrl+{index + 1}"), self, partial(self.tabs.setCurrentIndex, index)
            )
        self._turn_to(0)
        room = self.screen().availableSize() - QSize(8, 40)  # for the frame and the title bar
        self.resize(room.boundedTo(QSize(1360, 800)))
        self.train.transport.start.setFocus()
        self.memory.restore(self, self.tabs, self.train)
        # At each run too, so that one cut short by a crash can be offered again.
        self.train.control.run_changed.connect(self._remember)
        QTimer.singleShot(150, self, self._warm_up)

    # The other pages are built when first needed, so that the window opens sooner.

    @cached_property
    def compare(self) -> "ComparePage":
        from playground.gui.compare.page import ComparePage

        page = ComparePage(self.context, self.train.form)
        page.open_requested.connect(self.open_path)
        return self._add(page, "Compare")

    @cached_property
    def lessons(self) -> "LessonsPage":
        from playground.gui.lessons.page import LessonsPage

        page = LessonsPage(self.context)
        page.arm_wanted.connect(
            lambda asked, name: self.go_to("Train").form.load(asked) and self.go_to(name)
        )
        return self._add(page, "Lessons")

    @cached_property
    def runs(self) -> "RunsPage":
        from playground.gui.runs.page import RunsPage

        page = RunsPage(self.context)
        page.resume_requested.connect(
            lambda path, overrides: self.go_to("Train").control.resume(path, overrides)
        )
        page.duplicate_requested.connect(lambda path: self.open_path(path / SETTINGS))
        return self._add(page, "Runs")

    def go_to(self, name: str) -> Any:
        self.tabs.setCurrentIndex(list(PAGES).index(name))
        self.context.turn_to(page := getattr(self, name.lower()))
        return page

    def open_path(self, path: Path, trust: bool = False) -> None:
        """A run, a comparison, a lesson, a settings file or a board."""
        path = path.parent if path.name in (RECORD, INDEX) else path
        self.context.banner.hide()
        if path.is_dir() and not (path / INDEX).exists():
            self.go_to("Train").control.open_stored(path, trust)
        elif is_board_file(path.name):
            self.go_to("Train").form.choose_world(str(path))
        else:
            self.context.ask_trusting(partial(self._read, path), lambda show: show(), trust)

    def close_soon(self) -> None:
        """Safe to call from a signal handler."""
        QTimer.singleShot(0, self, self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        for widget in QApplication.topLevelWidgets():
            if isinstance(widget, QDialog):
                widget.reject()
        self._remember()
        self.context.close()
        self.train.inspector.close_worlds()

    def _remember(self) -> None:
        self.memory.save(self, self.tabs, self.train)

    def _read(self, path: Path, trust: bool) -> Callable[[], Any]:
        """On the worker. Gives what the window should then do."""
        from playground.lessons.reading import read_lesson
        from playground.lessons.report import LessonReport, read_report

        if path.is_dir():
            if isinstance(report := read_report(path), LessonReport):
                stored = report.lesson.trusted(path / INDEX, trust)
                return lambda: self.go_to("Lessons").open(path, stored)
            return lambda: self.go_to("Compare").open(path)
        with reading(path):
            is_lesson = "arms" in map(str.lower, read_toml(path))
        if is_lesson:
            lesson = read_lesson(path, trust)
            return lambda: self.go_to("Lessons").choose(lesson)
        ask_for_trust(asked := read_settings(path, trust))
        return lambda: self.go_to("Train").form.load(asked)

    def _add(self, page: Any, name: str) -> Any:
        page.setObjectName(PAGE)
        self.context.banner_of(page).changed.connect(partial(self._mark_tab, page, name))
        self.stack.addWidget(page)
        self._toolbars.addWidget(page.toolbar)
        page.toolbar.hide()
        return page

    def _turn_to(self, index: int) -> None:
        page = getattr(self, list(PAGES)[index].lower())
        previous: Any = self.stack.currentWidget()
        previous.toolbar.hide()
        page.toolbar.show()
        self.stack.setCurrentWidget(page)
        self.context.turn_to(page)
        self.tabs.setTabIcon(index, QIcon())
        self.status.setText(self._statuses.get(page, ""))

    def _mark_tab(self, page: QWidget, name: str) -> None:
        """An error on a page that is not on show waits there, and its tab says so."""
        banner = self.context.banner_of(page)
        if page is not self.stack.currentWidget():
            is_waiting = not banner.isHidden() and banner.kind == "error"
            mark = icon("alert-circle-outline") if is_waiting else QIcon()
            self.tabs.setTabIcon(list(PAGES).index(name), mark)

    def _show_status(self, page: QWidget, text: str) -> None:
        self._statuses[page] = text
        if page is self.stack.currentWidget():
            self.status.setText(text)
            self.status.setToolTip(tip(text))  # a long line is cut short

    def _warm_up(self) -> None:
        """Load torch while the user looks around."""

        def load() -> tuple[dict[str, str], str]:
            importlib.import_module("playground.live.run")
            gc.freeze()  # the libraries' objects are here to stay, and would slow every collection
            from playground.engine.devices import diagnose_gpu, get_unavailable_reason

            return {name: get_unavailable_reason(name) for name in ("cuda", "mps")}, diagnose_gpu()

        self.context.ask(load, lambda found: self.train.set_devices(*found))

    def _build_menu(self) -> QMenu:
        menu = QMenu(self)
        self.addAction(
            menu.addAction("Open a file…", QKeySequence.StandardKey.Open, self._browse_file)
        )
        menu.addAction("Open a run's folder…", self._browse_folder)
        menu.addAction("Tune the settings…", lambda: self.compare.open_tuner())
        examples = menu.addMenu("Watch a trained agent")
        for record in sorted((ASSETS / "agents").glob(f"*/{RECORD}")):
            examples.addAction(
                StoredRun(record.parent).record.name, partial(self.open_path, record.parent)
            )
        menu.addSeparator()
        modes = QActionGroup(menu)
        for mode, text in (("system", "Follow the system"), ("light", "Light"), ("dark", "Dark")):
            action = modes.addAction(menu.addAction(text, partial(self._set_mode, mode)))
            action.setCheckable(True)
            action.setChecked(theme().mode == mode)
        self.large_text = menu.addAction(
            "Larger text",
            QKeySequence("Ctrl+L"),
            lambda: theme().apply(large_text=not theme().large_text),
        )
        self.large_text.setCheckable(True)
        self.large_text.setChecked(theme().large_text)
        self.addAction(self.large_text)
        menu.addSeparator()
        self.addAction(menu.addAction("Help: a tour", QKeySequence("F1"), partial(show_help, self)))
        menu.addAction("Help: the keys", partial(show_help, self, "Keys"))
        menu.addAction("About", partial(show_about, self))
        menu.addSeparator()
        self.addAction(menu.addAction("Quit", QKeySequence("Ctrl+Q"), self.close))
        return menu

    def _set_mode(self, mode: str) -> None:
        theme().apply(mode)

    def _browse_file(self) -> None:
        if path := self.context.choose_file(
            "Open settings, a lesson or a board",
            "Playground files (*.toml *.txt *.map *.board *.json)",
        ):
            self.open_path(path)

    def _browse_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Open a run, comparison or lesson", str(home())
        ):
            self.open_path(Path(folder))
