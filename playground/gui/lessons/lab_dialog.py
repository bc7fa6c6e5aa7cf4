"""Sets up the lab: its world, tasks, learners, steps and seed."""

from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QStackedWidget

from playground.errors import BadInput
from playground.gui.context import AppContext
from playground.gui.lessons.lab_learners import LearnerEditor
from playground.gui.train.fields import TextField
from playground.gui.train.task_editor import TaskEditor
from playground.gui.train.world_picker import WorldPicker
from playground.gui.widgets import Button, column, described, label, row, tabs
from playground.lessons.lab_history import LabHistory
from playground.lessons.lab_rules import FEWEST_TASKS, MOST_TASKS
from playground.lessons.lab_setup import in_world, set_up
from playground.lessons.lesson import Lesson
from playground.paths import short_name
from playground.planning.plan import Plan
from playground.worlds.shipped_boards import world_name

SCORES_A_TURN = 20


class LabDialog(QDialog):
    """Once it is accepted, `lesson` is the new one."""

    def __init__(self, context: AppContext, lesson: Lesson, history: LabHistory) -> None:
        super().__init__(context.window)
        self.setWindowTitle("Set up the lab")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.context, self.lesson, self.shared = context, lesson, lesson.settings
        plans = {name: learner.plan for name, learner in history.learners.items()}
        self.plan, self.problem = next(iter(plans.values())), label(wrap=True)
        self.tasks = TaskEditor(context, self.plan, FEWEST_TASKS, MOST_TASKS)
        self.learners = LearnerEditor(context, lambda: self.shared, self._refuse)
        self.tabs = tabs(
            {"Tasks": "What they learn, and in which order.", "Learners": "Who learns it, and how."}
        )
        pages = QStackedWidget()
        for page in (self.tasks, self.learners):
            pages.addWidget(page)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        about = "Choose another world. It brings its preset, and tasks that start from it"
        self.world = Button("", "magnify", about, self._pick_world)
        about = "The same seed gives the same numbers. Try several before you trust a result."
        self.seed = described(TextField(lambda _: True), "Seed", about, maximumWidth=110)
        self.seed.show_value(self.plan.settings.seed)
        self._show(lesson.arms, plans)
        self.use = Button("Use these", "", "Set the lab up like this", self.accept, role="primary")
        numbers = label("Steps on each task"), self.tasks.steps, label("Seed"), self.seed
        foot = row(*numbers, None, Button("Cancel", "", "Change nothing", self.reject), self.use)
        top = row(self.tabs, None, label("World"), self.world)
        self.setLayout(column(top, pages, self.problem, foot, grow=pages, margin=14))
        self.problem.hide()
        self.resize(900, 620)

    def accept(self) -> None:
        if not self.tasks.commit():
            return self.tabs.setCurrentIndex(0)
        try:
            arms = self.learners.arms()
        except BadInput as error:
            self.tabs.setCurrentIndex(1)
            return self._refuse(str(error))
        renamed = dict(zip((row.first_name for row in self.learners.rows), arms, strict=True))
        if lesson := self.learners.attempt(
            partial(set_up, self.lesson, self._settings(), arms, renamed)
        ):
            self.lesson = lesson
            super().accept()
        return None

    def _settings(self) -> dict[str, Any]:
        """Only what was changed is written anew."""
        before, values = self.plan.settings, self.tasks.applied_to(self.shared)
        if (each := self.tasks.steps.value()) != before.steps_per_task:
            values["eval_every"] = max(each // SCORES_A_TURN, 1)
        seed = self.seed.text().strip()
        return values if seed in ("", str(before.seed)) else values | {"seed": seed}

    def _show(self, arms: dict[str, Any], plans: dict[str, Plan]) -> None:
        self.world.relabel(world_name(self.plan.settings), "magnify")
        self.learners.load(arms, plans)

    def _refuse(self, why: str) -> None:
        self.problem.setText(f"⚠ {why}")
        self.problem.setVisible(bool(why))

    def _pick_world(self) -> None:
        self.picker = WorldPicker(self.context, self.plan.settings.env, self._choose_world)
        self.picker.setParent(self, self.picker.windowFlags())
        self.picker.open()

    def _choose_world(self, env: str, env_args: str) -> bool:
        try:
            move = partial(in_world, env, env_args, self.learners.arms())
            self.shared, arms, plans = self.context.wait_for(move, f"Loading {short_name(env)}…")
        except BadInput as error:
            self.context.banner.say(error)  # which the picker repeats
            return False
        except CancelledError:
            return False
        self.plan = next(iter(plans.values()))
        self.tasks.load(self.plan)
        self._show(arms, plans)
        return True
