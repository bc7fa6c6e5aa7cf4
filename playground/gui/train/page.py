"""The Train page: settings, the world, and the plots of one run beside those before it."""

import math
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from playground.gui.context import AppContext
from playground.gui.export_menu import Shown, export_menu
from playground.gui.train.earlier_runs import EarlierRuns
from playground.gui.train.form import Form
from playground.gui.train.inspector import Inspector
from playground.gui.train.run_control import RunControl
from playground.gui.train.run_plots import RunPlots
from playground.gui.train.tester import Tester
from playground.gui.train.views.edit import EditView
from playground.gui.train.views.update import UpdateView
from playground.gui.train.views.world import WorldView
from playground.gui.widgets import (
    Banner,
    Button,
    checkable,
    column,
    confirm,
    holder,
    row,
    scrolling,
)
from playground.gui.widgets.plot_tools import picture_requests
from playground.gui.widgets.transport import Transport
from playground.live.history import History, Trace
from playground.live.series import Curves, add_events
from playground.live.subject import Subject
from playground.planning.fewest_settings import fewest_settings
from playground.planning.plan import Plan
from playground.runs.differences import run_name
from playground.settings.files import to_command
from playground_envs.board import RULES, Board
from playground_envs.gridworld import named_gridworld

_START_TEXT = {
    "running": "Pause",
    "paused": "Continue",
    "finished": "Run again",
    "failed": "Run again",
    "stored": "Run again",
}


