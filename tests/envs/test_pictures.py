import gymnasium as gym
import numpy as np
import pytest

from playground_envs.pictures import picture


@pytest.mark.parametrize(
    "name",
    [
        "Acrobot-v1",
        "CartPole-v1",
        "MountainCar-v0",
        "MountainCarContinuous-v0",
        "Pendulum-v1",
        "LunarLander-v3",
        "BipedalWalker-v3",
    ],
)
def test_a_picture_has_the_pixels_that_the_world_renders(name):
    ours, theirs = (gym.make(name, render_mode="rgb_array") for _ in range(2))
    ours.action_space.seed(0)
    for env in (ours, theirs):
        env.reset(seed=0)
    for _ in range(5):
        action = ours.action_space.sample()
        for env in (ours, theirs):
            env.step(action)
        np.testing.assert_array_equal(picture(ours), theirs.render())
    assert ours.render_mode == "rgb_array"
