"""Which stored runs a comparison may count as its own."""

from itertools import count
from pathlib import Path

from playground.errors import BadInput
from playground.planning.plan import Plan
from playground.runs.stored import StoredRun
from playground.settings.files import to_toml
from playground.settings.schema import Settings

_CHOSEN_AT_THE_START = {"burst": 0, "threads": 0, "precision": "auto"}  # a run stores its choice


def is_reusable(plan: Plan) -> bool:
    """A user's code can read anything, so its runs can never be known to be the same."""
    return plan.world.is_known and plan.agent.code is None


def fingerprint(settings: Settings) -> str:
    """The same for the settings that a run was given and for those that it stored."""
    return to_toml(settings.but(**_CHOSEN_AT_THE_START))


def place(folder: Path, stem: str, wanted: Settings, may_reuse: bool) -> tuple[Path, bool]:
    """A finished run to reuse, or else a name that no run has."""
    finished = None
    for number in count(1):
        path = folder / (stem if number == 1 else f"{stem}-{number}")
        if not (path.exists() or path.is_symlink()):
            break
        try:
            run = StoredRun(path)
            if may_reuse and run.record.status == "finished" and not _differing(run, wanted):
                finished = path
        except BadInput:
            continue
    return (finished, True) if finished else (path, False)


def _differing(run: StoredRun, wanted: Settings) -> set[str]:
    return {
        name
        for name, value in wanted
        if getattr(run.settings, name) != value
        and (name, value) not in _CHOSEN_AT_THE_START.items()
        and not (name == "precision" and not run.interface.has_images)
    }
