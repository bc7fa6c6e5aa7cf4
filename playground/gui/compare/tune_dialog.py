"""Tunes the Train page's settings within a budget. It goes on while the dialog is closed."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QSpinBox

from playground.comparisons.labels import described as in_words
from playground.comparisons.labels import listed, title, uncapitalised, value_label
from playground.errors import explain
from playground.gui.compare.trials_chart import TrialsChart, points_of
from playground.gui.context import AppContext, Request
from playground.gui.train.form import Form
from playground.gui.widgets import Button, Table, column, described, holder, label, row
from playground.live.worker import Activity
from playground.planning.fewest_settings import fewest_settings
from playground.settings.checking import is_complete
from playground.worlds.shipped_boards import world_name

if TYPE_CHECKING:
    from playground.tuning.tuning import Tuning

USUAL_BUDGET = 90
_SUBJECT = "env", "env_args", "agent", "preset", "tasks"


class TuneDialog(QDialog):
    open_requested = Signal(Path)
    status = Signal(str)  # a few words while it runs, and none otherwise

    def __init__(self, context: AppContext, form: Form) -> None:
        super().__init__(context.window)
        self.setWindowTitle("Tune")
        self.context, self.form, self.is_running = context, form, False
        self.tuning: Tuning | None = None
        self._activity: Activity | None = None
        self._request = Request()
        self.subject, self.scope = label(role="lead", wrap=True), label(role="muted", wrap=True)
        self.budget = QSpinBox(minimum=5, maximum=86_400, value=USUAL_BUDGET, suffix=" s")
        about = "How long to take, with the confirmation on fresh seeds. Allow for 50 runs or more."
        described(self.budget, "Budget", about, singleStep=30)
        about = "Start or stop. The trials are kept, and the same settings go on from them"
        self.start = Button("Start", "play", about, self.toggle, "Ctrl+Return", role="primary")
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setMaximumHeight(8)
        self.chart, self.changes, self.message = TrialsChart(), Table(), label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        about = "Put the settings that were found on the Train page"
        self.use = Button("Send to Train", "import", about, lambda: self._open("file"))
        about = "Open the runs on fresh seeds, as a comparison"
        self.see = Button("See the confirmation", "eye-outline", about, self._see)
        close = Button("Close", "", "A search that is under way goes on", self.hide)
        middle = holder(row(self.chart, self.changes, grow=self.chart, margin=10), "card")
        self.setLayout(
            column(
                self.subject, self.scope,
                row(label("Budget"), self.budget, self.start, self.progress, grow=self.progress),
                middle, self.message, row(self.use, self.see, None, close),
                grow=middle, margin=16, spacing=10,
            )
        )  # fmt: skip
        self.resize(880, 540)
        context.tick.connect(self._show_progress)
        form.planned.connect(lambda: self._prepare() if self.isVisible() else None)

    def setVisible(self, is_visible: bool) -> None:
        if is_visible and not self.isVisible():
            self._prepare()
        super().setVisible(is_visible)

    def toggle(self) -> None:
        if self.is_running:
            return self._ended("Stopped. Continue goes on from these trials.")
        self.is_running = True
        self._ask(self._begin)
        self.message.setText("Starting…")
        return self._show_state()

    def _prepare(self) -> None:
        """Describe the search that Start would make."""

        def adopt(tuning: "Tuning") -> None:
            if not self.tuning or tuning.folder != self.tuning.folder:
                self._adopt(tuning)

        if not self.is_running:
            self._ask(adopt)
            self._show_state()

    def _ask(self, then: Any) -> None:
        asked, settings, budget = self.form.asked, self.form.plan.settings, self.budget.value()

        def plan() -> "Tuning":
            from playground.tuning.tuning import Tuning

            given = fewest_settings(settings) if is_complete(asked) else asked
            return Tuning([{"env": settings.env} | given], budget, None)

        self._request = request = self._request.replaced()
        self.context.ask(plan, request.guard(then), request.guard(self._refused))

    def _adopt(self, tuning: "Tuning") -> None:
        self.tuning, s = tuning, tuning.start.settings
        subject = f"{value_label('agent', s.agent)} on {world_name(s)}"
        self.subject.setText(f"{subject}, {s.steps:,} steps")
        own = {name: value for name, value in tuning.given.items() if name not in _SUBJECT}
        searched = listed([uncapitalised(title(name)) for name in tuning.space])
        fixed = f" What you set on the Train page stays fixed: {in_words(own)}." * bool(own)
        self.scope.setText(f"It searches over {searched}.{fixed}")
        earlier = tuning.record.trials
        self.message.setText(
            f"Trials so far: {earlier}. Continue goes on from them." * bool(earlier)
        )
        self.chart.present(points_of(tuning.record))
        self.progress.reset()
        self._show_state()

    def _begin(self, tuning: "Tuning") -> None:
        self._adopt(tuning)
        self._activity = self.context.worker.begin(Activity(tuning.run()))
        guard = self._request.guard
        self.context.when_done(self._activity.done, guard(self._concluded), guard(self._failed))

    def _concluded(self, _: None) -> None:
        assert self.tuning and self.tuning.outcome
        outcome = self.tuning.outcome
        rows = [
            [title(name), *(value_label(name, value) for value in values)]
            for name, values in outcome.changes.items()
        ]
        self.changes.fill(["Setting", "Was", "Tuned"], rows)
        self._ended(f"{outcome.conclusion}\nSaved {outcome.file}")
        self.changes.resizeColumnsToContents()
        self.changes.setFixedWidth(sum(map(self.changes.sizeHintForColumn, range(3))) + 60)
        self.progress.setValue(self.progress.maximum())

    def _refused(self, error: BaseException) -> None:
        self.tuning = None
        for text in (self.subject, self.scope):
            text.clear()
        self.chart.present(())
        self._failed(error)

    def _failed(self, error: BaseException) -> None:
        self._ended(explain(error))

    def _ended(self, message: str) -> None:
        self._show_progress()
        if self._activity:
            self.context.worker.end(self._activity)
        self._activity, self.is_running, self._request = None, False, self._request.replaced()
        self.message.setText(message)
        self.status.emit("")
        self._show_state()

    def _show_progress(self) -> None:
        if self._activity and self.tuning:
            share, text = self.tuning.state()
            if int(share * 1000) != self.progress.value() or self._activity.done.done():
                self.progress.setValue(int(share * 1000))
                self.message.setText(f"{text[0].upper()}{text[1:]}.")
                self.chart.present(points_of(self.tuning.record))
                self.status.emit(f"Tuning, {share:.0%}")

    def _show_state(self) -> None:
        outcome = self.tuning.outcome if self.tuning and not self.is_running else None
        verb = "Continue" if self.tuning and self.tuning.record.trials else "Start"
        self.start.relabel(*(("Stop", "stop") if self.is_running else (verb, "play")))
        self.budget.setEnabled(not self.is_running)
        for widget in (self.use, self.changes):
            widget.setVisible(bool(outcome and outcome.changes))
        self.see.setVisible(bool(outcome))

    def _see(self) -> None:
        self._open("confirmation")

    def _open(self, part: str) -> None:
        assert self.tuning
        self.hide()
        self.open_requested.emit(getattr(self.tuning.outcome, part))
