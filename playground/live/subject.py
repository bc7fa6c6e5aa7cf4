"""The agent and the world on screen. The picture, its caption, Test and Export all go by this."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from playground.planning.plan import Plan
from playground.settings.schema import Settings
from playground.worlds.shipped_boards import world_name
from playground.worlds.world import World

if TYPE_CHECKING:
    from playground.evaluation.policy import Policy
    from playground.live.run import ShownRun, Weights


@dataclass(frozen=True)
class Visit:
    """Another world, which the agent is shown in until it trains again."""

    asked: tuple[str, Any]  # its name and arguments, as the user gave them
    world: World
    settings: Settings
    step: int


@dataclass(frozen=True)
class Subject:
    plan: Plan
    run: "ShownRun | None" = None
    past: "tuple[int, Weights] | None" = None  # a step from the timeline, and its weights
    visit: Visit | None = None

    @property
    def is_live(self) -> bool:
        """Whether the run was trained here, and not read from its folder."""
        return hasattr(self.run, "trainer")

    @property
    def world(self) -> World:
        return self.visit.world if self.visit else self.plan.world

    @property
    def settings(self) -> Settings:
        if self.visit:
            return self.visit.settings
        return self.run.status.settings if self.run else self.plan.settings

    @property
    def world_args(self) -> dict[str, Any]:
        return self.run.status.world_args if self.run and not self.visit else self.world.args

    @property
    def weights(self) -> "Weights":
        assert self.run
        return self.past[1] if self.past else self.run.status.weights

    @property
    def snapshots(self) -> "dict[int, Weights]":
        return self.run.status.snapshots if self.run else {}

    @property
    def step(self) -> int:
        return self.past[0] if self.past else self.run.status.step if self.run else 0

    @property
    def when(self) -> str:
        return f" at step {self.past[0]:,}" if self.past else ""

    @property
    def where(self) -> str:
        return f" in {world_name(self.settings)}" if self.visit else ""

    def policy(self) -> "Policy":
        """On the worker: a copy of the agent, which training will not change."""
        assert self.run
        return self.run.policy_with(self.past[1] if self.past else None)
