"""A user's worlds and agents are trained as they are written, and as they are now."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import QUICK, Counter, prize_world, results

import playground
from playground.planning.plan import make_plan
from playground.runs.stored import StoredRun
from playground.system.interrupts import drive
from playground.training.session import Session

ON_THE_PATH = "import pathlib, sys; sys.path.append(str(pathlib.Path(__file__).parent / 'lib'))\n"
IMPORTS = {
    "at the top": {},
    "in a step": {"at_the_top": "", "in_step": "import helper"},
    "a package": {"at_the_top": "from rules import helper", "helper": "rules/helper.py"},
    "dotted": {"at_the_top": "import rules.helper as helper", "helper": "rules/helper.py"},
    "importlib": {"at_the_top": "import importlib; helper = importlib.import_module('helper')"},
    "sys.path": {"at_the_top": f"{ON_THE_PATH}import helper", "helper": "lib/helper.py"},
}


@pytest.mark.parametrize("way", IMPORTS)
def test_each_file_gets_its_own_helper_as_it_is_now(way):
    for folder, prize in (("v1", 1), ("v2", 2), ("v1", 3)):
        world = prize_world(folder, prize, **IMPORTS[way])
        assert playground.train(env=world, steps=20).score == prize


def test_worlds_side_by_side_keep_their_own_helpers():
    worlds = [prize_world(f"v{prize}", prize, **IMPORTS["in a step"]) for prize in (1, 2)]
    plans = [make_plan({"env": world, "steps": 20, "preset": "plain"}) for world in worlds]
    sessions = list(map(Session.start, plans))
    for session in sessions:
        drive(session.steps(), [session])
    assert [session.result().score for session in sessions] == [1, 2]


def test_the_arms_of_a_comparison_keep_their_own_helpers(cli):
    worlds = ",".join(prize_world(f"v{prize}", prize) for prize in (1, 2))
    words = "compare", "--vary", f"env={worlds}", "--steps", 20, "--seeds", 1, "--workers", 1
    assert [arm["scores"] for arm in json.loads(cli(*words, "--json")[1])["arms"]] == [[1], [2]]


def test_a_module_that_registers_a_world_is_read_again():
    for prize in (1, 2):
        prize_world(".", prize)
        Path("prizes.py").write_text("import gymnasium\ngymnasium.register('Prize-v0', 'e:Prize')")
        assert playground.train(env="prizes:Prize-v0", steps=20).score == prize


def test_a_neighbour_never_stands_in_for_a_library():
    world = prize_world("code", 1, "import helper, json, numpy; json.dumps(numpy.pi)")
    for name in ("json", "numpy"):
        Path(f"code/{name}.py").write_text("1 / 0")
    assert playground.train(env=world, steps=20).score == 1


def test_an_id_keeps_the_wrappers_of_its_entry_point(monkeypatch):
    def wrapped():
        timed = gym.wrappers.TimeAwareObservation(gym.make("CartPole-v1"))
        return gym.wrappers.TransformReward(timed, lambda reward: -7.0)

    spec = gym.envs.registration.EnvSpec("Wrapped-v0", wrapped, max_episode_steps=3)
    monkeypatch.setitem(gym.registry, "Wrapped-v0", spec)
    run = playground.train(env="Wrapped-v0", steps=50)
    assert (run.score, playground.load(run.path).interface.shape) == (-21, (5,))


def test_max_episode_steps_cuts_off_a_world_that_has_no_id():
    run = playground.train(env=Counter, env_args="length=9 max_episode_steps=3", steps=20)
    assert (run.score, StoredRun(run.path).settings.episode_limit) == (3, 3)


class Treasure(Counter):
    """Pays for a tuple in the right place, and for each coin that it takes from its list."""

    def __init__(self, goal=None, coins=(), home=(0, 0)):
        super().__init__(length=1)
        self.pay = (goal == (0, 1)) + 10 * (home == (2, 2))
        self.pay += coins.pop() if coins else 0

    def step(self, action):
        return self.array, float(self.pay), True, False, {}


@pytest.mark.parametrize(
    ("arguments", "score"),
    [
        ({"goal": (0, 1)}, 1),
        ("goal=(0,1)", 1),
        ({"goal": (0, np.int64(1))}, 1),
        ({"home": [2, 2]}, 10),
    ],
)
def test_a_tuple_stays_a_tuple_in_a_stored_run(arguments, score):
    run = playground.train(env=Treasure, env_args=arguments, steps=20)
    assert run.score == playground.evaluate(run.path, env=Treasure)["score"] == score
    assert playground.resume(run.path, env=Treasure, steps=30).score == score


def test_each_copy_of_a_world_gets_arguments_of_its_own():
    def world(coins):
        return Treasure(coins=coins)

    run = playground.train(env=world, env_args={"coins": [100, 200]}, steps=20)
    assert (run.score, StoredRun(run.path).settings.env_args) == (200, {"coins": [100, 200]})


@pytest.mark.parametrize("value", [None, {1: 2}, np.zeros(2), len])
def test_an_argument_that_cannot_be_stored_is_refused(value):
    with pytest.raises(playground.BadInput, match="cannot store"):
        playground.train(env=Treasure, env_args={"goal": value})


@pytest.mark.parametrize(
    ("body", "words", "advice"),
    [
        (
            "def network(self): return torch.nn.Linear(64, 4)",
            "compare --vary hidden=8,9",
            "never reads",
        ),
        ("def loss(self, a, b): return (a - b) ** 2", "compare --vary loss=huber", "never reads"),
        (
            "def loss(self, a, b): return (a - b).mean()",
            "train --prioritized",
            "loss() gave shape []",
        ),
        ("def target(self, batch): return batch.reward[:, None]", "train", "target() gave shape"),
    ],
)
@pytest.mark.filterwarnings("ignore:Using a target size")
def test_an_agent_that_would_not_do_as_asked_is_refused(cli, body, words, advice):
    Path("mine.py").write_text(
        f"import torch, playground_agents\nclass Mine(playground_agents.DQN):\n {body}"
    )
    status, _, errors = cli(*words.split(), "--agent", "mine.py", "--steps", 2000)
    assert status == 2 and advice in errors


RANDOM_AGENT = """
import random, numpy, torch
from playground_agents import DQN
class Jittery(DQN):
    def target(self, batch):
        return super().target(batch) + {draw}
    def greedy(self, observation):
        return (self.q(observation) + {draw} * torch.tensor([1.0, 0.0])).argmax(dim=1)
"""


@pytest.mark.parametrize("draw", ["torch.randn(())", "numpy.random.randn()", "random.gauss()"])
def test_an_agent_that_draws_random_numbers_repeats_and_resumes(draw):
    Path("jittery.py").write_text(RANDOM_AGENT.format(draw=draw))
    settings = QUICK | {"env": "CartPole-v1", "agent": "jittery.py", "eval_episodes": 2}
    whole = playground.train(**settings)
    assert all("random numbers" in note for note in whole.notes[:2]) and whole.engine == "eager"
    session = Session.start(make_plan(settings), Path("broken"))
    steps = session.steps()
    while session.trainer.progress.step < 700:
        next(steps)
    session.stop()
    assert results(playground.resume("broken", trust=True).path) == results(whole.path)
