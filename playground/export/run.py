"""Saves part of a run as a file, chosen by the file's extension. The window draws the plots."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.errors import BadInput
from playground.export.files import save_file
from playground.export.table import TableRun, runs_of_comparison, save_table
from playground.export.video import save_gif, save_mp4
from playground.planning.agent_choice import AgentChoice
from playground.planning.plan import Plan
from playground.runs.stored import FINAL, INDEX, StoredRun
from playground.settings.files import to_toml

if TYPE_CHECKING:
    from playground.evaluation.player import Player

MOST_FRAMES = 3000


def export_run(
    folder: Path,
    file: Path,
    weights: str | bytes = FINAL,
    trust: bool = False,
    visit: tuple[str, Any] | None = None,
    camera: "Callable[[Player, Plan], Callable[[], np.ndarray]] | None" = None,
) -> None:
    """`weights` names a file of the run, or is one's contents.

    `visit` is another world's name and arguments, for an episode to be played in. `camera` makes
    what draws each of its frames, in place of the world's own drawing.
    """
    kind = file.suffix.lower()
    if (folder / INDEX).exists():
        if kind != ".csv":
            raise BadInput(
                "A comparison exports as .png, .svg or .csv, and a lesson as .pdf too. "
                f"For {kind}, give one of the run folders in it."
            )
        return save_table(runs_of_comparison(folder), file)
    run = StoredRun(folder)
    if kind == ".toml":
        return save_file(file, to_toml(run.settings).encode())
    if kind == ".csv":
        return save_table([TableRun({}, run.path)], file)
    from playground.evaluation.loading import load_policy  # the rest need torch

    policy = load_policy(run, weights, trust)
    if kind == ".onnx":
        from playground.export.onnx_policy import policy_as_onnx

        return save_file(file, policy_as_onnx(policy))
    from playground.evaluation.evaluate import other_world, own_world
    from playground.evaluation.player import Player

    world, settings = other_world(policy, *visit) if visit else own_world(run, policy, trust)
    args = settings.task_args(settings.task_at(run.record.steps))
    with closing(Player(world, policy.interface, settings, args)) as player:
        player.policy, save = policy, save_gif if kind == ".gif" else save_mp4
        plan = Plan(settings, world, policy.interface, AgentChoice(run.base_agent))
        shoot = camera(player, plan) if camera else player.own_picture
        return save((shoot for _ in player.play(MOST_FRAMES)), world.frames_per_second, file)
