import numpy as np
import pytest
from helpers import Counter, trained

import playground
from playground.evaluation.player import Player
from playground.planning.plan import make_plan
from playground.training.trainer import Trainer


def test_a_loaded_policy_stacks_observations_as_training_did():
    policy = playground.load(
        playground.train(env=Counter, preset="plain", frame_stack=3, steps=50).path
    )
    policy.act([1]), policy.act([2])
    assert policy.q_values([3]).tolist() == policy.all_values(np.float32([[1, 2, 3]]))[0].tolist()
    policy.reset()
    assert policy.q_values([3]).tolist() == policy.all_values(np.float32([[3, 3, 3]]))[0].tolist()


def test_scoring_has_a_step_cap_and_yields_inside_it():
    trainer = Trainer(
        make_plan(
            {
                "env": lambda: Counter(10**9, visible=False),
                "steps": 10,
                "eval_every": 0,
                "eval_episodes": 1,
            }
        )
    )
    list(trainer.train())
    assert len(list(trainer.wrap_up())) == 10_000 == trainer.progress.scores["score"]


@pytest.mark.parametrize(
    "env",
    [
        "Blackjack-v1",
        "CliffWalking-v1",
        "FrozenLake8x8-v1",
        "CarRacing-v3",
        "BipedalWalkerHardcore-v3",
        "ALE/Pong-v5",
    ],
)
def test_a_sample_of_registered_worlds_trains_and_draws(env):
    trainer = trained(
        env=env,
        steps=60,
        warmup_steps=30,
        batch_size=4,
        replay_size=100,
        num_envs=1,
        episode_limit=20,
    )
    assert trainer.progress.updates > 0
    plan = trainer.plan
    assert Player(plan.world, plan.interface, trainer.settings, {}).picture().std() > 0


@pytest.mark.parametrize(
    "settings",
    [
        {"env": "CartPole-v1", "frame_stack": 2},
        {"env": "Pendulum-v1", "episode_limit": 30},
        {"env": "ALE/Breakout-v5", "episode_limit": 300, "precision": "float32", "num_envs": 1},
    ],
)
def test_a_score_is_that_of_playing_each_episode_alone(settings):
    run = playground.train(**settings, steps=400, eval_every=0, eval_episodes=1)
    policy, plan = playground.load(run.path), make_plan(settings)
    returns, discounted, episodes = [], [], 3 if plan.world.is_atari else 27
    for seed in range(episodes):
        env, rewards, is_over, counts = plan.world.make({}), [], False, True
        observation, _ = env.reset(seed=seed)
        policy.reset()
        discounted.append(0.0)
        while not is_over and len(rewards) < plan.settings.episode_limit:
            observation, reward, *ends, info = env.step(policy.act(observation))
            discounted[-1] += counts * plan.settings.gamma ** len(rewards) * reward
            rewards, is_over = [*rewards, reward], any(ends)
            counts &= not info.get("life_lost")
        returns.append(sum(rewards))
    found = playground.evaluate(run.path, episodes=episodes, seed=0)
    expected = np.mean(returns), np.std(returns), np.mean(discounted)
    assert (found["score"], found["score_spread"], found["true_value"]) == pytest.approx(
        expected, rel=1e-4
    )
