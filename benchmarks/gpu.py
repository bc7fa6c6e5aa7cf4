"""Tests and measurements that need an NVIDIA GPU. They need no Qt, and run on Python 3.12 too.

python benchmarks/gpu.py [tests] [worker] [comparison] [speed] [auto] [atari]
python benchmarks/gpu.py --device cpu --brief     checks the benchmark itself
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
import traceback
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A GPU host may have the checkout without the package installed.
SOURCES = [str(HERE.parent / root) for root in (".", "envs", "agents")]
sys.path += SOURCES
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *SOURCES]))

import torch
from peers.same_work import measure_peer_rate
from results import table
from speed import get_workload_settings, output

from playground.engine.devices import get_unavailable_reason
from playground.live.run import LiveRun
from playground.live.worker import Worker
from playground.planning.plan import make_plan
from playground.training.device_selection import select_device
from playground.training.session import Session

COMMAND = [sys.executable, "-m", "playground"]
ENGINES = {"cuda": {"cuda-graph"}, "cpu": {"traced", "onednn"}}
TIMEOUT_SECONDS = 240  # for a reply from the worker thread
MAX_SLOWDOWN = 1.15  # `auto` fails if the other device is faster by more than this timing noise


def run_tests(device, brief):
    name = "test_cuda.py" if device == "cuda" else "test_cuda_capture.py"
    options = ["-q", "-p", "no:pytest-qt", "-p", "no:cacheprovider"]
    options += ["-k", "destroyed"] if brief else ["--numprocesses", "4"]
    command = [sys.executable, "-m", "pytest", *options, f"tests/engine/{name}"]
    subprocess.run(command, cwd=HERE.parent, check=True)


class Window:
    """Gives the worker thread the commands that the window does."""

    def __init__(self):
        self.worker = Worker()

    def ask(self, work, *args):
        return self.worker.submit(work, *args).result(TIMEOUT_SECONDS)

    def open(self, begin):
        live = self.ask(lambda: LiveRun(begin()))
        live.activity.hold_at = 0
        self.worker.begin(live.activity)
        return live

    def run_to(self, live, step):
        live.activity.hold_at, deadline = step, time.monotonic() + TIMEOUT_SECONDS
        while not live.activity.done.done() and live.status.step < step:
            assert time.monotonic() < deadline, "the worker stalled"
            live.show_weights(live.status.weights)
            time.sleep(0.01)
        if live.activity.done.done():
            live.activity.done.result()
        assert live.trainer.learner.engine.name in ENGINES[live.trainer.device.type]
        assert not live.trainer.notes, live.trainer.notes


def check_worker(device, brief):
    window, rows = Window(), []
    short = {"steps": 1600, "warmup_steps": 200, "eval_every": 0, "eval_episodes": 1}
    runs = [
        {"env": "gridworld-static" if brief else "gridworld-random"},
        {"env": "Pendulum-v1", "agent": "td3", **short},
        {"env": "pixel-gridworld", **short},
        {"env": "Pendulum-v1", "agent": "sac", **short},
        {"env": "Blackjack-v1", "agent": "sarsa-table", "replay": True, **short},
        *({"env": "CartPole-v1", "agent": agent, **short} for agent in ("qr-dqn", "rainbow")),
    ]
    for settings in runs[:2] if brief else runs:
        plan = make_plan(settings | {"device": device})
        live, step = window.open(lambda plan=plan: Session.start(plan)), plan.settings.warmup_steps
        for change in ("replay", "target_network") * 2:
            window.run_to(live, step := step + 150)
            window.ask(live.change, {change: not getattr(live.status.settings, change)})
        window.run_to(live, step + 150)
        explanations, _ = window.ask(live.explain_next_burst).result(TIMEOUT_SECONDS)
        for e in explanations:
            assert math.isclose(e.target, e.reward + e.discount * e.next_value, abs_tol=0.01), e
        assert window.ask(live.buffer_contents).held
        for other in ("cpu", device):
            window.worker.end(live.activity).result(TIMEOUT_SECONDS)
            live = window.open(lambda p=live.path, d=other: Session.resume(p, False, {"device": d}))
            window.run_to(live, live.status.step + 100)
        window.run_to(live, math.inf)
        run = live.session.result()
        assert run.device == device and (run.won is None or run.won > 0.95), run
        rows.append(
            [
                f"{plan.agent.name} on {settings['env']}",
                run.engine,
                f"{run.updates:,}",
                f"{run.score:.2f}",
            ]
        )
    window.worker.close()
    table(["Toggled, explained and resumed", "Engine", "Updates", "Score"], rows)


def check_comparison(device, brief):
    world = "--env", "gridworld-static" if brief else "gridworld-random", "--device", device
    run = output(*COMMAND, "train", *world, "--json")
    assert run["engine"] in ENGINES[device] and run["won"] > 0.95, run
    arms = "--vary", "agent=dqn,double-dueling-dqn", "--seeds", 1 if brief else 3
    found = output(*COMMAND, "compare", *world, *arms, "--workers", 2, "--json")
    for folder in (folder for arm in found["arms"] for folder in arm["runs"]):
        record = json.loads(Path(folder, "run.json").read_text(encoding="utf-8"))
        assert record["engine"] in ENGINES[device] and record["scores"]["won"] > 0.95, record
    print(f"Alone: {run['won']:.1%} won in {run['train_seconds']:.1f} s. {found['conclusion']}\n")


def measure_same_work(device, brief):
    workloads, rows, ratios = tomllib.loads((HERE / "workloads.toml").read_text()), [], []
    for name in ["cartpole"] if brief else workloads:
        work = workloads[name]
        if work["agent"] == "qr-dqn" and not find_spec("sb3_contrib"):
            continue
        rate = measure_steps_per_second(get_workload_settings(work) | {"device": device}, brief)
        torch.set_num_threads(2)
        peer_work = work | {"warmup": 400, "steps": 100 if brief else 600}
        peer_rate = max(
            measure_peer_rate("sb3", peer_work, burst, device) for burst in [1, 8][brief:]
        )
        ratios.append(rate / peer_rate)
        rows.append([name, f"{rate:,.0f}", f"{peer_rate:,.0f}", f"{ratios[-1]:.1f}×"])
    rows.append(["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}×"])
    table([f"Same work on {device} (steps a second)", "Playground", "SB3", "Ratio"], rows)


def measure_steps_per_second(settings, brief):
    """Time whole blocks of updates in a run that is being saved, after its warm-up."""
    session = Session.start(make_plan(settings | {"steps": 10**7, "eval_every": 0}))
    steps, progress = session.steps(), session.trainer.progress
    while progress.updates < 8:
        next(steps)
    first_step, start = progress.step, time.perf_counter()
    while time.perf_counter() < start + (0.1 if brief else 1.5) or progress.owed_steps:
        next(steps)
    rate = (progress.step - first_step) / (time.perf_counter() - start)
    session.abandon()
    assert not session.notes, session.notes
    return rate


def check_auto_device(device, brief):
    """Compare the device that `auto` selects for a long run with real training on both."""
    plain = {"preset": "plain", "warmup_steps": 300, "replay_size": 10_000}
    presets = ["CartPole-v1", "gridworld-random", "LunarLander-v3", "Pendulum-v1"]
    runs = {env: {"env": env} for env in presets} | {
        f"CartPole-v1, {width}×{width}": plain | {"env": "CartPole-v1", "hidden": [width] * 2}
        for width in (64, 256, 1024)
    }
    runs |= {env: {"env": env, "warmup_steps": 300} for env in ("BipedalWalker-v3", "ALE/Pong-v5")}
    runs["pixel-gridworld"] = {"env": "pixel-gridworld", "warmup_steps": 300}
    rows, misselected = [], []
    for name, settings in list(runs.items())[: 1 if brief else None]:
        selected = select_device(make_plan(settings | {"steps": 10**7})).device.type
        rates = {
            other: measure_steps_per_second(settings | {"device": other}, brief)
            for other in ("cpu", device)
        }
        rows.append([name, f"{rates['cpu']:,.0f}", f"{rates[device]:,.0f}", selected])
        if max(rates.values()) > MAX_SLOWDOWN * rates.get(selected, math.inf):
            misselected.append(name)
    table(["Steps a second", "cpu", device, "auto selects"], rows)
    assert not misselected, f"auto selected the slower device for {misselected}"


def train_atari(device, brief):
    """Train Pong's preset on defaults, for a fraction of its length."""
    limit = ["--steps", 300, "--warmup-steps", 200, "--episode-limit", 50] if brief else []
    options = limit or ["--max-seconds", 60]
    run = output(*COMMAND, "train", "--env", "ALE/Pong-v5", *options, "--json")
    assert run["engine"] in ENGINES[device], run
    rate = run["steps"] / run["train_seconds"]
    row = run["engine"], f"{run['steps']:,}", f"{rate:,.0f}", f"{run['score']:.1f}"
    table(["Pong's engine", "Steps", "Steps a second", "Score"], [row])


def main():
    parts = {
        "tests": run_tests,
        "worker": check_worker,
        "comparison": check_comparison,
        "speed": measure_same_work,
        "auto": check_auto_device,
        "atari": train_atari,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--device", choices=ENGINES, default="cuda")
    parser.add_argument("--brief", action="store_true", help="too short for its times to count")
    args, failed = parser.parse_args(), []
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    if reason := get_unavailable_reason(args.device):
        sys.exit(f"{reason}. With --device cpu, this checks the benchmark itself.")
    where = torch.cuda.get_device_name() if args.device == "cuda" else "the CPU"
    for name in args.parts or parts:
        print(f"## {name}, on {where}, with torch {torch.__version__}\n", flush=True)
        try:  # one failure must not skip the remaining parts
            parts[name](args.device, args.brief)
        except (Exception, SystemExit):
            traceback.print_exc()
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["PLAYGROUND_HOME"] = home
        main()
