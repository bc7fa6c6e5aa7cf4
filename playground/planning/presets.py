"""The presets in `assets/presets`: reading them, choosing one, and applying it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from playground.errors import BadInput, nearest
from playground.paths import ASSETS
from playground.planning.agent_choice import AgentChoice
from playground.planning.agent_presets import WITHOUT_EPSILON, held, tuning
from playground.planning.board_presets import ON_LARGE_BOARDS, for_board
from playground.planning.naming import locate
from playground.settings.checking import layered
from playground.settings.schema import Settings

PLAIN, AUTO = "plain", "auto"
GENERAL = {
    PLAIN: "The textbook algorithm, with no extras.",
    AUTO: "One recipe for any world, fitted to its spaces and to random play.",
}


@dataclass(frozen=True)
class Preset:
    name: str
    about: str
    settings: dict[str, Any]
    agents: dict[str, dict[str, Any]] = field(default_factory=dict)  # what differs for each
    actions: Sequence[str] = ()
    inputs: Sequence[str] = ()

    @property
    def is_tuned(self) -> bool:
        """A preset named after its world is that world's default."""
        return bool(self.name == self.settings.get("env"))

    def values_for(self, agent: str) -> dict[str, Any]:
        """A table may name several agents, or `noisy` for any with noisy layers."""
        tables = (table for names, table in self.agents.items() if agent in names.split())
        return {name: value for table in tables for name, value in table.items()}


@cache
def presets() -> dict[str, Preset]:
    found = {}
    for path in sorted((ASSETS / "presets").glob("*.toml")):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        name = data.get("name", path.stem)
        found[name] = Preset(**data | {"name": name})
    return found


def choose_preset(values: dict[str, Any]) -> dict[str, Any]:
    """With `env` and `preset` settled. Either one that is left out follows from the other."""
    name = values.get("preset") and _preset_name(values["preset"])
    preset = presets().get(name or "")
    env = values.get("env", preset.settings["env"] if preset else Settings().env)
    values = values | locate(env, values.get("env_args", {}))
    return values | {"preset": name or (values["env"] if values["env"] in presets() else AUTO)}


def apply_preset(values: dict[str, Any], agent: AgentChoice | None) -> dict[str, Any]:
    """The user's values, laid over those of their agent and their preset."""
    preset = presets().get(values["preset"]) or Preset(values["preset"], "", {})
    if preset.name.startswith("gridworld-") and (for_size := for_board(values)):
        preset = replace(preset, settings=preset.settings | for_size, agents=ON_LARGE_BOARDS)
    tuned = dict(preset.settings)
    if tuned.get("env") != values["env"]:  # another world has other arguments and another bar
        tuned = {key: x for key, x in tuned.items() if key not in ("env_args", "solved_at")}
    if "steps" in values:  # the requested length replaces the preset's limit on episodes
        tuned.pop("episodes", None)
    if agent:
        tuned |= agent.entry.defaults
    if agent and preset.name != PLAIN:
        tuned |= tuning(agent.entry, tuned, values.get("steps"))
    if (tuned | values).get("noisy"):
        tuned |= WITHOUT_EPSILON | preset.values_for("noisy")
    tuned |= preset.values_for(agent.base if agent else tuned.get("agent", ""))
    return layered(tuned, values) | (held(agent.entry) if agent else {})


def _preset_name(name: str) -> str:
    names = {known.lower(): known for known in (*GENERAL, *presets())}
    if name.lower() not in names:
        advice = nearest(name, names.values(), "Run `playground list` to see them all.")
        raise BadInput(f"There is no preset {name!r}. {advice}")
    return names[name.lower()]
