"""The recipe for a world with no preset: its values, its ending, and what it says of itself."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import CORRIDOR, ROOT, results, stored, trained

import playground
from playground.planning.plan import make_plan
from playground.planning.summary import preset_extras
from playground.runs.stored import StoredRun
from playground.settings.files import read_settings, to_toml
from playground.training.hints import Symptoms, hints
from playground.training.settling import Settling
from playground_envs.board import parse_board
from playground_envs.solver import better_than_winning


class Ledge(gym.Env):
    """Three steps along a ledge. Action 0 goes on, and the last pays 1. Action 1 falls off."""

    observation_space, action_space = gym.spaces.Discrete(4), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place += 1
        return (
            self.place,
            float(self.place == 3 and not action),
            action or self.place == 3,
            False,
            {},
        )


@pytest.mark.parametrize(("returns", "value"), [(None, 1.0), ("uncorrected", 0.75**2)])
def test_values_are_the_greedy_policys_unless_uncorrected_ones_are_asked_for(returns, value):
    asked = {"exploration": 0.5, "exploration_hold": 1, "gamma": 1, "n_step": 3}
    run = playground.train(env=Ledge, steps=20_000, n_step_returns=returns, **asked)
    assert playground.load(run.path).q_values(0)[0] == pytest.approx(value, abs=0.06)


def test_a_sum_stops_before_an_exploring_action_and_nowhere_else():
    asked = {"env": "CartPole-v1", "preset": "plain", "steps": 400, "n_step": 3, "gamma": 1}
    assert set(stored(trained(**asked, warmup_steps=350))["reward"][:340]) == {1}
    greedy = stored(trained(**asked, warmup_steps=0, exploration=0))
    assert set(greedy["reward"][greedy["discount"] > 0]) == {3}


def test_older_runs_keep_their_meaning():
    shutil.copytree(ROOT / "tests/data/format-2", "old")
    for settings in (StoredRun("old").settings, StoredRun(ROOT / "assets/agents/lander").settings):
        meaning = settings.n_step_returns, settings.action_masks, settings.pictures
        assert meaning == ("uncorrected", False, "alone") and not settings.stop_when_settled


@pytest.mark.parametrize(
    "asked",
    [
        {"env": "CartPole-v1", "preset": "auto", "scale_by": "bounds", "hold_lengths": "even"},
        {"env": "gridworld-random", "env_args": {"size": 5}, "centre_on_player": False},
    ],
)
def test_todays_presets_add_nothing_to_an_older_runs_settings(asked):
    then = make_plan(asked | {"steps": 500, "n_step_returns": "uncorrected"}).settings
    newer = "scale_by", "hold_lengths", "centre_on_player", "n_step_returns", "stop_when_settled"
    lines = [line for line in to_toml(then).splitlines()[1:] if not line.startswith(newer)]
    Path("old.toml").write_text("\n".join(["format = 2", *lines]))
    assert make_plan(read_settings(Path("old.toml"))).settings == then


def test_an_easy_world_ends_by_itself_and_can_go_on_and_be_repeated(cli):
    status, out, _ = cli("train", "--env", CORRIDOR, "--out", "run")
    run = StoredRun("run")
    assert status == 0 and "had settled" in out and run.record.steps < run.settings.steps / 4
    assert run.record.scores["score"] == pytest.approx(0.4)
    longer = playground.resume("run", steps=run.record.steps + 3000, trust=True)
    assert longer.steps == run.record.steps + 3000
    assert results(playground.train("run/settings.toml", trust=True).path) == results("run")


@pytest.mark.parametrize("limit", [{"steps": 3000}, {"episodes": 9}, {"eval_every": 0}])
def test_a_length_that_the_user_gives_is_kept(limit):
    assert not make_plan({"env": CORRIDOR, **limit}).settings.stop_when_settled


def settled_at(scores, returns, ended=1.0):
    settings, settling = make_plan({"env": CORRIDOR}).settings, Settling(returns=returns)
    for count, score in enumerate(scores, start=1):
        found = {"score": score, "score_spread": 0.0, "ended": ended}
        settling.note_scores(count * settings.eval_every, found, settings)
        if settling.is_settled:
            return count
    return "improving" if settling.is_improving else None


def test_only_a_level_score_that_found_something_settles():
    assert settled_at([1.0] * 40, [0, 1]) < 10
    assert settled_at([1.0] * 40, [1, 1]) < 10  # every way through earns the same
    assert settled_at([-200.0] * 40, [-200, -200], ended=0) is None
    assert settled_at([0.1] * 40, [0, 1]) is None  # exploring has found better
    assert settled_at(np.linspace(0, 1, 40), [0, 1]) == "improving"


def test_a_run_that_ends_while_improving_says_how_to_go_on(cli, monkeypatch):
    monkeypatch.setattr(Settling, "is_improving", True)
    words = "train", "--env", "CartPole-v1", "--preset", "auto", "--stop-when-settled"
    status, out, _ = cli(*words, "--steps", 4000, "--out", "run")
    assert status == 0 and "still improving" in out and "--steps 8000" in out
    status, out, _ = cli("resume", "run", "--steps", 8000, "--json")
    assert json.loads(out)["steps"] == 8000
    assert StoredRun("run").settings.stages()[-1].learning_rate_steps == 8000


def test_the_presets_extras_are_named_and_the_users_own_are_not(cli):
    errors = cli("train", "--env", "CartPole-v1", "--steps", 100)[2]
    assert "To DQN, the preset adds 16-step returns" in errors and "--preset plain" in errors
    own = {"env": "CartPole-v1", "n_step": 3}
    assert "step returns" not in preset_extras(make_plan(own), own)
    assert not preset_extras(make_plan(own | {"preset": "plain"}), own)


@pytest.mark.parametrize("asked", [{}, {"agent": "pqn"}, {"replay": False}])
def test_only_extras_with_an_effect_are_named(asked):
    extras = preset_extras(make_plan({"env": "ALE/Pong-v5"} | asked), asked)
    assert ("prioritised replay" in extras) == (not asked)


def test_the_command_line_says_how_a_world_was_read(cli):
    errors = cli("train", "--env", CORRIDOR, "--steps", 100)[2]
    assert "Inputs: 8 numbers.\nActions: 2 choices.\nRewards: multiplied by" in errors


@pytest.mark.parametrize(("agent", "advises"), [("dqn", True), ("double-dqn", False)])
def test_a_hint_never_advises_what_is_on(agent, advises):
    trainer, symptoms = trained(env="gridworld-static", agent=agent, steps=1500), Symptoms()
    symptoms.note([(0, "value", 50.0), *((0, "score", score) for score in (-50, 4, -50, -50))])
    values, collapse = hints(trainer, symptoms)
    assert ("Double DQN" in values) == advises and "TD3" not in values
    assert "larger buffer" not in collapse  # nothing has left it


@pytest.mark.parametrize(
    ("board", "gamma", "warning"),
    [
        ("GX.P/.#../..../....", 0.9, ""),
        ("GX.P/.#../..../..../move = 0", 0.9, ""),
        ("GX.P/.#../..../..../move = -4", 0.9, "A pit pays better than the goal."),
        (
            "GX../.#../..../..../pit = 9.5",
            0.9,
            "A pit pays better than the goal from 8 of the starts.",
        ),
        ("GX.P/.#../..../..../move = 2", 0.9, "Walking for ever pays better than the goal."),
    ],
)
def test_a_board_whose_goal_is_not_the_best_says_so(board, gamma, warning):
    assert better_than_winning(parse_board(board), gamma).partition(" Make")[0] == warning
