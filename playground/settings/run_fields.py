"""The settings of where a run learns, for how long, and on what."""

from typing import Annotated, Any, Literal

from pydantic import Field

from playground.settings.field_types import Group, Items, Real, Switch, Whole, Word, setting


class World(Group):
    env_args: dict[str, Any] = setting({}, "World arguments", live=True)
    """Arguments for the environment's constructor, as key=value."""
    episode_limit: Whole = setting(0, "Episode limit", ge=0, le=10**7)
    """Cut episodes off after this many steps, in place of the world's own limit; 0 takes that, or
    10,000 (Atari 27,000, or less under auto)."""
    frame_stack: Whole = setting(1, "Stacked frames", ge=1, le=32)
    """How many recent observations the agent sees at once, so that it can tell motion."""
    scale_observations: Switch = setting(False, "Scale inputs", "numbers")
    """Bring each input near -1 to 1."""
    scale_by: Annotated[Literal["bounds", "play"], Word] = setting("bounds", "Scale by", "scaling")
    """Whether scaling trusts the declared bounds, or goes by what random play shows."""
    observation_gain: Annotated[list[Real], Items] = setting([], "Input gain", "numbers")
    """A further multiplier for all inputs, or one for each, or one for each plane or row."""
    centre_on_player: Switch = setting(False, "Centre on player", "gridworld")
    """Show a gridworld as seen from the player, so that what one cell teaches holds on all."""
    action_masks: Switch = setting(True, "Action masks", "masks")
    """Take and value only the actions that the world marks as legal."""
    pictures: Annotated[Literal["anywhere", "alone", "never"], Word] = setting(
        "anywhere", "Read pictures", "pictures"
    )
    """Which pictures go through convolutions: all, only one that is the whole observation, or none.
    The others are read as numbers."""
    image_size: Whole = setting(0, "Image size", "images", ge=0, le=1024)
    """Shrink images to this many pixels a side; 0 keeps their size."""
    grey: Switch = setting(False, "Grey", "images")
    """Drop the colour from images."""
    crop: Annotated[list[Annotated[Whole, Field(ge=0)]], Items] = setting([], "Crop rows", "images")
    """The first row of the image to keep, and the row to stop before."""
    clip_rewards: Switch = setting(False, "Clip rewards")
    """Learn from rewards cut to -1 to 1; scores stay the world's own."""
    frame_skip: Whole = setting(4, "Frame skip", "atari", ge=1, le=60)
    """Game frames for which each action is held."""
    noop_starts: Whole = setting(30, "No-op starts", "atari", ge=0, le=1000)
    """Idle for up to this many frames first, so that games start differently."""
    fire_on_reset: Switch = setting(True, "Fire on reset", "atari")
    """Press fire at the start of each game and life."""
    life_ends_episode: Switch = setting(True, "Lives are endings", "atari")
    """Learn as if losing a life ended the episode; scores stay those of whole games."""


class Curriculum(Group):
    tasks: list[dict[str, Any]] = setting([], "Tasks", max_length=26)
    """World arguments for each task of a curriculum, trained in turn and all scored throughout."""
    steps_per_task: Whole = setting(0, "Steps per task", "tasks", ge=0, le=10**12)
    """Steps on each task before the next; 0 shares the run's steps equally."""
    keep_buffer: Switch = setting(True, "Keep buffer", "replay switches")
    """Keep remembered steps when the task changes, or with no tasks, when the world does."""
    protect: Annotated[Literal["none", "rehearsal", "ewc"], Word] = setting(
        "none", "Protect by", "tasks"
    )
    """Guard earlier tasks by rehearsing the answers given for a few of their states, or by tying
    down the weights that mattered to them (ewc)."""
    protect_strength: Real = setting(1.0, "Protection strength", "tasks protected", gt=0, le=1e9)
    """How much the penalty for forgetting counts beside the loss."""
    protect_states: Whole = setting(100, "States kept", "tasks protected", ge=1, le=10_000)
    """How many states of each task are rehearsed, or used to weigh the weights."""


class ScoringAndLimits(Group):
    episodes: Whole = setting(0, "Episodes", ge=0, le=10**12)
    """End the run after this many episodes; 0 sets no limit."""
    max_seconds: Real = setting(0.0, "Seconds", ge=0)
    """End the run after this many seconds of work; 0 sets no limit."""
    stop_at: Real | None = setting(None, "Stop at score", "scoring")
    """End the run when the greedy score reaches this."""
    stop_when_settled: Switch = setting(False, "Stop when settled", "scoring", live=True)
    """Once the greedy score has stopped moving, let the learning rates fall and end the run."""
    solved_at: Real | None = setting(None, "Solved at score")
    """The greedy score that counts as solved, drawn as a line."""
    eval_every: Whole = setting(5000, "Score every", ge=0, le=10**12)
    """Steps between greedy scores; 0 scores only at the end."""
    eval_episodes: Whole = setting(10, "Score episodes", "episodes", ge=1, le=100_000)
    """Episodes in each greedy score; gridworlds are scored on every winnable board instead."""
    eval_seed: Whole = setting(10_000, "Score seed", "episodes", ge=0, lt=2**62)
    """The seed of the first scoring episode; the others count up from it."""


class Engine(Group):
    num_envs: Whole = setting(1, "Copies of the world", ge=1, le=256)
    """Copies of the environment that take turns and share each forward pass."""
    burst: Whole = setting(0, "Burst", ge=0, le=256)
    """Updates that are saved up and run together, for speed; 0 chooses by the network's size."""
    threads: Whole = setting(0, "Threads", ge=0, le=256)
    """The most CPU threads for the learner; 0 chooses by the network's size."""
    precision: Annotated[Literal["float32", "bfloat16", "auto"], Word] = setting(
        "float32", "Precision", "images"
    )
    """Arithmetic for reading images; auto takes bfloat16 where the processor has it."""
    eager: Switch = setting(False, "Eager")
    """Run the update as plain torch, so that print and breakpoints work in it."""
    tensorboard: Switch = setting(False, "TensorBoard")
    """Also log the metrics for TensorBoard, in the run's folder."""


class Stored(Group):
    changes: list[dict[str, Any]] = setting([], "Mid-run changes")
    """Settings that change during the run, each with its step."""
