"""The Train page's run: starting, pausing and ending it. It draws nothing."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from playground.evaluation.wording import share
from playground.gui.context import AppContext, Request
from playground.live.series import Curves, stored_curves
from playground.live.worker import Activity
from playground.planning.plan import Plan

if TYPE_CHECKING:
    from playground.live.run import LiveRun, ShownRun


class RunControl(QObject):
    """`state` is ready, starting, running, paused, finished, failed or stored."""

    run_changed = Signal(object)  # with the curves that the run already has
    state_changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context, self.state, self.rate = context, "ready", math.inf
        self._is_explaining = False
        self.gpu_diagnostic = ""  # names a GPU that torch cannot use
        self.run: ShownRun | None = None
        self.live: LiveRun | None = None
        self._request = Request()
        self._recent: deque[tuple[float, int, float]] = deque(maxlen=50)

    @property
    def is_under_way(self) -> bool:
        return self.state in ("running", "paused")

    def start(self, plan: Plan, hold_at: float = math.inf, name: str = "") -> None:
        def begin(_: bool) -> "LiveRun":
            from playground.live.run import LiveRun
            from playground.training.session import Session

            return LiveRun(Session.start(plan, name=name))

        self._load(begin, hold_at)

    def resume(self, path: Path, overrides: dict[str, Any], trust: bool = False) -> None:
        def begin(trust: bool) -> "LiveRun":
            from playground.live.run import LiveRun
            from playground.training.session import Session

            return LiveRun(Session.resume(path, trust, overrides)).with_preset()

        self._load(begin, math.inf, trust)

    def open_stored(self, path: Path, trust: bool = False) -> None:
        def load(trust: bool) -> "ShownRun":
            from playground.live.run import open_stored

            return open_stored(path, trust).with_preset()

        self._load(load, 0, trust)

    def end(self) -> None:
        """Save the run, if one is under way, and let go of it."""
        if self.live:
            self.context.worker.end(self.live.activity)
        self.run, self.live, self._request = None, None, self._request.replaced()
        self._set_state("ready")

    def set_running(self, is_running: bool) -> None:
        if self.live and self.is_under_way:
            self.live.activity.hold_at = hold_at = math.inf if is_running else 0
            if self._is_explaining:  # or it would go on to its update, and hold there
                self.context.worker.submit(self.live.stop_explaining, hold_at)
            self._is_explaining = False
            self._set_state("running" if is_running else "paused")

    def step(self) -> None:
        if self.live and self.is_under_way:
            activity = self.live.activity
            if self.state == "running":
                self.set_running(False)
            self.context.worker.submit(activity.allow_one_step)

    def set_rate(self, rate: float) -> None:
        self.rate = rate
        if self.live:
            self.live.activity.rate = rate

    def explain(self, then: Callable[[Any], Any]) -> None:
        """Run on to the next burst of updates, pause there, and report what they did."""
        if (live := self.live) and self.is_under_way:
            self.set_running(False)
            self._is_explaining = True
            show = self._request.guard(then)
            self.context.ask(live.explain_next_burst, lambda due: self.context.when_done(due, show))

    def status_line(self) -> str:
        run, live = self.run, self.live
        if not run:
            state = "Preparing the learner…" if self.state == "starting" else "Ready"
            return f"{state} · {self.gpu_diagnostic}".removesuffix(" · ")
        status = run.status
        parts = [f"step {status.step:,}"]
        if self.state == "running":
            self._recent.append((perf_counter(), status.step, status.share_done))
            seconds, steps, done = (
                now - then for now, then in zip(self._recent[-1], self._recent[0], strict=True)
            )
            if steps:
                parts.append(f"{steps / seconds:,.0f} steps/s")
            # The warm-up makes no updates, so its pace says nothing of the rest.
            if done and status.step - steps >= status.settings.warmup_steps:
                left = _duration((1 - status.share_done) * seconds / done)
                parts.append(f"{left} left" + " at most" * status.settings.stop_when_settled)
        else:
            parts.append(self.state)
        if live:
            parts.append(
                f"replay {status.buffer_fill:.0%} full" if status.settings.replay else "replay off"
            )
        if "won" in status.scores:
            parts.append(f"wins {share(status.scores['won'])} of games")
        parts.append(status.device)  # after the numbers, since a GPU diagnostic can be long
        return " · ".join(parts if self.is_under_way else [*parts, f"saved as “{run.name}”"])

    def _load(
        self, make: Callable[[bool], "ShownRun"], hold_at: float, trust: bool = False
    ) -> None:
        self.end()
        request = self._request
        self._set_state("starting")

        def work(trust: bool) -> "tuple[ShownRun, Curves] | None":
            if request.is_stale:
                return None
            run = make(trust)
            if activity := getattr(run, "activity", None):
                activity.hold_at = 0
                self.context.worker.begin(activity)
            return run, stored_curves(run.path)

        def failed(error: BaseException) -> None:
            self.end()
            self.run_changed.emit(None)
            self.context.banner.say(error)

        adopt = partial(self._adopt, request, hold_at)
        self.context.ask_trusting(work, adopt, trust, request.guard(failed))

    def _adopt(self, request: Request, hold_at: float, loaded: Any) -> None:
        run, curves = loaded or (None, None)
        activity: Activity | None = getattr(run, "activity", None)
        if request.is_stale:
            if activity:
                self.context.worker.end(activity)
            return
        self.run, self.live = run, run if activity else None
        if activity:
            activity.rate, activity.hold_at = self.rate, hold_at
            ended = partial(self._ended, run)
            self.context.when_done(activity.done, ended, ended)
        self.state = "stored" if not activity else "running" if hold_at == math.inf else "paused"
        self.run_changed.emit(curves)
        self._set_state(self.state)

    def _ended(self, run: object, error: BaseException | None) -> None:
        if error:
            self.context.banner.say(error)
        if run is self.live:
            self._set_state("failed" if error else "finished")

    def _set_state(self, state: str) -> None:
        self.state = state
        self._recent.clear()
        self.state_changed.emit()


def _duration(seconds: float) -> str:
    if seconds > 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
