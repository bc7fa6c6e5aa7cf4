"""Train each default preset on fresh seeds and score its final weights. All of it takes two hours.

python benchmarks/worlds.py                  every row
python benchmarks/worlds.py Taxi book        the rows whose names match these patterns
"""

import argparse
import re
import shutil
import statistics
import time
from functools import partial
from itertools import product

from results import FOLDER, FRESH_SEEDS, measured, table

import playground

# name: settings, score to reach, seconds allowed, seeds, scoring episodes
ROWS = {
    "gridworld-static": ({}, 4, 60, 5, 1),
    "gridworld-random": ({}, "99.5% won", 30, 5, 1),
    "CartPole-v1": ({}, 475, 60, 5, 100),
    "Pendulum-v1": ({}, -200, 60, 5, 100),
    "FrozenLake-v1": ({}, 0.7, 30, 3, 1000),
    "Taxi-v4": ({}, 7.5, 60, 3, 1000),
    "Acrobot-v1": ({}, -85, 30, 3, 100),
    "MountainCar-v0": ({}, -110, 60, 3, 100),
    "LunarLander-v3": ({}, 240, 120, 3, 100),
    "MountainCarContinuous-v0": ({}, 92, 60, 3, 100),
    "LunarLanderContinuous-v3": ({}, 230, 180, 3, 100),
    "pixel-gridworld": ({}, 22, 900, 1, 30),
    "BipedalWalker-v3 DDPG": ({"env": "BipedalWalker-v3", "agent": "ddpg"}, 200, 1200, 1, 30),
    "BipedalWalker-v3 TD3": ({"env": "BipedalWalker-v3", "agent": "td3"}, 300, 1200, 1, 30),
    "ALE/Breakout-v5": ({"env": "ALE/Breakout-v5", "threads": 1}, 35, 720, 2, 30),
    "ALE/Pong-v5": ({"env": "ALE/Pong-v5", "threads": 1}, 15, 1200, 2, 30),
    "book-replay": ({"preset": "book-replay"}, "", "", 3, 1),
    "book-target": ({"preset": "book-target"}, "", "", 3, 1),
}
AUTO = {
    "CartPole-v1": 475,
    "Acrobot-v1": -100,
    "MountainCar-v0": -120,
    "LunarLander-v3": 200,
    "Taxi-v4": 7.5,
    "FrozenLake-v1": 0.7,
    "CliffWalking-v1": -13,
    "Pendulum-v1": -200,
    "MountainCarContinuous-v0": 90,
    "LunarLanderContinuous-v3": 200,
}
for env, goal in AUTO.items():
    episodes = 1000 if env in ("Taxi-v4", "FrozenLake-v1") else 100
    ROWS[f"auto {env}"] = ({"env": env, "preset": "auto"}, goal, 60, 3, episodes)
for game in ("Boxing", "SpaceInvaders"):
    ROWS[f"game {game}"] = ({"env": f"ALE/{game}-v5", "threads": 1}, "", "", 1, 30)
COURSE = {
    "q-table sarsa-table": {"CliffWalking-v1": ("-13, and safe", 10)},
    "pqn c51 qr-dqn rainbow": {"CartPole-v1": (475, 10), "LunarLander-v3": (200, 90)},
    "sac": {"Pendulum-v1": (-200, 10), "LunarLanderContinuous-v3": (230, 90)},
}
for agents, goals in COURSE.items():
    for agent, (env, (goal, seconds)) in product(agents.split(), goals.items()):
        ROWS[f"course {agent} {env}"] = ({"env": env, "agent": agent}, goal, seconds, 5, 100)


def train_and_score(name, seed):
    settings, *_, episodes = ROWS[name]
    out = FOLDER / f"{name.replace('/', '-').replace(' ', '-')}-{seed}"
    shutil.rmtree(out, ignore_errors=True)
    started = time.process_time()
    run = playground.train(**settings or {"env": name}, seed=seed, out=out)
    times = {"wall_seconds": run.wall_seconds, "cpu_seconds": time.process_time() - started}
    return playground.evaluate(run.path, episodes=episodes) | times | {"steps": run.steps}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--reuse", action="store_true", help="keep results measured earlier")
    args = parser.parse_args()
    rows = []
    for name, (_, goal, allowed, seeds, _) in ROWS.items():
        if args.words and not any(re.search(word, name) for word in args.words):
            continue
        runs = [
            measured(("worlds", name, seed), partial(train_and_score, name, seed), args.reuse)
            for seed in FRESH_SEEDS[:seeds]
        ]
        each = [f"{run['won']:.2%}" if "won" in run else f"{run['score']:.4g}" for run in runs]
        score, predicted, true, steps, wall, cpu = (
            statistics.median(run[key] for run in runs)
            for key in (
                "score",
                "predicted_value",
                "true_value",
                "steps",
                "wall_seconds",
                "cpu_seconds",
            )
        )
        rows.append(
            [
                name,
                goal,
                f"{score:.4g}",
                ", ".join(each),
                f"{predicted:.3g} / {true:.3g}",
                f"{steps:,}",
                f"{wall:.0f}",
                f"{cpu:.0f}",
                allowed,
            ]
        )
    table(
        [
            "World",
            "Goal",
            "Median",
            "Each seed",
            "Predicted / true",
            "Steps",
            "Seconds",
            "CPU seconds",
            "Allowed",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
