"""Acts in the training environments and hands what happens to the replay buffer."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from playground.planning.plan import Plan
from playground.settings.schema import Settings
from playground.worlds.episodes import EpisodeRunner
from playground_agents.agent import Agent
from playground_agents.replay import Replay


class Collector:
    """Several environments take turns. Their actions come from one forward pass."""

    def __init__(
        self,
        plan: Plan,
        settings: Settings,
        agent: Agent,
        replay: Replay,
        generator: np.random.Generator,
    ) -> None:
        self.plan, self.settings, self.replay, self.generator = plan, settings, replay, generator
        self._reward_scale = settings.reward_scale
        num_envs, interface = settings.num_envs, plan.interface
        self.inputs = interface.blank_inputs(num_envs)
        self._masks = self.inputs[1] if interface.masked else None
        self.explorer = agent.explorer(num_envs, generator)
        self._drops_idle_holds = interface.decoder.discrete and settings.hold_lengths != "even"
        self._cuts_sums = settings.n_step > 1 and settings.n_step_returns == "cut"
        self.windows = [agent.returns(replay) for _ in range(num_envs)]
        self.reward_ranges = [[math.inf, -math.inf] for _ in ("on the way", "at endings")]
        self.runners: list[EpisodeRunner] = []
        self.frames: list[list[int]] = [[]] * num_envs  # the buffer's numbers for each one's stack
        self.chosen: list[Any] = []  # actions for those that have yet to move, the last one first

    def enter(self, args: dict[str, Any]) -> None:
        """Start afresh in the world with these arguments. Episodes under way are cut short."""
        self._open(args)
        self._restart(list(range(len(self.runners))))
        self.chosen = []

    def step(
        self, propose: Callable[[], np.ndarray], exploration: float, warming_up: bool
    ) -> tuple[float, int] | None:
        """One step of one environment. Gives the episode's return and length if that ended it."""
        if not self.chosen:
            self.chosen = self.explorer.choose(propose, exploration, warming_up, self._masks)[::-1]
            if self._cuts_sums:
                self._cut_sums()
        env_index, action = len(self.runners) - len(self.chosen), self.chosen.pop()
        runner, before = self.runners[env_index], self.frames[env_index]
        previous = self._drops_idle_holds and runner.frame.tobytes()
        reward, is_ending = runner.step(action)
        if previous and previous == runner.frame.tobytes():
            self.explorer.reset(env_index)  # an action that changed nothing is not worth holding
        after = self.frames[env_index] = before[1:]
        after.append(self.replay.add_frame(runner.frame, runner.mask))
        seen = self.reward_ranges[1 if is_ending else 0]
        if not seen[0] <= reward <= seen[1]:
            seen[:] = min(seen[0], reward), max(seen[1], reward)
        self.windows[env_index].add(before, action, reward * self._reward_scale, after, is_ending)
        if not runner.is_over:
            return None
        ended = runner.total, len(runner.actions)
        self._restart([env_index])
        return ended

    def close(self) -> None:
        for runner in self.runners:
            runner.env.close()

    def state(self) -> dict[str, Any]:
        return {
            "episodes": [
                {"seed": r.seed, "actions": r.actions, "frames": frames, "total": r.total}
                for r, frames in zip(self.runners, self.frames, strict=True)
            ],
            "waiting": [list(window.waiting) for window in self.windows],
            "explorer": np.asarray(self.explorer.memory).tolist(),
            "chosen": self.chosen,
            "reward_ranges": self.reward_ranges,
        }

    def restore(self, state: dict[str, Any], args: dict[str, Any]) -> bool:
        """Replay each episode under way. Returns False if any had to start anew instead."""
        self._open(args)
        self.explorer.memory[:], self.chosen = state["explorer"], state["chosen"]
        self.reward_ranges, episodes = state["reward_ranges"], state["episodes"]
        self.frames = [episode["frames"] for episode in episodes]
        for window, waiting in zip(self.windows, state["waiting"], strict=True):
            window.waiting = deque(waiting)
        strayed = [
            i for i, runner in enumerate(self.runners) if not self._redo(runner, episodes[i])
        ]
        self._restart(strayed)
        return not strayed

    def _cut_sums(self) -> None:
        """What follows an exploring action says nothing of the greedy policy. Watkins 1989."""
        for env_index, strayed in enumerate(self.explorer.strayed):
            if strayed:
                self.windows[env_index].flush(self.frames[env_index])

    def _redo(self, runner: EpisodeRunner, episode: dict[str, Any]) -> bool:
        """Whether the stored actions lead to the stored state."""
        runner.begin(episode["seed"])
        for action in episode["actions"]:
            runner.step(action)
            if runner.is_over:
                return False
        reached, stack = runner.frame.copy(), runner.stack.frames
        stack[:] = self.replay.frames[np.array(episode["frames"]) % len(self.replay.frames)]
        return runner.total == episode["total"] and np.array_equal(reached, stack[-1])

    def _open(self, args: dict[str, Any]) -> None:
        self.close()
        self.runners = [
            EpisodeRunner(self.plan.world.make(args), self.plan.interface, self.settings, inputs)
            for inputs in zip(*self.inputs, strict=True)
        ]

    def _restart(self, env_indices: list[int]) -> None:
        for env_index in env_indices:
            self.windows[env_index].flush(self.frames[env_index])
            runner = self.runners[env_index]
            runner.begin(int((1 + self.generator.random()) * 2**30))  # far above scoring's seeds
            self.explorer.reset(env_index)
            self.frames[env_index] = [self.replay.add_frame(runner.frame, runner.mask)] * len(
                runner.stack.frames
            )
