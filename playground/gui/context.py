"""What the pages share: the worker, the banners, and the timer that brings them results."""

import gc
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QFileDialog,
    QLineEdit,
    QProgressDialog,
    QWidget,
)

from playground.errors import BadInput, NeedsTrust
from playground.gui.widgets import Banner, confirm, label
from playground.live.worker import Worker

if TYPE_CHECKING:
    from playground.comparisons.pool import Spare

Reply = Callable[[Any], Any]
FRAME_MILLISECONDS = 44


class Request:
    """Work that the window awaits. Once another replaces it, its replies are dropped."""

    is_stale = False

    def replaced(self) -> "Request":
        self.is_stale = True
        return Request()

    def guard(self, reply: Reply) -> Reply:
        return lambda result: None if self.is_stale else reply(result)


class AppContext(QObject):
    tick = Signal()
    status = Signal(object, str)  # a page, and its status line
    open_requested = Signal(Path)
    picture_requested = Signal(object, str)  # a view to be saved, and its title
    export_requested = Signal(object, Path, object)  # the arguments of `export`

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.worker = window, Worker()
        self.page = window  # the one on show, or in a reply, the one that asked
        self._shown = window
        self._banners: dict[QWidget, Banner] = {}
        self._waiting: list[tuple[Future[Any], Reply, Reply, QWidget]] = []
        self._ticks, self._saved_in = 0, Path()
        app: Any = QApplication.instance()
        app.focusChanged.connect(self._follow_focus)
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_tick)
        self._timer.start()
        # A collection on the worker could destroy Qt objects there, so this thread does them all.
        gc.disable()
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(0.001)

    @property
    def banner(self) -> Banner:
        return self.banner_of(self.page)

    @cached_property
    def spare(self) -> "Spare":
        """It is used on the worker alone."""
        from playground.comparisons.pool import Spare

        spare = Spare()
        self.tick.connect(lambda: spare.is_stale and self.worker.submit(spare.close))
        return spare

    def banner_of(self, page: QWidget) -> Banner:
        """A message stays on the page that it is about."""
        if page not in self._banners:
            self._banners[page] = Banner(page)
        return self._banners[page]

    def turn_to(self, page: QWidget) -> None:
        self.page = self._shown = page

    def when_done(self, future: Future[Any], then: Reply, failed: Reply | None = None) -> None:
        """Call back on the window's thread. Errors go to `failed`, or else to the banner."""
        self._waiting.append((future, then, failed or self.banner.say, self.page))

    def ask(
        self, work: Callable[[], Any], then: Reply = lambda _: None, failed: Reply | None = None
    ) -> None:
        self.when_done(self.worker.submit(work), then, failed)

    def ask_trusting(
        self,
        work: Callable[[bool], Any],
        then: Reply,
        trust: bool = False,
        failed: Reply | None = None,
    ) -> None:
        """`work` takes whether it may run stored code. If it needs to, the user is asked."""

        def on_error(error: BaseException) -> None:
            if isinstance(error, NeedsTrust):
                question = f"{error.question}\n\nRun it only if you trust whoever wrote it."
                if confirm(self.window, question, "Run the code"):
                    self.ask(partial(work, True), then, failed)
                    return
                error = BadInput(f"{error.question} You did not trust it, so it was not opened.")
            (failed or self.banner.say)(error)

        self.ask(partial(work, trust), then, on_error)

    def wait_for[T](self, work: Callable[[], T], message: str) -> T:
        """Run it on the worker, with the window alive. Giving up raises `CancelledError`."""
        future = self.worker.submit(work)
        if not wait([future], timeout=0.15).done:
            dialog = QProgressDialog("", "Cancel", 0, 0, self.window)
            dialog.setLabel(label(message))
            dialog.setWindowTitle("RL Playground")
            timer = QTimer(dialog, interval=20)
            timer.timeout.connect(lambda: dialog.accept() if future.done() else None)
            timer.start()
            dialog.exec()
            dialog.deleteLater()
            if not future.done():
                raise CancelledError
        return future.result()

    def choose_file(self, title: str, kinds: str, save_as: str = "") -> Path | None:
        """Saving starts in the folder that was last saved in."""
        if not save_as:
            name, _ = QFileDialog.getOpenFileName(self.window, title, "", kinds)
            return Path(name) if name else None
        dialog = QFileDialog(self.window, title, str(self._saved_in / save_as), kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix[1:])
        if not dialog.exec():
            return None
        self._saved_in = (file := Path(dialog.selectedFiles()[0])).parent
        return file

    def close(self) -> None:
        self._timer.stop()
        self.worker.close()
        if "spare" in vars(self):
            self.spare.close()
        sys.setswitchinterval(self._switch_interval)
        gc.unfreeze()
        gc.enable()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On X11 a text field would take Ctrl+E for itself, as the end of the line."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            return QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+E")
        return False

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        if isinstance(now, QLineEdit | QAbstractSpinBox):
            now.installEventFilter(self)

    def _on_tick(self) -> None:
        for entry in [entry for entry in self._waiting if entry[0].done()]:
            if entry in self._waiting:  # a dialog in an earlier callback runs this timer too
                self._waiting.remove(entry)
                future, then, failed, self.page = entry
                try:
                    if not future.cancelled():
                        error = future.exception()
                        failed(error) if error else then(future.result())
                finally:
                    self.page = self._shown
        self.tick.emit()
        self._ticks += 1
        if self._ticks % 25 == 0:
            gc.collect(2 if self._ticks % 250 == 0 else 1)
