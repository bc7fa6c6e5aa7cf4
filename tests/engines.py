"""What the tests of each engine share."""

import numpy as np
import torch

from playground.engine import Eager
from playground.engine.eager import undone
from playground.planning.plan import make_plan
from playground.training.trainer import Trainer
from playground_agents.catalogue import agents_for

SWITCHES = [
    {},
    {"replay": False},
    {"target_network": False},
    {"prioritized": True, "n_step": 3, "loss": "huber", "gradient_clip": 0.5},
    {"target_update": "hard", "target_every": 3, "layer_norm": True, "frame_stack": 2},
    {
        "tau": 0.2,
        "dueling_split": True,
        "dueling_baseline": "max",
        "action_joins": "hidden",
        "saturation_penalty": 0.1,
    },
]


def world_for(agent):
    if agent in agents_for(discrete=False):
        return "Pendulum-v1"
    return "Blackjack-v1" if agent.endswith("-table") else "CartPole-v1"


def trainer_for(agent, **settings):
    base = {"env": world_for(agent), "agent": agent, "preset": "plain", "hidden": [16, 12]}
    base |= {"batch_size": 16, "replay": True, "target_network": True}
    limits = {"steps": 120, "warmup_steps": 100, "burst": 4, "eval_every": 0, "device": "cpu"}
    return Trainer(make_plan(base | limits | settings))


def compare_with_eager(trainer):
    """Runs every burst both ways from the same state, and gives the number of updates compared."""
    agent = trainer.agent

    def both_ways(batches, run):
        with undone(agent):
            expected = Eager(agent).run(batches)
            state = {name: tensor.clone() for name, tensor in agent.state().items()}
        report = run(batches)
        np.testing.assert_allclose(report, expected, rtol=1e-4, atol=1e-5)
        torch.testing.assert_close(agent.state(), state, rtol=1e-4, atol=2e-5)
        return report

    trainer.learner.watcher = both_ways
    list(trainer.train())
    return trainer.progress.updates


def own_agent(tmp_path, body):
    (tmp_path / "mine.py").write_text(
        f"import numpy, torch\nfrom playground_agents import DQN\nclass Mine(DQN):\n{body}"
    )
    return str(tmp_path / "mine.py")


RETAINS_AUTOGRAD_GRAPH = """
    def loss(self, predicted, target):
        LOSSES.append(super().loss(predicted, target))
        return LOSSES[-1]
LOSSES = []
"""
