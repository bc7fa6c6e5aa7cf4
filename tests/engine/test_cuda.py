"""Training on an NVIDIA GPU. Without one, every test here is skipped."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from engines import (
    RETAINS_AUTOGRAD_GRAPH,
    SWITCHES,
    compare_with_eager,
    own_agent,
    trainer_for,
    world_for,
)
from helpers import results

import playground
from playground_agents.catalogue import AGENTS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")


def build_graph_trainer(agent, **settings):
    """Fails if the update or action selection falls back to eager mode."""
    trainer = trainer_for(agent, device="cuda", **settings)
    assert trainer.notes == []
    assert trainer.learner.engine.name == "cuda-graph"
    return trainer


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
@pytest.mark.parametrize("agent", AGENTS)
def test_graph_update_equals_eager_update(agent, switches):
    assert compare_with_eager(build_graph_trainer(agent, **switches)) >= 20


@pytest.mark.parametrize("agent", AGENTS)
def test_graph_acting_follows_the_weights_and_observations(agent):
    trainer = build_graph_trainer(agent, num_envs=3)
    for _ in trainer.train():
        expected = trainer.policy.ask(trainer.agent.proposal, *trainer.collector.inputs)
        np.testing.assert_allclose(trainer.propose(), expected.cpu().numpy(), atol=1e-5)
    assert trainer.progress.updates > 0


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("agent", ["double-dqn", "rainbow", "pqn"])
def test_image_network_is_captured(agent, precision):
    trainer = build_graph_trainer(agent, env="pixel-gridworld", precision=precision, num_envs=8)
    list(trainer.train())
    assert trainer.progress.updates > 0


def test_action_masks_are_captured():
    assert compare_with_eager(build_graph_trainer("dqn", env="Taxi-v4", action_masks=True)) >= 20


@pytest.mark.parametrize("protect", ["rehearsal", "ewc"])
def test_graph_reads_the_regularizer_state_of_a_finished_task(protect):
    settings = {"protect": protect, "replay_keeps": "reservoir", "tasks": [{}, {}]}
    assert compare_with_eager(build_graph_trainer("ddpg", warmup_steps=30, **settings)) >= 20


def test_agent_that_retains_its_autograd_graph_is_captured(tmp_path):
    trainer = build_graph_trainer(own_agent(tmp_path, RETAINS_AUTOGRAD_GRAPH))
    trainer.request_change({"target_network": False})
    assert compare_with_eager(trainer) >= 20
    assert trainer.notes == []


def test_graph_keeps_its_workspace_while_other_graphs_are_destroyed():
    first, other = build_graph_trainer("dqn"), build_graph_trainer("dqn")
    for index in range(40):  # more than torch has streams
        other._apply({"target_network": index % 2 == 1})
        assert other.notes == []
    del other
    gc.collect()
    build_graph_trainer("dqn")
    assert compare_with_eager(first) >= 20


def test_threads_capture_and_replay_concurrently():
    with ThreadPoolExecutor(4) as pool:
        update_counts = pool.map(
            lambda seed: compare_with_eager(build_graph_trainer("dqn", seed=seed)), range(8)
        )
        assert list(update_counts) == [20] * 8


@pytest.mark.parametrize(
    ("line", "expected_reason"),
    [
        ("batch.reward.mean().item()", "reads a tensor's value"),
        ("torch.rand_like(batch.reward)", "random numbers"),
        ("self.calls = getattr(self, 'calls', 0) + 1", "keeps count"),
        ("torch.cuda.synchronize()", "capture"),
        ("torch.tensor(2.0, device=self.device)", "captur"),
    ],
)
def test_uncapturable_update_runs_eagerly_and_leaves_the_gpu_usable(
    tmp_path, line, expected_reason
):
    body = f"    def target(self, batch):\n        {line}\n        return super().target(batch)"
    trainer = trainer_for(own_agent(tmp_path, body), device="cuda")
    list(trainer.train())
    assert trainer.progress.updates == 20
    assert expected_reason in trainer.learner.engine.note
    assert torch.cuda.current_stream() == torch.cuda.default_stream()
    assert torch.rand(1, device="cuda").item() < 1
    assert compare_with_eager(build_graph_trainer("dqn")) >= 20


@pytest.mark.parametrize("agent", ["dqn", "td3", "sac"])  # their kernels are deterministic
def test_resumed_run_equals_uninterrupted_run(agent):
    settings = {"env": world_for(agent), "agent": agent, "device": "cuda", "warmup_steps": 200}
    settings |= {"eval_every": 300, "eval_episodes": 1}
    expected = playground.train(**settings, steps=1200)
    actual = playground.resume(playground.train(**settings, steps=700).path, steps=1200)
    assert actual.engine == "cuda-graph"
    assert results(actual.path) == results(expected.path)


def test_run_learns_and_loads_on_the_cpu():
    run = playground.train(env="gridworld-static", device="cuda", steps=8000)
    assert (run.device, run.score) == ("cuda", 4)
    assert playground.evaluate(run.path)["shortest"] == 1
