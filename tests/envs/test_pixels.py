import numpy as np
import pytest
import torch

from playground.settings.schema import Settings
from playground_agents.networks import Trunk
from playground_envs.atari import AtariOptions
from playground_envs.board import MOVES
from playground_envs.catalogue import find
from playground_envs.pixel_gridworld import PixelGridworld


def mean_return(choose, episodes):
    env, total = PixelGridworld(), 0.0
    for seed in range(episodes):
        env.reset(seed=seed)
        total += sum(env.step(choose(env))[1] for _ in range(50))
    return total / episodes


def to_nearest_goal(env):
    frontier, seen = [(env.player, None)], {env.player, *env.objects[4:]}
    for cell, first in frontier:
        if cell in env.objects[:4]:
            return first
        for action, (down, right) in enumerate(MOVES):
            row, column = cell // 5 + down, cell % 5 + right
            if 0 <= row < 5 and 0 <= column < 5 and row * 5 + column not in seen:
                seen.add(row * 5 + column)
                frontier.append((row * 5 + column, action if first is None else first))
    return 0


def test_the_pixel_gridworld_has_the_known_scores():
    generator = np.random.default_rng(0)
    assert mean_return(lambda _: generator.integers(4), 300) == pytest.approx(1.9, abs=0.5)
    assert mean_return(to_nearest_goal, 200) == pytest.approx(26.3, abs=0.8)


def test_the_full_view_has_a_white_border_and_the_partial_one_is_centred_on_the_player():
    cells = PixelGridworld().reset(seed=0)[0][6::12, 6::12]
    assert (cells[0] == 255).all() and (cells[:, -1] == 255).all()
    assert (cells[1:-1, 1:-1].sum(axis=(0, 1)) // 255).tolist() == [2, 4, 1]
    assert PixelGridworld(partial=True).reset(seed=0)[0][42, 42].tolist() == [0, 0, 255]


@pytest.fixture(scope="module")
def breakout():
    return find("ALE/Breakout-v5", None, AtariOptions(), 0).make({}, False)


def play(env, seed):
    generator, steps = np.random.default_rng(0), []
    env.reset(seed=seed)
    while not (steps and steps[-1][2]):
        steps.append(env.step(int(generator.integers(4))))
    return steps


def test_an_atari_episode_is_a_whole_game_and_its_seed_repeats_it(breakout):
    first, _, again = play(breakout, 1), play(breakout, 2), play(breakout, 1)
    assert sum(step[4]["life_lost"] for step in first) == 5
    assert all(np.array_equal(a[0], b[0]) for a, b in zip(first, again, strict=True))


def test_a_game_that_ends_during_its_reset_is_reset_again(breakout, monkeypatch):
    real, endings = breakout.ale, [True, True]

    class Unlucky:
        def __getattr__(self, name):
            return getattr(real, name)

        def game_over(self):
            return bool(endings and endings.pop())

    monkeypatch.setattr(breakout, "ale", Unlucky())
    breakout.reset(seed=0)
    assert not endings and real.lives() == 5


def test_auto_contrast_reads_a_faint_picture_like_a_bold_one():
    ball = torch.zeros(1, 1, 8, 8, dtype=torch.uint8)
    ball[..., 2:4, 3:6] = 1
    for is_on in (True, False):
        trunk = Trunk((1, 8, 8), [4], Settings(convolutions=["4x4/2"], auto_contrast=is_on))
        bold, faint = trunk._levelled(255 * ball), trunk._levelled(87 + 60 * ball)
        assert torch.allclose(bold, faint, atol=0.01) == is_on


def test_copies_of_a_game_play_alike(breakout):
    other = find("ALE/Breakout-v5", None, AtariOptions(), 0).make({}, False)
    pairs = zip(play(breakout, 3), play(other, 3), strict=True)
    assert all(np.array_equal(a[0], b[0]) for a, b in pairs)
