"""The settings that the form always shows."""

from typing import Annotated, Literal

from pydantic import Field

from playground.settings.field_types import Group, Number, Real, Switch, Whole, Word, setting
from playground_agents.catalogue import AGENTS


class Main(Group):
    env: str = setting("gridworld-random", "World")
    """A Gymnasium id, module:Id, file.py:Class, or a board's text map."""
    agent: str = setting(
        "dqn",
        "Agent",
        description=f"One of {', '.join(AGENTS)}, or file.py:Class; left out, the preset's choice.",
    )
    preset: str = setting("", "Preset")
    """Starting values for the other settings; left out, those tuned for the world."""
    replay: Switch = setting(True, "Experience replay", live=True)
    """Learn from random batches of remembered steps; off, each step is learned from once and
    dropped."""
    target_network: Switch = setting(True, "Target network", live=True)
    """Take targets from a slowly changing copy of the network; off, the network chases its own
    output."""
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], Word] = setting("auto", "Device")
    """Where the learner runs; auto times the CPU and any GPU, and takes the faster."""


class Key(Group):
    learning_rate: Real = setting(1e-3, "Learning rate", live=True, ge=0, le=1)
    """How far each update moves the Q-values: higher is quicker and less steady."""
    exploration: Annotated[
        Literal["schedule"] | Annotated[float, Field(ge=0, le=1)], Word, Number
    ] = setting("schedule", "Exploration", live=True)
    """A number from 0 to 1 fixes the share of random actions (or the noise's sigma) in place of the
    schedule."""
    gamma: Real = setting(0.99, "Discount", ge=0, le=1)
    """What a reward one step later is worth now: near 1, the agent looks far ahead."""
    steps: Whole = setting(50_000, "Steps", ge=1, le=10**12)
    """End the run after this many environment steps."""
    seed: Whole = setting(0, "Seed", ge=0, lt=2**63)
    """Fixes all chance: the same settings and seed repeat a run exactly on the CPU."""
