"""A run as the window sees it. The worker writes these fields, and the window only reads them."""

import math
from collections import deque
from collections.abc import Generator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter
from typing import Any, Self

from playground.engine.agent_building import build_agent, copy_weights, set_tensors
from playground.evaluation.loading import load_policy
from playground.evaluation.policy import Policy
from playground.live.buffer_contents import BufferContents, buffer_contents
from playground.live.departures import preset_settings
from playground.live.explanation import Explainer, Explanation
from playground.live.worker import Activity
from playground.planning.plan import Plan
from playground.runs.metrics import Event
from playground.runs.snapshots import best_step
from playground.runs.stored import StoredRun
from playground.runs.weights import read_tensors
from playground.settings.schema import Settings
from playground.training.hints import hints
from playground.training.session import Session
from playground_agents.agent import Agent

WEIGHTS_SECONDS, HINT_SECONDS, FOLLOWABLE_RATE = 0.5, 1.0, 120
Weights = Mapping[str, Any]


@dataclass(frozen=True)
class Status:
    settings: Settings  # with the changes so far
    world_args: dict[str, Any]
    step: int
    scores: dict[str, float]
    weights: Weights
    snapshots: dict[int, Weights]
    device: str = ""  # for the status line
    scores_by_step: dict[int, float] = field(default_factory=dict)
    best_step: int | None = None
    share_done: float = 1.0
    buffer_fill: float = 0.0
    episode: tuple[int, list[Any]] | None = None  # seed and actions, when slow enough to follow
    hints: list[str] = field(default_factory=list)


class ShownRun:
    """What the views need, whether the run is live or stored. `policy` is the window's own copy."""

    def __init__(self, run: StoredRun, plan: Plan, policy: Policy, status: Status) -> None:
        self.path, self.name, self.plan, self.policy = run.path, run.title, plan, policy
        self.status = status
        self.preset, self.was_finished = plan.settings, run.record.status == "finished"
        self.events: deque[list[Event]] = deque()
        self._shown_weights: Weights | None = None

    def with_preset(self) -> Self:
        """On the worker: for a run that the form did not plan, work out the preset's values."""
        self.preset = preset_settings(self.plan, dict(self.plan.settings))
        return self

    def show_weights(self, weights: Weights) -> None:
        if weights is not self._shown_weights:
            self._shown_weights = weights
            set_tensors(self.policy.agent.weights(), weights)

    def policy_with(self, weights: Weights | None) -> Policy:
        """On the worker: a copy that training will not change, by default of the agent now."""
        policy = _untrained(type(self.policy.agent), self.plan)
        set_tensors(policy.agent.weights(), weights or self._newest_weights())
        return policy

    def _newest_weights(self) -> Weights:
        return self.status.weights


def _untrained(kind: type[Agent], plan: Plan) -> Policy:
    agent = build_agent(kind, plan.settings.but(precision="float32"), plan.interface)
    return Policy(agent, plan.interface, plan.settings)


def open_stored(path: Path, trust: bool) -> ShownRun:
    run = StoredRun(path)
    plan, policy = run.plan(trust), load_policy(run, trust=trust)
    settings = plan.settings.stages(run.record.steps)[-1]
    snapshots: dict[int, Weights] = {
        step: read_tensors(run.path / file) for step, file in run.snapshot_files().items()
    }
    status = Status(
        settings,
        settings.task_args(settings.task_at(run.record.steps)),
        run.record.steps,
        run.record.scores,
        copy_weights(policy.agent),
        snapshots,
        run.record.device.upper(),
        run.scores,
        run.best_step,
        hints=[run.record.error] * bool(run.record.error),
    )
    return ShownRun(run, plan, policy, status)


