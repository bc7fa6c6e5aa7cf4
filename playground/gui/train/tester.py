"""The Test button: it scores the agent on screen, on its own world or on another."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from playground.evaluation.wording import in_words
from playground.gui.context import AppContext, Request
from playground.gui.train.views.view import OnScreen
from playground.gui.train.world_picker import WorldPicker
from playground.gui.widgets import Banner, Button
from playground.live.subject import Subject, Visit
from playground.live.worker import Activity
from playground.worlds.shipped_boards import world_name

TEST_EPISODES, TEST_SEED = 30, 100_000


class Tester(Button):
    visiting = Signal(object)  # the world that the test is in, or None for the agent's own

    def __init__(self, context: AppContext, on_screen: OnScreen, result: Banner) -> None:
        super().__init__(
            "Test", "flag-checkered", "Score the agent on screen, with exploration off"
        )
        self.context, self.on_screen, self.result = context, on_screen, result
        self._activity: Activity | None = None
        self._request = Request()
        self.setMenu(menu := QMenu(self))
        menu.addAction("On its own world", self.run)
        self.on_random = menu.addAction(
            "On all random boards", lambda: self.run("gridworld-random")
        )
        menu.addAction("On another world…", lambda: WorldPicker(context, "", self.run).open())

    def run(self, env: str | None = None, env_args: str = "") -> bool:
        subject = replace(self.on_screen.subject, visit=None)
        if not (run := subject.run):
            return False
        self.stop()
        self.result.say("Testing…")
        guard = self._request.guard

        def prepare() -> tuple[Subject, Activity]:
            from playground.evaluation.evaluate import evaluate, other_world

            policy, tested = subject.policy(), subject
            if env:
                found = other_world(policy, env, env_args)
                tested = replace(subject, visit=Visit((env, env_args), *found, run.status.step))
            return tested, Activity(
                evaluate(policy, tested.world, tested.settings, TEST_EPISODES, TEST_SEED)
            )

        def begin(prepared: tuple[Subject, Activity]) -> None:
            tested, activity = prepared
            what = f"Test{tested.when} on {world_name(tested.settings)}."
            self._activity = self.context.worker.begin(activity)
            say = guard(lambda found: self.result.say(f"{what} {in_words(found)}"))
            self.context.when_done(activity.done, say, failed)
            self.visiting.emit(tested.visit)

        def failed(error: BaseException) -> None:
            self.result.hide()
            self.context.banner.say(error)

        self.context.ask(prepare, guard(begin), failed)
        return True

    def stop(self) -> None:
        if self._activity:
            self.context.worker.end(self._activity)
        self._activity, self._request = None, self._request.replaced()
