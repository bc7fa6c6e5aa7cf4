"""The settings of how an agent learns. Each class is a heading of the form."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from playground.settings.field_types import (
    WIDEST,
    Group,
    Items,
    Real,
    Switch,
    Whole,
    Widths,
    Word,
    setting,
)

KERNEL = r"^([1-9]\d{0,3})x([1-9]\d?)/([1-9]\d?)(?:\+(\d\d?))?$"


def _rising_pair(ends: list[float]) -> list[float]:
    if ends and not (len(ends) == 2 and ends[0] < ends[1] and max(map(abs, ends)) < 1e15):
        raise ValueError("should be two numbers, the lower first, such as -10 10")
    return ends


class Agent(Group):
    double: Switch = setting(True, "Double")
    """One network chooses the next action, and the other values it."""
    dueling: Switch = setting(True, "Dueling")
    """Learn a state's value apart from its actions' advantages."""
    distributional: Switch = setting(True, "Distributional")
    """Learn the chance of each return, as C51 does, and not only their mean."""
    noisy: Switch = setting(False, "Noisy layers")
    """Explore by learned noise on the weights, in place of random actions; scoring has none."""
    atoms: Whole = setting(0, "Atoms", "distributional", ge=0, le=1000)
    """How many returns, or quantiles, make up each action's distribution; 0 takes the agent's
    usual number."""
    value_range: Annotated[list[Real], Items, AfterValidator(_rising_pair)] = setting(
        [], "Range of returns", "distributional"
    )
    """The lowest and the highest atom, in the world's units; empty works them out from random
    play."""
    kappa: Real = setting(0.02, "Kappa", gt=0, le=1e6)
    """The error at which the quantile loss turns from squared to straight; a large one blurs the
    quantiles together."""
    table_rows: Whole = setting(0, "Table rows", ge=0, le=10**7)
    """How many distinct observations the table has room for; 0 works it out from the world."""
    rollout_steps: Whole = setting(16, "Rollout steps", ge=1, le=4096)
    """The steps that each copy of the world takes before all are learned from, and dropped."""
    passes: Whole = setting(4, "Passes", ge=1, le=64)
    """How many times each rollout is gone through, in shuffled batches."""
    trace_lambda: Real = setting(0.8, "Lambda", ge=0, le=1)
    """How far a target trusts the rewards that really followed, against the network's estimate: 0
    is one step, and 1 the whole rollout."""
    temperature: Real = setting(0.2, "First temperature", gt=0, le=1e6)
    """What a nat of entropy is worth at first, in scaled rewards; it is learned from then on."""


class Network(Group):
    hidden: Annotated[list[Annotated[Whole, Field(ge=1, le=WIDEST)]], Widths] = setting(
        [64, 64], "Hidden layers", max_length=32
    )
    """The width of each fully connected layer."""
    convolutions: Annotated[list[Annotated[str, Field(pattern=KERNEL), Word]], Items] = setting(
        ["32x8/4", "64x4/2", "64x3/1"], "Convolutions", "images", max_length=16
    )
    """Layers for images, each as channels x kernel / stride, with +1 for padding: 32x8/4."""
    auto_contrast: Switch = setting(False, "Auto contrast", "images")
    """Give each picture a mean of 0 and a spread of 1, so that a small ball stands out from a plain
    background."""
    layer_norm: Switch = setting(False, "Layer norm")
    """Normalise each hidden layer, which steadies learning at high learning rates."""
    dueling_baseline: Annotated[Literal["mean", "max"], Word] = setting(
        "mean", "Dueling baseline", "dueling"
    )
    """Whether the mean or the largest advantage is subtracted from the advantages."""
    dueling_split: Switch = setting(False, "Split streams", "dueling")
    """Give value and advantage half of the last layer each, instead of sharing it."""
    action_joins: Annotated[Literal["input", "hidden"], Word] = setting(
        "input", "Action joins at", "continuous"
    )
    """Whether the critic gets the action at its input or after its first hidden layer."""


class Learning(Group):
    batch_size: Whole = setting(64, "Batch size", "batches", ge=1, le=65_536)
    """How many remembered steps each update learns from."""
    steps_per_update: Whole = setting(1, "Steps per update", ge=1, le=1024)
    """Environment steps taken for each update."""
    warmup_steps: Whole = setting(1000, "Warm-up steps", ge=0, le=10**12)
    """Random steps that fill the buffer before learning from it starts."""
    n_step: Whole = setting(1, "n-step", ge=1, le=100)
    """How many real rewards a target sums before it trusts the network's estimate."""
    n_step_returns: Annotated[Literal["cut", "uncorrected"], Word] = setting(
        "cut", "n-step returns", "discrete sums"
    )
    """Cut each sum before an exploring action, so that values are the greedy policy's; uncorrected
    sums learn the value of exploring."""
    loss: Annotated[Literal["squared", "huber"], Word] = setting("squared", "Loss", "means")
    """The cost of an error; Huber stops large errors from dominating."""
    gradient_clip: Real = setting(0.0, "Gradient clip", ge=0)
    """Shorten gradients that are longer than this; 0 leaves them alone."""
    reward_scale: Real = setting(1.0, "Reward scale", gt=0, le=1e9)
    """Multiplies rewards for learning only; scores and values are shown in the world's own units.
    """
    actor_learning_rate: Real = setting(
        1e-3, "Actor learning rate", "continuous", live=True, ge=0, le=1
    )
    """How far each update moves the actor."""
    learning_rate_decay: Real = setting(1.0, "Rate decays to", gt=0, le=1)
    """The share of the learning rates left after learning_rate_steps; 1 keeps them constant."""
    learning_rate_steps: Whole = setting(
        50_000, "Rate decay steps", "decay", live=True, ge=1, le=10**12
    )
    """Steps after the warm-up over which the learning rates fall, in a straight line."""
    saturation_penalty: Real = setting(0.0, "Saturation penalty", "continuous", ge=0)
    """A cost on the actor's output before tanh, which keeps it from sticking at the bounds."""
    policy_delay: Whole = setting(2, "Policy delay", ge=1, le=8)
    """Critic updates for each update of the actor and the targets."""
    smoothing: Real = setting(0.2, "Target smoothing", ge=0)
    """The sigma of the noise added to the target's action."""
    smoothing_clip: Real = setting(0.5, "Smoothing clip", ge=0)
    """The largest size of that noise."""


