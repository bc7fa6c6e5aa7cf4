"""The one training loop, behind the window, the command line and Python alike."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count, zip_longest
from time import perf_counter
from typing import Any

import numpy as np

from playground.engine import build_acting
from playground.engine.agent_building import build_agent, copy_weights
from playground.engine.devices import DeviceChoice, choose_precision, get_requested_device
from playground.engine.randomness import ACTING, SCORING, seeded
from playground.errors import BadInput
from playground.evaluation.policy import Policy
from playground.evaluation.scoring import Scores, mean_scores, score_tasks
from playground.planning.plan import Plan
from playground.planning.sizing import burst_length, thread_count
from playground.runs.metrics import Event
from playground.runs.snapshots import Snapshots
from playground.settings.checking import checked
from playground.settings.schema import LiveSettings, Settings, task_name
from playground.training.collector import Collector
from playground.training.learner import Learner
from playground.training.replay_sampling import RolloutSampler, Sampler, build_replay
from playground.training.settling import Settling
from playground_agents.exploration import schedule

LOG_EVERY = 128  # steps between rows of loss, value and exploration


@dataclass
class Progress:
    """Where a run stands. With the agent, the buffer and the generators, this is all its state."""

    step: int = 0
    episodes: int = 0
    updates: int = 0
    owed_steps: int = 0  # steps taken since the last burst that still await their updates
    changes_applied: int = 0
    task_starts: list[int] = field(default_factory=lambda: [0])  # as numbers of transitions
    unlogged: list[float] = field(default_factory=lambda: [0])  # as `Learner.learn` gives it
    scored_step: int = 0
    scores: Scores = field(default_factory=dict)
    best_score: float | None = None
    train_seconds: float = 0.0
    scoring_seconds: float = 0.0
    settling: Settling = field(default_factory=Settling)


class Trainer:
    """Touches no file. Its metrics pile up in `events` for whoever drives it."""

    def __init__(
        self, plan: Plan, progress: Progress | None = None, choice: DeviceChoice | None = None
    ) -> None:
        """`choice` is the result of `select_device`. Without one, `auto` means the CPU."""
        started, settings = perf_counter(), plan.settings
        self.device, self.device_reason = choice or get_requested_device(
            "cpu" if settings.device == "auto" else settings.device
        )
        settings = settings.but(
            burst=burst_length(settings, plan.interface),
            threads=thread_count(settings, plan.interface),
            precision=choose_precision(settings, self.device, plan.interface),
        )
        self.plan, self.progress = replace(plan, settings=settings), progress or Progress()
        self.changes = list(settings.changes)
        so_far = settings.stages()[self.progress.changes_applied]
        self.settings = live = LiveSettings.model_construct(**dict(so_far))
        self._fields = live.for_each_step()
        self.events: list[Event] = []
        self.generators = acting, sampling = np.random.default_rng(settings.seed).spawn(2)
        self.replay = build_replay(self.plan)
        self.agent = agent = build_agent(plan.agent.kind, live, plan.interface, self.device)
        self.policy = Policy(agent, plan.interface, live)
        self.collector = Collector(self.plan, live, agent, self.replay, acting)
        sampler = RolloutSampler if plan.agent.entry.on_rollouts else Sampler
        self.learner = Learner(agent, sampler(agent, self.replay, live, sampling), live)
        self.propose, self._acting_note = build_acting(
            agent, agent.proposal, self.collector.inputs, settings.eager
        )
        is_unchecked = settings.eager or (not agent.is_built_in and self.device.type == "mps")
        self._acts_at_random = is_unchecked or bool(self._acting_note)  # for all that is known
        self._burst_steps = self.learner.sampler.burst_steps
        self.best_weights = copy_weights(self.agent)
        self.snapshots = Snapshots()
        if progress is None:
            self.collector.enter(self.world_args)
            self.snapshots.add(0, self.best_weights)
        self.progress.train_seconds += perf_counter() - started

    @property
    def notes(self) -> list[str]:
        """What the user should know of the agent, such as why it runs slowly."""
        notes = self.learner.mask_note, self.learner.engine.note, self._acting_note
        return [note for note in notes if note]

    @property
    def device_description(self) -> str:
        """The reason for the device, preceded by any fallback from its fast engine."""
        is_fallback = bool(self.learner.engine.note or self._acting_note)
        return "fell back to eager mode; " * is_fallback + self.device_reason

    @property
    def task(self) -> int:
        return len(self.progress.task_starts) - 1

    @property
    def world_args(self) -> dict[str, Any]:
        return self.settings.task_args(self.task)

    @property
    def exploration(self) -> float:
        s = self._fields
        if s.exploration != "schedule":
            return s.exploration
        progress = (self.progress.step - s.warmup_steps) / s.exploration_steps
        return schedule(s.exploration_start, s.exploration_end, progress, s.exploration_decay)

    @property
    def share_done(self) -> float:
        """How near the run is to the first of its limits."""
        s, p = self.settings, self.progress
        used = (
            (p.step, s.steps),
            (p.episodes, s.episodes),
            (p.train_seconds + p.scoring_seconds, s.max_seconds),
        )
        return min(max(amount / limit for amount, limit in used if limit), 1.0)

    @property
    def requested_settings(self) -> Settings:
        """A copy, with the changes that await the next step too."""
        later = self.changes[self.progress.changes_applied :]
        due = (change for change in later if change["step"] <= self.progress.step)
        return reduce(Settings.after, due, self.settings.but(changes=self.changes))

    def request_change(self, values: dict[str, Any]) -> None:
        """Change live settings before the next step, and keep the change with that step."""
        (change,) = checked({"changes": [{"step": self.progress.step, **values}]})["changes"]
        if "env_args" in change:
            changed = self.requested_settings.after(change)
            self.plan.check_world(changed.task_args(self.task), "The changed world")
        for name in set(change) & set(self.plan.agent.entry.unused):
            raise BadInput(f"{self.plan.agent.entry.title} has no use for {name}.")
        if change.get("replay") and self.settings.batch_size > self.settings.replay_size:
            raise BadInput(
                "Replay needs a buffer at least as large as batch_size. Start a new run."
            )
        self.changes = sorted([*self.changes, change], key=lambda c: c["step"])

    def train(self) -> Generator[None, None, None]:
        """Yields after each environment step, and throughout scoring, until a limit is reached."""
        progress, every = self.progress, self.settings.eval_every
        while True:
            if self._limit_reached():  # the last step's score is `wrap_up`'s to take
                return
            is_due = every and (progress.step % every == 0 or self._task_has_ended())
            if is_due and progress.scored_step != progress.step:
                yield from self._score()
                yield
                continue
            started = perf_counter()
            self._step()
            progress.train_seconds += perf_counter() - started
            yield

    def wrap_up(self) -> Generator[None, None, None]:
        """Run the last, short burst and take the final score. A longer run does neither here."""
        progress, started = self.progress, perf_counter()
        is_scored = bool(progress.scores) and progress.scored_step == progress.step
        if not is_scored:  # otherwise keep the very weights that earned the score
            self._learn(is_last=True)
        self._log()
        progress.train_seconds += perf_counter() - started
        if not is_scored:
            yield from self._score()

    def _limit_reached(self) -> bool:
        s, progress = self._fields, self.progress
        return (
            progress.step >= s.steps
            or 0 < s.episodes <= progress.episodes
            or 0 < s.max_seconds <= progress.train_seconds + progress.scoring_seconds
            or (s.stop_at is not None and self.good_enough())
            or (progress.settling.is_settled and self.requested_settings.stop_when_settled)
        )

    def good_enough(self) -> bool:
        target = self.settings.stop_at
        return target is not None and self.progress.scores.get("score", -np.inf) >= target

    def _task_has_ended(self) -> bool:
        s, done = self._fields, len(self.progress.task_starts)
        return done < len(s.tasks) and self.progress.step >= done * s.steps_per_task

    def _step(self) -> None:
        progress = self.progress
        while (
            progress.changes_applied < len(self.changes)
            and self.changes[progress.changes_applied]["step"] <= progress.step
        ):
            self._apply(self.changes[progress.changes_applied])
        s = self._fields
        if s.tasks and self._task_has_ended():
            self._next_task()

        warming_up = progress.step < s.warmup_steps
        progress.step += 1
        propose = self._seeded_proposal if self._acts_at_random else self.propose
        if ended := self.collector.step(propose, self.exploration, warming_up):
            progress.episodes += 1
            progress.settling.note_return(ended[0])
            self.events += (progress.step, "return", ended[0]), (progress.step, "length", ended[1])
        if not (warming_up and s.replay):
            progress.owed_steps += 1
            if progress.owed_steps >= self._burst_steps:
                self._learn()
        if progress.step % LOG_EVERY == 0:
            self._log()

    def _seeded_proposal(self) -> np.ndarray:
        with seeded(self.settings.seed, ACTING, self.progress.step):
            return self.propose()

    def _learn(self, is_last: bool = False) -> None:
        s, progress = self.settings, self.progress
        faded = (progress.step - s.warmup_steps) / s.learning_rate_steps
        cooled = progress.settling.cooled(progress.step)
        rate_share = schedule(1.0, s.learning_rate_decay, max(faded, cooled))
        earned, progress.owed_steps = progress.owed_steps // s.steps_per_update, 0
        # The agent's own metrics are measured once for each log, on the burst just before it.
        measure = is_last or -progress.step % LOG_EVERY < self._burst_steps
        if found := self.learner.learn(progress.updates, earned, rate_share, measure):
            progress.updates += int(found[0])
            sums = zip_longest(progress.unlogged[:3], found[:3], fillvalue=0)
            progress.unlogged = [a + b for a, b in sums] + (found[3:] or progress.unlogged[3:])

    def _log(self) -> None:
        s, progress = self.settings, self.progress
        (updates, *sums), progress.unlogged = progress.unlogged, [0]
        found = dict(zip(["loss", "value", *self.learner.own_metrics], sums, strict=False))
        if updates:
            found["loss"] /= updates
            found["value"] = found["value"] / updates / s.reward_scale
        level = self.collector.explorer.warm_up_level if progress.step <= s.warmup_steps else None
        if updates or level or "exploration" not in self.learner.own_metrics:
            found["exploration"] = level or max(self.exploration, found.get("exploration", 0))
        self.events += [(progress.step, name, x) for name, x in found.items() if math.isfinite(x)]

    def _apply(self, values: dict[str, Any]) -> None:
        if "replay" in values:
            self._learn()  # what is owed was earned under the old setting
        old = self.settings.but()
        self.settings.apply(values)
        self.learner.adapt(old)
        self.progress.settling.restart()  # what was level may now move again
        if "env_args" in values:
            self.collector.enter(self.world_args)
            if not (self.settings.keep_buffer or self.settings.tasks):
                self.learner.sampler.clear()
            self.progress.best_score = None  # scores in the old world are no measure of the new
        self.progress.changes_applied += 1

    def _next_task(self) -> None:
        self._learn()
        self.collector.enter(self.settings.task_args(self.task + 1))
        self.progress.task_starts.append(self.replay.added)
        self.learner.end_task()

    def _score(self) -> Generator[None, None, None]:
        s, progress = self.settings, self.progress
        started = perf_counter()
        playing = score_tasks(self.policy, self.plan.world, s, s.eval_episodes, s.eval_seed)
        try:
            for turn in count():
                if self._acts_at_random:
                    with seeded(s.seed, SCORING, progress.step, turn):
                        next(playing)
                else:
                    next(playing)
                progress.scoring_seconds += perf_counter() - started
                yield
                started = perf_counter()
        except StopIteration as end:
            by_task = end.value
        scores = mean_scores(by_task, s)
        for task, results in enumerate(by_task if s.tasks else []):
            scores |= {
                f"{name}/{task_name(task)}": results[name]
                for name in ("score", "won")
                if name in results
            }
            scores[f"buffer/{task_name(task)}"] = self._buffer_share(task)
        if s.tasks:
            scores["memory"] = self.learner.memory / 1000
        self.events += [(progress.step, name, value) for name, value in scores.items()]
        self.events.append((progress.step, "seconds", progress.train_seconds))
        progress.scores, progress.scored_step = scores, progress.step
        progress.settling.note_scores(progress.step, scores, s)
        weights = copy_weights(self.agent)
        self.snapshots.add(progress.step, weights)
        if progress.best_score is None or scores["score"] >= progress.best_score:
            progress.best_score, self.best_weights = scores["score"], weights
        progress.scoring_seconds += perf_counter() - started

    def _buffer_share(self, task: int) -> float:
        origins = self.learner.sampler.buffer().origins()
        if not self.settings.replay or task > self.task or not len(origins):
            return 0.0
        start, stop = [*self.progress.task_starts, self.replay.added][task : task + 2]
        return float(np.mean((start <= origins) & (origins < stop)))
