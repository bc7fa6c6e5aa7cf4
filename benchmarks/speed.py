"""The playground beside Stable-Baselines3, SBX and rejax. It takes 40 minutes, on a quiet machine.

python benchmarks/speed.py            every table
python benchmarks/speed.py same-work  one of solve, same-work and seeds, and then any of its rows
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

from results import FRESH_SEEDS, measured, table

HERE = Path(__file__).parent
PEERS, TURNS = ("sb3", "sbx"), 5
TRAIN = """
import json, os, sys, playground
os.environ["PLAYGROUND_HOME"] = sys.argv[2]
print(json.dumps([playground.train(**run).as_json() for run in json.loads(sys.argv[1])]))
"""


def peers_python():
    python = HERE.parent / ".venv-peers/bin/python"
    if not (done := python.with_name("installed")).exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        torch = "torch==" + version("torch").partition("+")[0]
        for what in (
            [torch],
            ["-r", HERE / "peers/requirements.txt"],
        ):
            subprocess.run([python, "-m", "pip", "install", "-q", *what], check=True)
        done.touch()
    return python


def output(*command):
    # Where these are set they pin OpenBLAS to old kernels, for us and the peers alike.
    variables = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    done = subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def peer(script, *words):
    return output(peers_python(), HERE / "peers" / script, *words)


def ours(*runs):
    """Trains with each of these settings in turn, in a new process, so that nothing is warm."""
    with tempfile.TemporaryDirectory() as home:
        return output(sys.executable, "-c", TRAIN, json.dumps(runs), home)


def chosen(file, names):
    tables = tomllib.loads((HERE / file).read_text())
    return [(name, tables[name]) for name in names or tables]


def time_to_solve(device, reuse, peers, names):
    rows, ratios = [], []
    for env, task in chosen("solve.toml", names):
        rules = {
            "stop_at": task["solved"],
            "eval_every": task["every"],
            "eval_episodes": 20,
            "eval_seed": 10_000,
        }
        runs = [
            ours({"env": env, "agent": task["agent"], "seed": seed, "device": device} | rules)[0]
            for seed in FRESH_SEEDS
        ]
        results = {"ours": [(run["train_seconds"], run["score"] >= task["solved"]) for run in runs]}
        for name in peers:
            runs = [
                measured(
                    ("solve", name, env, s),
                    partial(peer, "solve.py", name, env, "--seed", s),
                    reuse,
                )
                for s in FRESH_SEEDS
            ]
            results[name] = [(run["seconds"], run["solved"]) for run in runs]
        medians = {
            name: statistics.median(seconds for seconds, _ in runs)
            for name, runs in results.items()
        }
        ratios.append(min(medians[name] for name in peers) / medians["ours"])
        cells = [
            f"{medians[name]:.2f} s ({sum(solved for _, solved in runs)}/5)"
            for name, runs in results.items()
        ]
        rows.append([env, *cells, f"{ratios[-1]:.1f}×"])
    rows.append(
        ["Geometric mean", "", *[""] * len(peers), f"{statistics.geometric_mean(ratios):.1f}×"]
    )
    table(["Time to solve (seeds solved)", "Playground", *map(str.upper, peers), "Ratio"], rows)


def get_workload_settings(work):
    return {
        "env": work["env"],
        "agent": work["agent"],
        "preset": "plain",
        "hidden": [512] if work["hidden"] == "nature-cnn" else work["hidden"],
        "batch_size": work["batch"],
        "steps_per_update": work["steps_per_update"],
        "replay_size": 10_000,
        "warmup_steps": work["warmup"] // 2,
        "exploration_steps": work["warmup"],
        "eval_every": 0,
        "eval_episodes": 1,
    } | ({"atoms": work["atoms"]} if "atoms" in work else {})


def our_seconds(work, device):
    """The times of two saved runs: one that ends with the warm-up, and a whole one."""
    settings = get_workload_settings(work) | {"device": device}
    short, whole = (settings | {"steps": work["warmup"] + more} for more in (0, work["steps"]))
    return [run["train_seconds"] for run in ours(short, short, whole)[1:]]  # the first is cold


def peer_rate(library, name, threads, burst, reuse):
    timing = partial(peer, "same_work.py", library, name, "--threads", threads, "--burst", burst)
    return measured(("same-work", library, name, threads, burst), timing, reuse)["steps_per_s"]


def same_work(device, reuse, peers, names):
    ways = {"sb3": [(1, 1), (2, 1), (2, 8)], "sbx": [(1, 8), (1, 32), (1, 128)]}  # threads, burst
    rows, ratios = [], []
    for name, work in chosen("workloads.toml", names):
        lacking = "sbx" if work["agent"] == "qr-dqn" else None
        best, tries = dict.fromkeys(peers, 0), []
        for turn in range(3):  # taking turns, so that a slow spell of the machine falls on all
            for library in peers:
                takes_minutes = (library, name) == ("sbx", "breakout")
                if library != lacking and (turn == 1 or not takes_minutes):
                    rate = peer_rate(library, name, *ways[library][turn], reuse)
                    best[library] = max(best[library], rate)
            tries.append(our_seconds(work, device))
        short, whole = map(min, zip(*tries, strict=True))
        rate = work["steps"] / (whole - short)
        ratios.append(rate / max(best.values()))
        rows.append(
            [
                name,
                *(f"{value:,.0f}" if value else "none" for value in (rate, *best.values())),
                f"{ratios[-1]:.2f}×",
            ]
        )
    rows.append(
        ["Geometric mean", "", *[""] * len(peers), f"{statistics.geometric_mean(ratios):.2f}×"]
    )
    table(["Same work (steps a second)", "Playground", *map(str.upper, peers), "Ratio"], rows)


def many_seeds(device, *_):
    """Whole commands. rejax gets a process on each core, and the three take turns."""
    seeds, steps, cores = 40, 24_000, sorted(os.sched_getaffinity(0))
    same = (
        f"--seeds {seeds} --vary learning_rate=1e-3 --steps {steps} --preset plain "
        "--steps-per-update 4 --warmup-steps 1000 --eval-every 0 "
        f"--replay-size {steps} --target-every 62 --exploration-steps {steps // 5}"
    )
    default = "--seeds 20 --vary replay=on,off target_network=on,off"

    def compare(words):
        with tempfile.TemporaryDirectory() as out:
            common = "--env", "CartPole-v1", "--device", device, "--out", out, "--json"
            output(sys.executable, "-m", "playground", "compare", *words.split(), *common)

    def rejax():
        share = peers_python(), HERE / "peers/seeds.py", seeds // len(cores), steps
        with ThreadPoolExecutor(len(cores)) as threads:
            list(threads.map(lambda core: output("taskset", "-c", core, *share), cores))

    def seconds(command):
        started = time.perf_counter()
        command()
        return time.perf_counter() - started

    commands = {
        f"rejax, {seeds} seeds": rejax,
        f"The same work, {seeds} seeds": partial(compare, same),
        "The default four arms, 20 seeds": partial(compare, default),
    }
    turns = [list(map(seconds, commands.values())) for _ in range(TURNS)]
    rows = []
    for name, times in zip(commands, zip(*turns, strict=True), strict=True):
        # Each against its own turn's rejax, since the machine drifts between turns.
        ratios = [turn[0] / own for turn, own in zip(turns, times, strict=True)]
        spread = f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
        rows.append([name, f"{statistics.median(times):.1f}", spread])
    table(["Many seeds", "Seconds", "Speed against rejax's command (range)"], rows)


def main():
    tables = {"solve": time_to_solve, "same-work": same_work, "seeds": many_seeds}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="?", choices=tables)
    parser.add_argument("rows", nargs="*")
    parser.add_argument(
        "--device", default="cpu", help="the playground's; the peers take a GPU if they see one"
    )
    parser.add_argument("--reuse", action="store_true", help="keep the peers' earlier results")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    args = parser.parse_args()
    for name, measure in tables.items():
        if args.only in (None, name):
            measure(args.device, args.reuse, args.peers, args.rows)


if __name__ == "__main__":
    main()
