"""Checks settings as people write them, and lays them over each other."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from playground.errors import BadInput, nearest
from playground.settings.other_names import our_name
from playground.settings.schema import Settings, detail
from playground.settings.trust import Untrusted
from playground.settings.value_text import read_arguments, read_value
from playground_envs.arguments import storable

FORMAT = 4  # of all that a run stores. Its settings said nothing of this in format 1
_SHAPES = {
    "exploration": 'should be "schedule" or a number from 0 to 1',
    "convolutions": "should be layers such as 32x8/4 (channels x kernel / stride)",
    "env_args": "should be a table of key=value",
    "tasks": "should be a list of up to 26 tables, such as [{size = 4}, {size = 4, noise = 0.1}]",
}


def tidy_keys(
    values: Mapping[str, Any], known: Iterable[str], kind: str = "setting"
) -> dict[str, Any]:
    """Keys in any letter case, with dashes or spaces for underscores."""
    known, tidy = list(known), {}
    for key, value in values.items():
        name = re.sub(r"[-\s]+", "_", key.strip().lower())
        if name not in known:
            choices = f"Choose from {', '.join(known)}."
            meant = ours if (ours := our_name(name)) in known else None
            advice = nearest(
                meant or name,
                known,
                choices if len(known) < 20 else "See `playground train --help`.",
            )
            raise BadInput(f"There is no {kind} {key!r}. {advice}")
        if name in tidy:
            raise BadInput(f"The {kind} {name} is given twice. Keep one.")
        tidy[name] = value
    return tidy


def checked(values: Mapping[str, Any]) -> dict[str, Any]:
    """These settings alone, under their proper names and with their proper types."""
    if values.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise BadInput(
            f"This is in format {values['format']}, from a newer RL Playground. Upgrade to open it."
        )
    tidy = tidy_keys({k: v for k, v in values.items() if k != "format"}, Settings.model_fields)
    names = list(tidy)
    if hasattr(world := tidy.get("env"), "step") and not callable(world):
        raise BadInput(
            "env is one copy of a world, and a run needs several. Give its class, or a function "
            "that makes one."
        )
    # None asks for the preset's value, a world may be a function, and a name may await trust.
    as_given = {
        name: tidy.pop(name)
        for name, value in list(tidy.items())
        if value is None or isinstance(value, Untrusted) or (name == "env" and callable(value))
    }
    for name in ("env_args", "tasks", "changes"):
        if isinstance(tidy.get(name), str):
            tidy[name] = (
                read_arguments(tidy[name]) if name == "env_args" else read_value(tidy[name] or "[]")
            )
    try:
        typed = Settings(**tidy).model_dump(include=set(tidy))
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        rule = _SHAPES.get(name) or re.sub(
            r"^(Input|Value error,|List) |, (unable|got) .*| after validation.*", "", fault["msg"]
        )
        raise BadInput(f"{name} is {str(tidy[name])[:60]!r}, but {rule}.") from None
    for name in {"env_args", "tasks"} & set(typed):
        typed[name] = storable(typed[name])
    if "changes" in typed:
        typed["changes"] = sorted(map(_checked_change, typed["changes"]), key=lambda c: c["step"])
    typed |= as_given
    return {name: typed[name] for name in names}


def _checked_change(change: dict[str, Any]) -> dict[str, Any]:
    live = [name for name in Settings.model_fields if detail(name, "live")]
    values = tidy_keys(change, ["step", "without", *live], "mid-run setting")
    if "step" not in values:
        raise BadInput("A mid-run change has no step. Add one, such as step = 5000.")
    when, without = values.pop("step"), values.pop("without", [])
    if not isinstance(without, list) or not all(isinstance(key, str) for key in without):
        raise BadInput('A change\'s without lists world arguments to drop, such as ["noise"].')
    dropping = {"env_args": {}, "without": without} if without else {}
    return {"step": checked({"warmup_steps": when})["warmup_steps"], **dropping, **checked(values)}


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """The one rule for laying settings over others: later values win, and come later in the result.

    World arguments are laid over each other key by key.
    """
    values: dict[str, Any] = {}
    for layer in map(checked, layers):
        if layer.get("env_args") is not None:
            layer["env_args"] = (values.get("env_args") or {}) | layer["env_args"]
        values = {name: value for name, value in values.items() if name not in layer} | layer
    return values


def is_complete(values: Mapping[str, Any]) -> bool:
    """Whether these are all the settings of a run, as it stores them, and not a choice of some."""
    telling = "env agent hidden episode_limit env_args tasks tensorboard changes"
    return set(telling.split()) <= set(values)