class ReplayAndTarget(Group):
    replay_size: Whole = setting(100_000, "Buffer size", "replay", ge=1, le=10**9)
    """How many steps the buffer remembers."""
    replay_keeps: Annotated[Literal["newest", "reservoir"], Word] = setting(
        "newest", "Buffer keeps", "replay"
    )
    """Which steps a full buffer holds: the newest, or an even sample of all so far."""
    prioritized: Switch = setting(False, "Prioritised replay", "replay")
    """Replay surprising steps more often, with importance weights."""
    priority_alpha: Real = setting(0.6, "Priority alpha", "replay prioritized", ge=0, le=1)
    """How strongly priorities follow errors; 0 is uniform."""
    priority_beta: Real = setting(0.5, "Priority beta", "replay prioritized", ge=0, le=1)
    """How much of the bias the importance weights undo; 1 is all of it."""
    target_update: Annotated[Literal["hard", "soft"], Word] = setting(
        "hard", "Target update", "target"
    )
    """Copy the network every so often (hard), or blend it in at every update (soft)."""
    target_every: Whole = setting(250, "Copy every", "target hard", ge=1, le=10**12)
    """Updates between hard copies to the target network."""
    tau: Real = setting(0.005, "Tau", "target soft", gt=0, le=1)
    """The share of the online network blended in by each soft update."""


class Exploration(Group):
    exploration_start: Real = setting(1.0, "Starts at", "schedule", live=True, ge=0, le=1)
    """The share of random actions (epsilon), or the noise's sigma, when the warm-up ends."""
    exploration_end: Real = setting(0.05, "Ends at", "schedule", live=True, ge=0, le=1)
    """The same, once the schedule has run its course."""
    exploration_steps: Whole = setting(
        10_000, "Over steps", "schedule fading", live=True, ge=1, le=10**12
    )
    """Steps after the warm-up that the schedule takes."""
    exploration_decay: Annotated[Literal["linear", "exponential"], Word] = setting(
        "linear", "Shape", "schedule fading"
    )
    """Whether the schedule falls by equal amounts or by equal ratios."""
    exploration_hold: Whole = setting(1, "Hold for up to", "discrete", ge=1, le=10_000)
    """Keep each random action up for a random number of steps up to this, to stray further."""
    hold_lengths: Annotated[Literal["even", "mostly-short"], Word] = setting(
        "even", "Hold lengths", "discrete holds"
    )
    """Whether all lengths are equally likely, or one hold in n lasts n steps or more."""
    noise: Annotated[Literal["gaussian", "ou"], Word] = setting("gaussian", "Noise", "continuous")
    """Fresh Gaussian noise at each step, or a drifting Ornstein-Uhlenbeck path."""
    noise_theta: Real = setting(0.15, "Noise theta", "continuous ou", gt=0, le=1)
    """How quickly Ornstein-Uhlenbeck noise is pulled back to zero."""
