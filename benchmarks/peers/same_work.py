"""Time a peer library on a workload of workloads.toml and print one line of JSON.

    pip install -r requirements.txt
    python same_work.py sb3 cartpole --threads 1
    python same_work.py sbx cartpole --burst 32

Install the peers in a virtual environment of their own. Compile time and warm-up are left out.
`--burst N` runs N updates in a row every N times as many steps: the same work, and SBX's fastest
way to do it. A peer's figure is its best over threads and bursts.
"""

import argparse
import importlib
import json
import time
import tomllib
from pathlib import Path

import gymnasium as gym
import numpy as np

MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))


class RandomGrid(gym.Env):
    """A 4x4 board with player, goal, pit and wall on random cells, as four one-hot planes."""

    observation_space = gym.spaces.Box(0.0, 1.0, (64,), np.float32)
    action_space = gym.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.player, self.goal, self.pit, self.wall = self.np_random.permutation(16)[:4].tolist()
        self.moves = 0
        return self.planes(), {}

    def step(self, action):
        row, column = divmod(self.player, 4)
        row, column = row + MOVES[action][0], column + MOVES[action][1]
        if 0 <= row < 4 and 0 <= column < 4 and row * 4 + column != self.wall:
            self.player = row * 4 + column
        self.moves += 1
        reward = {self.goal: 10.0, self.pit: -10.0}.get(self.player, -1.0)
        return self.planes(), reward, reward != -1.0, self.moves >= 50, {}

    def planes(self):
        planes = np.zeros(64, np.float32)
        planes[[self.player, 16 + self.goal, 32 + self.pit, 48 + self.wall]] = 1.0
        return planes


def make_env(name):
    if name == "gridworld-random":
        return RandomGrid()
    if name.startswith("ALE/"):
        import ale_py

        gym.register_envs(ale_py)
        frames = gym.wrappers.AtariPreprocessing(gym.make(name, frameskip=1))
        return gym.wrappers.FrameStackObservation(frames, 4)
    return gym.make(name)


def make_model(peer, work, burst, device):
    kind = work["agent"].upper().replace("-", "")
    library = "sb3_contrib" if kind == "QRDQN" else "stable_baselines3"
    pixels = work["hidden"] == "nature-cnn"
    network = {} if pixels else {"net_arch": work["hidden"]}
    if "atoms" in work:
        network["n_quantiles"] = work["atoms"]
    return getattr(importlib.import_module("sbx" if peer == "sbx" else library), kind)(
        "CnnPolicy" if pixels else "MlpPolicy",
        make_env(work["env"]),
        buffer_size=10_000,
        batch_size=work["batch"],
        learning_starts=work["warmup"] // 2,
        train_freq=work["steps_per_update"] * burst,
        gradient_steps=burst,
        policy_kwargs=network,
        seed=0,
        device=device,
    )


def measure_peer_rate(peer, work, burst, device):
    """Return the environment steps per second over `work["steps"]`, after the warm-up."""
    model = make_model(peer, work, burst, device)
    model.learn(work["warmup"])
    first_step, start = model.num_timesteps, time.perf_counter()
    model.learn(work["steps"], reset_num_timesteps=False)
    return (model.num_timesteps - first_step) / (time.perf_counter() - start)


def main():
    workloads = tomllib.loads((Path(__file__).parents[1] / "workloads.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", choices=["sb3", "sbx"])
    parser.add_argument("workload", choices=workloads)
    parser.add_argument("--threads", type=int, default=1, help="torch threads (sb3 only)")
    parser.add_argument("--burst", type=int, default=1)
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    work = workloads[args.workload]

    import torch

    torch.set_num_threads(args.threads)
    rate = measure_peer_rate(args.peer, work, args.burst, args.device)
    print(json.dumps({**vars(args), "steps_per_s": round(rate, 1)}))


if __name__ == "__main__":
    main()