class TrainPage(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        context.turn_to(self)  # it is the first page, and its parts may have something to say
        self.context, self.control = context, RunControl(context)
        self.form, self.inspector = Form(context), Inspector(context)
        self.history = History(Trace(self.form.plan.settings))
        self.plots, self.earlier = RunPlots(self.history), EarlierRuns(self.history)
        self.world_view = self.inspector.find_view(WorldView)
        self.update_view = self.inspector.find_view(UpdateView)
        self.editor = self.inspector.find_view(EditView).editor
        self.hint = Banner(self, "lightbulb-on-outline")
        self.result = Banner(self, "flag-checkered")
        self.transport = Transport(self.toggle, self.step, self.reset)
        self.test = Tester(context, self.inspector.on_screen, self.result)
        about = "Save plots, metrics, an episode, the policy or the settings"
        self.export = Button("Export", "export-variant", about)
        self.export.setMenu(
            menu := export_menu(context, self, self._saved_folder, shown=self._shown)
        )
        slide = menu.addAction("The score alone, for a slide…", self._save_score)
        menu.insertAction(menu.actions()[2], slide)
        self._exports = menu.actions()
        menu.addAction("The view on show, as PNG…", lambda: self.inspector.current.save_picture())
        menu.aboutToShow.connect(lambda: slide.setEnabled(bool(self.plots.plots["score"].lines)))
        menu.addSeparator()
        self.draws_values = checkable(menu, "Draw values on episodes", True, lambda: None)
        menu.addAction("Copy as command", self.copy_command)
        self.toolbar = holder(row(self.transport, self.test, self.export))
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        plots = scrolling(column(self.plots))
        for part in (
            holder(column(self.form), "card"),
            self.inspector,
            holder(column(self.earlier, plots, grow=plots, spacing=0), "card"),
        ):
            self.splitter.addWidget(part)
        for index, stretch in enumerate((0, 1, 1)):
            self.splitter.setStretchFactor(index, stretch)
        self.splitter.setSizes([290, 450, 520])
        self.setLayout(column(self.splitter))

        self.form.planned.connect(self._planned)
        self.form.changed_live.connect(self._change)
        self.control.run_changed.connect(self._show_run)
        self.control.state_changed.connect(self._show_state)
        self.control.state_changed.connect(self._say_how_it_ended)
        self.earlier.changed.connect(self.show_history)
        self.earlier.settings_wanted.connect(lambda trace: self.form.load(trace.to_repeat))
        self.earlier.agent_wanted.connect(lambda trace: self.control.open_stored(trace.path))
        self.test.visiting.connect(self.world_view.show_in)
        self.transport.rate_changed.connect(lambda: self.control.set_rate(self.transport.rate))
        self.editor.edited.connect(self._edit_board)
        self.update_view.more_wanted.connect(self._explain)
        context.tick.connect(self._tick)
        self._ticks, self._hints_seen = 0, set[str]()
        self._planned(self.form.plan)

    def toggle(self) -> None:
        if self.control.is_under_way:
            self.control.set_running(self.control.state == "paused")
        else:
            self._start(math.inf)

    def step(self) -> None:
        self.control.step() if self.control.is_under_way else self._start(hold_at=1)

    def reset(self) -> bool:
        """Also reads the user's files again."""
        self.control.end()
        if not (loaded := self.form.load(self.form.asked)):
            self._show_run(None)
        return loaded

    def show_history(self) -> None:
        self.history.relabel()
        self.earlier.refresh()
        self.plots.redraw()
        self._enable_exports()

    def set_devices(self, ruled_out: dict[str, str], gpu_diagnostic: str) -> None:
        self.form.editors["device"].rule_out(ruled_out)
        self.control.gpu_diagnostic = gpu_diagnostic
        self.context.status.emit(self, self.control.status_line())

    def copy_command(self) -> None:
        run = self.control.run
        changes = {"changes": run.status.settings.changes} if run else {}
        settings = (run.plan if run else self.form.plan).settings.but(**changes)

        def copy(command: str) -> None:
            QApplication.clipboard().setText(command)
            self.context.banner.succeed(f"Copied: {command}")

        self.context.ask(lambda: to_command(fewest_settings(settings)), copy)

    def _saved_folder(self) -> Path:
        """On the worker: bring the run's folder up to date."""
        assert self.control.run
        if (live := self.control.live) and live.session.is_open:
            live.session.save()
        return self.control.run.path

    def _enable_exports(self) -> None:
        """The first three save plots, which earlier runs have too."""
        for index, action in enumerate(self._exports):
            action.setEnabled(bool(self.control.run or (index < 3 and self.history.shown)))

    def _save_score(self) -> None:
        picture_requests().save.emit(self.plots.plots["score"], ".png")

    def _shown(self) -> Shown:
        return Shown(self.inspector.on_screen.subject, self.plots, self.draws_values.isChecked())

    def _start(self, hold_at: float) -> None:
        form = self.form
        if form.commit_entries() and self.reset():
            self.control.start(form.plan, hold_at, run_name(form.plan.settings, form.departures))

    def _planned(self, plan: Plan) -> None:
        self.control.end()
        self._show_run(None)

    def _show_run(self, curves: Curves | None) -> None:
        run, form = self.control.run, self.form
        if run and run.plan.world is not form.plan.world:
            form.adopt(run.plan, self.history.asked_for(run.path, run.plan.settings), run.preset)
        plan = run.plan if run else form.plan
        trace = Trace(plan.settings, form.asked, form.departures)
        if run and curves is not None:
            trace.path, trace.curves, trace.is_finished = run.path, curves, run.was_finished
        if trace.settings.env != self.history.present.settings.env or trace.path:
            self.plots.begin()
        self.history.move_on(trace)
        self.test.stop()
        self._hints_seen.clear()
        self.hint.hide()
        self.result.hide()
        self.inspector.show_subject(Subject(plan, run))
        self.test.on_random.setVisible(plan.world.is_gridworld)
        self.plots.is_exact = plan.world.has_exact_answers
        self._follow_run()
        self.show_history()

    def _show_state(self) -> None:
        control, state = self.control, self.control.state
        can_step = state in ("ready", "running", "paused")
        self.transport.show_state(_START_TEXT.get(state, "Start"), state != "starting", can_step)
        self.form.set_locked(
            control.is_under_way,
            control.run.status.settings if control.run and control.is_under_way else None,
        )
        self.form.setEnabled(state != "starting")
        self.test.setEnabled(bool(control.run))
        self._enable_exports()
        self.update_view.set_can_go_on(control.is_under_way)
        self.context.status.emit(self, control.status_line())

    def _say_how_it_ended(self) -> None:
        if not (live := self.control.live) or self.control.state != "finished":
            return
        progress, self.history.present.is_finished = live.trainer.progress, True
        self._follow_run()
        self.show_history()
        if progress.settling.is_settled:
            self.result.succeed(
                f"The score had settled, so the run ended at step {progress.step:,}."
            )
        elif progress.settling.is_improving:
            go_on = partial(self.control.resume, live.path, {"steps": 2 * progress.step}, True)
            about = f"Continue this run to {2 * progress.step:,} steps"
            self.result.ask("The run ended while it was still improving.", "Go on", about, go_on)

    def _tick(self) -> None:
        self._ticks += 1
        self._follow_run()
        if self.isVisible() and not self.window().isMinimized():
            self.inspector.tick()
            past = self.inspector.on_screen.subject.past
            self.plots.link.rest_at(past[0] if past else None)
            if self._ticks % 4 == 0 or self.control.state != "running" or self.control.rate <= 100:
                self.plots.redraw_next()
            if self._ticks % 8 == 0:
                self.context.status.emit(self, self.control.status_line())

    def _follow_run(self) -> None:
        if not (run := self.control.run):
            return
        trace, status = self.history.present, run.status
        while run.events:
            add_events(trace.curves, run.events.popleft())
        trace.step = status.step
        if status.settings.changes != trace.settings.changes:
            trace.settings = trace.settings.but(changes=status.settings.changes)
            self.show_history()
        for hint in status.hints:
            if hint[:18] not in self._hints_seen:  # each kind once; its numbers keep changing
                self._hints_seen.add(hint[:18])
                self.hint.say(hint)

    def _change(self, values: dict[str, Any]) -> None:
        if live := self.control.live:
            before = self.form.asked

            def refused(error: BaseException) -> None:
                self.form.asked = before
                self.context.banner.say(error)
                self._show_state()

            self.context.ask(lambda: live.change(values), failed=refused)

    def _edit_board(self, board: Board) -> None:
        run, plan = self.control.run, self.form.plan
        args = (run.status.world_args if run else plan.world.args) | {"board": board.text()}
        args = {key: value for key, value in args.items() if key not in RULES}  # the map has them
        is_random = plan.settings.env == "gridworld-random"
        mode = "random" if is_random else "player" if board.player is None else "static"
        asked = {k: v for k, v in self.form.asked.items() if k not in ("solved_at", "changes")}
        own_args = {key: value for key, value in args.items() if key not in ("mode", "size")}
        usual = named_gridworld("gridworld-player" if mode == "player" else "gridworld-static", {})
        if usual and board == usual.design:  # every edit has been undone
            del own_args["board"]
        asked |= {"env": f"gridworld-{mode}", "env_args": own_args}
        if self.control.is_under_way:
            if plan.interface.encoder.space.shape == (4, board.rows, board.columns):
                self.form.set_value("env_args", args | {"mode": mode})
                self.form.asked = asked  # the next run starts on this board
                return
            question = (
                "A board of another size changes the network's input, so it needs a new run. "
                "This one is saved."
            )
            if not confirm(self, question, "Start a new run"):
                self.inspector.show_subject(Subject(plan, run))
                return
        self.form.load(asked)

    def _explain(self) -> None:
        self.control.explain(lambda found: self.update_view.present(*found))
