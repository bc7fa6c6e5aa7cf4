import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
import torch
from engines import compare_with_eager, trainer_for
from helpers import SARSA, results, stored, trained

import playground
from playground.live.explanation import Explainer
from playground_agents.catalogue import agents_for
from playground_agents.device_replay import DeviceReplay
from playground_envs.decoders import DiscreteActions


class Toll(gym.Env):
    """Two steps. Action 2 pays 10, but is legal only now and then, and never on the second step."""

    action_space = gym.spaces.Discrete(3)

    def __init__(self, through="info"):
        self.through, self.observation_space = through, gym.spaces.Discrete(2)
        if through == "method":
            self.action_masks = lambda: self.mask.astype(bool).tolist()
        if through == "observation":
            parts = {"step": self.observation_space, "action_mask": gym.spaces.MultiBinary(3)}
            self.observation_space = gym.spaces.Dict(parts)

    def seen(self, step):
        self.at = step
        self.mask = np.array([1, 1, step == 0 and self.np_random.random() < 0.5], np.int8)
        if self.through == "observation":
            return {"step": step, "action_mask": self.mask}, {}
        return step, {"action_mask": self.mask} if self.through == "info" else {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.seen(0)

    def step(self, action):
        assert self.mask[action], "illegal"
        is_last, (observation, info) = self.at == 1, self.seen(1)
        return observation, (0.0, 1.0, 10.0)[action], is_last, False, info


@pytest.mark.parametrize("through", ["info", "method", "observation"])
@pytest.mark.parametrize("agent", ["dqn", "double-dueling-dqn"])
def test_masks_hold_in_acting_targets_and_scoring(agent, through):
    run = playground.train(
        env=Toll, env_args={"through": through}, agent=agent, steps=6000, gamma=1
    )
    assert run.scores["predicted_value"] == pytest.approx(run.scores["true_value"], abs=0.3)
    assert 2 < run.score < 11
    if through != "observation":
        policy = playground.load(run.path)
        assert policy.q_values(0) == pytest.approx([1, 2, 11], abs=0.3)
        assert [policy.act(0, mask) for mask in ([1, 1, 1], [1, 1, 0], [True, False, False])] == [
            2,
            1,
            0,
        ]


@pytest.mark.parametrize(("agent", "through"), [("q-table", "method"), ("dqn", "info")])
def test_loaded_policy_requires_the_mask(agent, through):
    run = playground.train(env=Toll, env_args={"through": through}, agent=agent, steps=200)
    with pytest.raises(playground.BadInput, match=r"act\(observation, mask\)"):
        playground.load(run.path).act(0)


@pytest.mark.parametrize("agent", agents_for(discrete=True))
def test_the_traced_update_heeds_masks_like_the_eager_one(agent):
    trainer = trainer_for(agent, env=Toll, n_step=2, frame_stack=2)
    assert not trainer.notes and compare_with_eager(trainer) >= 20
    found = trainer.replay.gather(np.arange(trainer.replay.added))
    assert (found["next_mask"] == [1, 1, 0]).all()


def test_a_masked_run_resumes_exactly_and_exports_with_its_mask(cli):
    asked = {"env": Toll, "preset": "plain", "warmup_steps": 100, "exploration_steps": 200}
    whole = playground.train(**asked, steps=801, eval_every=0)
    part = playground.train(**asked, steps=401, eval_every=0)
    playground.resume(part.path, steps=801, env=Toll)
    assert results(part.path) == results(whole.path)
    assert cli("export", whole.path, "--to", "p.onnx")[0] == 0
    inputs = {"observation": np.float32([[1, 0]]), "mask": np.float32([[1, 0, 0]])}
    assert onnxruntime.InferenceSession("p.onnx").run(None, inputs)[0] == 0


def test_an_agent_whose_target_ignores_masks_is_told():
    assert "batch.next_mask" in trained(env=Toll, agent=SARSA, steps=300).notes[0]


def test_gymnasiums_own_masks_are_used_only_if_asked():
    plain = trained(env="Taxi-v4", steps=300)
    masked = trained(env="Taxi-v4", steps=300, action_masks=True)
    assert stored(plain)["reward"].min() < stored(masked)["reward"].min() < 0


def test_a_mask_may_cover_each_part_of_an_action():
    actions = DiscreteActions(gym.spaces.MultiDiscrete([2, 3]))
    for mask in ([0, 1, 1, 0, 1], ([0, 1], [1, 0, 1])):
        assert [actions(a).tolist() for a in actions.legal(mask).nonzero()[0]] == [[1, 0], [1, 2]]
    with pytest.raises(playground.BadInput, match="a 0 or 1 for each choice of each part"):
        actions.legal([0, 2, 4])


def test_a_dict_of_actions_takes_its_mask_by_key():
    actions = DiscreteActions(
        gym.spaces.Dict(move=gym.spaces.Discrete(3), fire=gym.spaces.Discrete(2))
    )
    (only,) = actions.legal({"move": [0, 0, 1], "fire": [1, 0]}).nonzero()[0]
    assert actions(only) == {"move": 2, "fire": 0}
    with pytest.raises(playground.BadInput, match="as a dict with the keys"):
        actions.legal([0, 0, 1, 1, 0])


def test_an_explanation_shows_no_value_for_an_illegal_action():
    trainer = trainer_for("dueling-dqn", env=Toll)
    trainer.learner.watcher = explainer = Explainer(trainer)
    list(trainer.train())
    for told in explainer.explanations:
        now, then, advantages = told.figures
        assert np.isnan(then.values).tolist() == [False, False, True] and then.marked != 2
        assert np.isnan(now.values[2]) == np.isnan(advantages.values[2]) >= told.observation[1]


def test_the_buffer_on_a_device_gives_the_same_masks():
    replay = trained(env=Toll, steps=300, replay_size=128).replay
    numbers = np.arange(replay.first, replay.added)[None]
    mirrored = DeviceReplay(replay, torch.device("cpu")).gather(numbers)
    for name, expected in replay.gather(numbers).items():
        assert np.array_equal(mirrored[name], expected), name
    assert mirrored["mask"][..., 2].any()
