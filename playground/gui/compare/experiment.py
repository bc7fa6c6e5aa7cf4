"""Runs a comparison for a page, and keeps a report view up to date with it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from playground.gui.context import AppContext, Request
from playground.live.worker import Activity
from playground.runs.stored import INDEX

if TYPE_CHECKING:
    from playground.comparisons.comparison import Comparison
    from playground.comparisons.report import ComparisonReport


class Experiment(QObject):
    changed = Signal()
    finished = Signal()

    def __init__(self, context: AppContext, view: Any) -> None:
        """The view can `read` a report on the worker, and then `present` what that gave."""
        super().__init__()
        self.context, self.view = context, view
        self.folder: Path | None = None
        self.comparison: Comparison | None = None
        self.is_running = False
        self._activity: Activity | None = None
        self._report: ComparisonReport | None = None
        self._request = Request()
        self._ticks, self._is_reading = 0, False
        context.tick.connect(self._tick)

    def start(self, plan: Callable[[], "Comparison"]) -> None:
        previous = self.folder
        self.clear()
        guard, self.is_running = self._request.guard, True
        self.changed.emit()

        def begin(comparison: "Comparison") -> None:
            self.comparison, self.folder = comparison, comparison.folder
            self.changed.emit()
            work = comparison.run(spare=self.context.spare)
            self._activity = self.context.worker.begin(Activity(work))
            self.context.when_done(self._activity.done, guard(ended), guard(ended))

        def ended(error: BaseException | None) -> None:
            self.stop()
            self.context.banner.say(error) if error else self.finished.emit()

        def refused(error: BaseException) -> None:
            ended(error)
            if previous:
                self.open(previous)

        self.context.ask(plan, guard(begin), guard(refused))

    def open(self, folder: Path) -> None:
        self.clear()
        self.folder = folder
        self.refresh()
        self.changed.emit()

    def stop(self) -> None:
        if self._activity:
            self.context.worker.end(self._activity)
        self._activity, self._request, self.is_running = None, self._request.replaced(), False
        self.refresh()
        self.changed.emit()

    def clear(self) -> None:
        self.folder = self.comparison = self._report = None
        self.stop()

    def status_line(self) -> str:
        if not self.comparison:
            idle = f"Showing {self.folder}" if self.folder else "Ready"
            return "Preparing…" if self.is_running else idle
        reused = f" · {self.comparison.reused} reused" if self.comparison.reused else ""
        return f"{self.comparison.state()[1]}{reused}" + (
            "" if self.is_running else f" · saved in {self.folder}"
        )

    def refresh(self) -> None:
        folder, is_final = self.folder, not self.is_running
        if not folder or not (folder / INDEX).exists():
            return

        def read() -> Any:
            from playground.lessons.report import read_report

            if not (report := self._report) or report.folder != folder:
                self._report = report = read_report(folder)
            return self.view.read(report, is_final)

        def present(result: Any) -> None:
            self._is_reading = False
            if folder == self.folder:
                has_failed = isinstance(result, BaseException)
                (self.context.banner.say if has_failed else self.view.present)(result)
                self.changed.emit()

        self._is_reading = True
        self.context.ask(read, present, present)

    def _tick(self) -> None:
        self._ticks += 1
        if (
            self.is_running
            and self._ticks % 15 == 0
            and not self._is_reading
            and self.view.isVisible()
        ):
            self.refresh()
