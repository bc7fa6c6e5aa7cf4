"""Long checks that nothing is lost and that every world works or is refused.

python benchmarks/reliability.py [kills] [actions] [worlds]
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import gymnasium as gym

import playground
from playground.evaluation.player import Player
from playground.planning.plan import make_plan
from playground.runs.stored import StoredRun
from playground.system.interrupts import finish
from playground.training.trainer import Trainer
from playground_envs.ids import family, register_atari

POLE = {"env": "CartPole-v1", "steps": 12_000, "eval_episodes": 2}
SHORT = POLE | {"steps": 6000, "replay_size": 3000}
BOARDS = [{"board": "..../G..X/..#./...."}, {"board": "..../X..G/..#./...."}]
CURRICULUM = {"env": "gridworld-player", "tasks": BOARDS, "steps": 6000, "replay_size": 500}
VICTIMS = [
    POLE | {"prioritized": True, "replay_size": 3000},
    POLE | {"agent": "pqn", "steps": 24_000},
    *(SHORT | {"agent": agent} for agent in ("c51", "qr-dqn", "rainbow")),
    SHORT | {"env": "Pendulum-v1", "agent": "sac"},
    {"env": "CliffWalking-v1", "agent": "sarsa-table", "steps": 6000, "eval_every": 0},
    CURRICULUM | {"replay_keeps": "reservoir", "protect": "rehearsal"},
    CURRICULUM | {"protect": "ewc"},
    {"env": "ALE/Pong-v5", "steps": 2000, "warmup_steps": 500, "num_envs": 2, "episode_limit": 300},
]
# Checkpoints as often as it can, so that many kills land in the middle of one.
VICTIM = """
import json, sys, playground, playground.training.session
playground.training.session.CHECKPOINT_SECONDS, playground.training.session.FLUSH_SECONDS = 0, 0.02
playground.train(**json.loads(sys.argv[1]), out=sys.argv[2])
"""


def kill(settings, out, seconds):
    """The status of a run that is killed so long after its folder appears."""
    with subprocess.Popen([sys.executable, "-c", VICTIM, json.dumps(settings), out]) as process:
        while not out.exists():
            time.sleep(0.001)
        time.sleep(seconds)
        process.kill()
    return StoredRun(out).status


def kills(folder):
    def results(path):
        return [
            (path / name).read_bytes()
            for name in ("metrics.csv", "final.safetensors", "best.safetensors")
        ]

    wholes = [playground.train(**x, out=folder / f"whole-{n}") for n, x in enumerate(VICTIMS)]
    generator = random.Random(0)
    for index in range(50):
        settings, whole = VICTIMS[index % len(VICTIMS)], wholes[index % len(VICTIMS)]
        out = folder / f"killed-{index}"
        while (
            status := kill(settings, out, generator.uniform(0, whole.train_seconds))
        ) == "finished":
            shutil.rmtree(out)  # the kill came too late to count
        assert status == "interrupted", (out, status)
        playground.load(out)
        assert results(playground.resume(out).path) == results(whole.path), out
    print(
        "50 kills: every run opened, and resumed to the same metrics and weights as an unbroken "
        "one."
    )


def actions(_):
    test = "tests/gui/train/test_page.py::test_random_actions_end_cleanly"
    environment = os.environ | {"ACTION_SEQUENCES": "200"}
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--numprocesses", "auto", test],
        cwd=Path(__file__).parents[1],
        env=environment,
        check=True,
    )


def worlds(_):
    register_atari()
    sizes = {
        "steps": 200,
        "warmup_steps": 180,
        "batch_size": 4,
        "replay_size": 300,
        "num_envs": 1,
        "eval_every": 0,
    }
    outcomes = Counter()
    for env in list(gym.registry):
        try:
            trainer = Trainer(plan := make_plan({"env": env, **sizes}))
        except playground.BadInput as refusal:
            print(f"refused: {refusal}")
            outcomes[family(env), "refused"] += 1
            continue
        finish(trainer.train())
        assert trainer.learner.learn(0, trainer.agent.period, 1.0)
        with closing(Player(plan.world, plan.interface, plan.settings, plan.world.args)) as player:
            outcomes[
                family(env),
                "trains, no picture" if player.picture() is None else "trains and draws",
            ] += 1
    print(
        *(f"{kind}: {count} {outcome}" for (kind, outcome), count in sorted(outcomes.items())),
        sep="\n",
    )


if __name__ == "__main__":
    for part in (kills, actions, worlds):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
