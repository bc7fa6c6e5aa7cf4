import csv
import json
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
from engines import own_agent
from helpers import QUICK, results
from PIL import Image

import playground
from playground.export.video import save_gif
from playground.runs.stored import StoredRun


def test_exports(cli):
    run = playground.train(**QUICK, out="run", tensorboard=True)
    for name in ("m.csv", "s.toml", "e.gif", "e.mp4"):
        assert cli("export", "run", "--to", name)[0] == 0
    rows = list(csv.DictReader(Path("m.csv").read_text().splitlines()))
    assert float(rows[-1]["score"]) == run.score
    assert results(playground.train("s.toml").path) == results("run")
    assert Image.open("e.gif").size == (480, 480) and Path("e.mp4").read_bytes()[4:8] == b"ftyp"
    assert b"score" in next(Path("run/tensorboard").iterdir()).read_bytes()
    assert cli("export", "run", "--to", "m.csv")[0] == 2


@pytest.mark.parametrize(
    ("env", "agent"),
    [
        ("MountainCar-v0", "dueling-dqn"),
        ("Pendulum-v1", "td3"),
        ("gridworld-random", "dqn"),
        ("pixel-gridworld", "dqn"),
    ],
)
def test_the_onnx_policy_acts_like_the_loaded_one(cli, env, agent):
    playground.train(env=env, agent=agent, steps=200, eval_episodes=1, out="run")
    assert cli("export", "run", "--to", "policy.onnx")[0] == 0
    session, policy, world = (
        onnxruntime.InferenceSession("policy.onnx"),
        playground.load("run"),
        gym.make(env),
    )
    for seed in range(10):
        observation = world.reset(seed=seed)[0]
        given = policy.interface.encoder(observation) if "pixel" in env else observation.ravel()
        (action,) = session.run(["action"], {"observation": given[None]})
        assert np.ravel(action) == pytest.approx(np.ravel(policy.act(observation)), abs=1e-4)


def test_a_network_of_the_users_own_exports_with_no_local_path_in_it(cli, tmp_path):
    layers = "nn.Linear(self.shape[0], 8), nn.GELU(), nn.LayerNorm(8), nn.Linear(8, self.actions)"
    body = f"    def network(self):\n        nn = torch.nn\n        return nn.Sequential({layers})"
    agent = own_agent(tmp_path, body)
    playground.train(env="CartPole-v1", agent=agent, steps=300, frame_stack=2, out="run")
    assert cli("export", "run", "--to", "policy.onnx", "--trust")[0] == 0
    session, policy = (
        onnxruntime.InferenceSession("policy.onnx"),
        playground.load("run", trust=True),
    )
    for observation in np.random.default_rng(0).normal(size=(20, 4)).astype(np.float32):
        policy.reset()
        (action,) = session.run(None, {"observation": np.tile(observation, (1, 2))})
        assert action == policy.act(observation)
    assert b".py" not in Path("policy.onnx").read_bytes()


def test_a_gif_of_a_quick_world_draws_only_the_frames_that_it_keeps():
    drawn = []

    def draw(shade):
        drawn.append(shade)
        return np.full((100, 140, 3), shade, np.uint8)

    save_gif((partial(draw, shade) for shade in range(0, 250, 50)), 50, Path("a.gif"))
    with Image.open("a.gif") as gif:
        assert (gif.n_frames, gif.size, gif.info["duration"]) == (3, (420, 300), 40)
    assert drawn == [0, 100, 200]


def test_eval_and_export_take_the_nearest_snapshot_and_episodes_carry_values(cli, qapp):
    run = playground.train(**QUICK)
    for step, taken in ((0, 0), (640, 600), (10**9, 900)):
        result = json.loads(cli("eval", run.path, "--step", step, "--json")[1])
        assert result["step"] == taken
        assert not taken or result["score"] == pytest.approx(StoredRun(run.path).scores[taken])
    assert playground.evaluate(run.path)["step"] == 900
    for words in (["--step", "-1"], ["--step", "1", "--best"], ["--step", "x"]):
        assert cli("eval", run.path, *words)[0] == 2
    for words in (["--step", "1"], ["--values"]):
        assert cli("export", run.path, "--to", "a.csv", *words)[0] == 2
    for name, words in (("early", ["--step", 9, "--values"]), ("late", ["--values"]), ("bare", [])):
        status, out, _ = cli("export", run.path, "--to", f"{name}.gif", *words)
        assert status == 0 and out.endswith(f"at step {0 if name == 'early' else 900}\n")
    early, late, bare = (Image.open(f"{x}.gif").convert("RGB") for x in ("early", "late", "bare"))
    assert early.size == late.size and late.height > bare.height
    assert early.tobytes() != late.tobytes()
