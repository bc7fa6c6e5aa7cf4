"""The settings schema. The form, the flags, the TOML reader and the reference all come from it."""

import math
import re
from itertools import accumulate
from typing import Any, cast

from pydantic import ConfigDict

from playground.settings import agent_fields as agent
from playground.settings import main_fields as main
from playground.settings import run_fields as run


class Settings(
    run.Stored, run.Engine, run.ScoringAndLimits, run.Curriculum, run.World,
    agent.Exploration, agent.ReplayAndTarget, agent.Learning, agent.Network, agent.Agent,
    main.Key, main.Main,  # the fields come in the reverse of this order
):  # fmt: skip
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True
    )

    @property
    def kernels(self) -> list[tuple[int, int, int, int]]:
        """Channels, kernel, stride and padding of each convolution."""
        parts = (re.findall(agent.KERNEL, layer)[0] for layer in self.convolutions)
        return [(int(c), int(k), int(s), int(p or 0)) for c, k, s, p in parts]

    @property
    def rollout_size(self) -> int:
        return self.num_envs * self.rollout_steps

    def task_args(self, task: int) -> dict[str, Any]:
        return {**self.env_args, **self.tasks[task]} if self.tasks else self.env_args

    def task_at(self, step: int) -> int:
        """The task that this step was taken in."""
        return (
            min(max(step - 1, 0) // self.steps_per_task, len(self.tasks) - 1) if self.tasks else 0
        )

    def after(self, change: dict[str, Any]) -> "Settings":
        """With one mid-run change made. Its world arguments join those not named in `without`."""
        values = {name: value for name, value in change.items() if name not in ("step", "without")}
        if "env_args" in values:
            dropped = change.get("without", ())
            kept = {key: value for key, value in self.env_args.items() if key not in dropped}
            values["env_args"] = kept | values["env_args"]
        return self.but(**values)

    def stages(self, before: float = math.inf) -> list["Settings"]:
        """The settings at the start, and after each change that comes before this step."""
        changes = (change for change in self.changes if change["step"] < before)
        return list(accumulate(changes, Settings.after, initial=self))

    def but(self, **values: Any) -> "Settings":
        """A copy with values that are already known to be valid."""
        return self.model_copy(update=values)

    def for_each_step(self) -> "Settings":
        """These very fields, without the methods. pydantic makes each read five times as slow."""
        fields = _Fields()
        fields.__dict__ = vars(self)
        return cast(Settings, fields)


class _Fields:
    pass


class LiveSettings(Settings):
    """A run's one copy, shared by all its parts, so that a mid-run change reaches them all."""

    model_config = ConfigDict(frozen=False)

    def apply(self, change: dict[str, Any]) -> None:
        vars(self).update(self.after(change))


def group_of(name: str) -> str:
    """The heading that a setting stands under."""
    group = next(base for base in Settings.__bases__ if name in base.__annotations__)
    return re.sub(r"\B(?=[A-Z])", " ", group.__name__).capitalize()


def description(name: str) -> str:
    return " ".join(str(Settings.model_fields[name].description).split())


def detail(name: str, key: str) -> Any:
    """A setting's `only` or `live`."""
    extra: Any = Settings.model_fields[name].json_schema_extra
    return extra[key]


def task_name(task: int) -> str:
    return chr(ord("A") + task)