class LiveRun(ShownRun):
    def __init__(self, session: Session) -> None:
        self.session, self.trainer = session, session.trainer
        trainer, plan = self.trainer, self.trainer.plan
        status = Status(trainer.requested_settings, trainer.world_args, 0, {}, {}, {})
        stored = StoredRun(session.path)
        super().__init__(stored, plan, _untrained(plan.agent.kind, plan), status)
        self.activity = Activity(self._steps(), lambda: trainer.progress.step)
        self.activity.after_slice, self.activity.on_end = self.publish, session.stop
        self._explaining: tuple[Explainer, Future[Any]] | None = None
        session.listeners += self.events.append, self._note_scores
        self._scores, self._scores_shown = dict(stored.scores), -1
        self._weights_due = self._hints_due = 0.0
        self._updates_shown, self._step_shown = -1, -1
        self._episode = (0, list[Any]())
        self.publish()

    def publish(self) -> None:
        trainer, activity, status, now = self.trainer, self.activity, self.status, perf_counter()
        progress, changed = trainer.progress, dict[str, Any]()
        is_slow = activity.rate <= FOLLOWABLE_RATE or activity.is_held
        is_final = not self.session.is_open or progress.step >= trainer.settings.steps
        if progress.updates != self._updates_shown and (
            is_slow or is_final or now >= self._weights_due
        ):
            changed["weights"] = copy_weights(trainer.agent)
            self._updates_shown, self._weights_due = progress.updates, now + WEIGHTS_SECONDS
        if now >= self._hints_due or is_final:
            changed["hints"] = self.session.notes + hints(trainer, self.session.symptoms)
            self._hints_due = now + HINT_SECONDS
        is_scored = progress.scored_step != self._scores_shown
        if (is_slow or is_scored) and trainer.events and self.session.is_open:
            self.session.flush()
        if is_scored or is_final:
            changed |= self._timeline()
            self._scores_shown = progress.scored_step
        if progress.step != self._step_shown:
            # An episode that has just ended is shown once more, so that its last move is seen.
            runner = trainer.collector.runners[0]
            just_ended = not runner.actions and progress.step == self._step_shown + 1
            current = runner.seed, runner.actions
            self._shown = self._episode if just_ended and self._episode[1] else current
            self._episode, self._step_shown = current, progress.step
        settings, (seed, actions) = trainer.requested_settings, self._shown
        can_follow = is_slow and settings.env_args == trainer.settings.env_args
        self.status = replace(
            status,
            settings=settings,
            world_args=settings.task_args(trainer.task),
            step=progress.step,
            scores=progress.scores,
            device=f"{trainer.device.type.upper()} ({trainer.device_description})",
            share_done=trainer.share_done,
            buffer_fill=len(trainer.replay) / trainer.settings.replay_size,
            episode=(seed, list(actions)) if can_follow else None,
            **changed,
        )

    def _note_scores(self, events: list[Event]) -> None:
        self._scores |= {step: value for step, metric, value in events if metric == "score"}

    def _timeline(self) -> dict[str, Any]:
        """The best weights are on it, even if their snapshot has made room."""
        trainer, scores = self.trainer, self._scores
        best = best_step(scores, trainer.progress.best_score)
        kept = ({} if best is None else {best: trainer.best_weights}) | trainer.snapshots.weights
        return {"snapshots": kept, "scores_by_step": dict(scores), "best_step": best}

    def change(self, values: dict[str, Any]) -> None:
        """The form gives all the world's arguments, so those that it leaves out are dropped."""
        present = self.trainer.requested_settings.env_args
        dropped = [key for key in present if key not in values.get("env_args", present)]
        self.trainer.request_change(values | {"without": dropped})
        self.session.writer.save_settings()
        self.publish()

    def _newest_weights(self) -> Weights:
        self.status = replace(self.status, weights=copy_weights(self.trainer.agent))
        return self.status.weights

    def buffer_contents(self) -> BufferContents:
        return buffer_contents(self.trainer)

    def explain_next_burst(self) -> "Future[tuple[list[Explanation], int]]":
        """Lets the run go on to its next burst. Gives what its updates did, and at which step."""
        if not self._explaining:
            self._explaining = Explainer(self.trainer), Future()
            self.trainer.learner.watcher = self._explaining[0]
        self.activity.hurries, self.activity.hold_at = True, math.inf
        return self._explaining[1]

    def stop_explaining(self, hold_at: float) -> None:
        if self._explaining:
            self._explaining[1].cancel()  # unless it has its result
        self.trainer.learner.watcher = self._explaining = None
        self.activity.hurries, self.activity.hold_at = False, hold_at

    def _steps(self) -> Generator[None, None, None]:
        try:
            for _ in self.session.steps():
                if self._explaining and self._explaining[0].explanations:
                    self._explaining[1].set_result(
                        (self._explaining[0].explanations, self.trainer.progress.step)
                    )
                    self.stop_explaining(hold_at=0)
                yield
        except SystemExit:  # from the user's environment
            self.session.abandon()
            raise
