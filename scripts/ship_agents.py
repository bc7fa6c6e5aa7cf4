"""Copies trained agents from the results of benchmarks/worlds.py into assets/agents.

python scripts/ship_agents.py [lander] [walker] [breakout] [pong]
"""

import shutil
import sys
from pathlib import Path

from playground.paths import ASSETS
from playground.runs.stored import SNAPSHOTS, StoredRun

RESULTS = Path(__file__).parents[1] / "benchmarks/results"
# folder: name, result, and the most snapshots to keep
AGENTS = {
    "lander": ("Lunar lander", "LunarLander-v3-1001", 8),
    "walker": ("Walker", "BipedalWalker-v3-TD3-1001", 6),
    "breakout": ("Breakout", "ALE-Breakout-v5-1001", 0),
    "pong": ("Pong", "ALE-Pong-v5-1001", 0),
}

for folder in sys.argv[1:] or AGENTS:
    name, result, snapshots = AGENTS[folder]
    target = ASSETS / "agents" / folder
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(
        RESULTS / result, target, ignore=shutil.ignore_patterns("checkpoint*", "replay")
    )
    run = StoredRun(target)
    run.record.folder = ""
    run.rename(name)
    (target / ".lock").unlink(missing_ok=True)
    steps = run.snapshot_steps()
    kept = steps[:: -(-len(steps) // snapshots)] if snapshots else []
    for step in set(steps) - set(kept):
        (target / SNAPSHOTS / f"{step}.safetensors").unlink()
