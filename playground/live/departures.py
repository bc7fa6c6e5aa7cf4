"""Where the user's settings leave the preset's."""

from collections.abc import Mapping
from typing import Any

from playground.errors import BadInput
from playground.planning.applicability import unmet
from playground.planning.plan import Plan, make_plan
from playground.planning.sizing import burst_length, thread_count
from playground.settings.checking import is_complete
from playground.settings.schema import Settings

SUBJECT = "env", "env_args", "tasks", "agent", "preset"  # which world and which agent, not how
_PRESETS: dict[str, Settings] = {}  # planning a user's world runs their code, which may be slow


def subject_of(asked: Mapping[str, Any]) -> dict[str, Any]:
    return {name: asked[name] for name in SUBJECT if name in asked}


def preset_settings(plan: Plan, asked: Mapping[str, Any]) -> Settings:
    """What the run would have had, with only its subject asked for."""
    subject = subject_of(asked)
    if len(subject) == len(asked):
        _PRESETS[repr(subject)] = plan.settings
    elif repr(subject) not in _PRESETS:
        try:
            # Presets go by the agent that a user's own descends from, so its file need not run.
            _PRESETS[repr(subject)] = make_plan(subject | {"agent": plan.agent.base}).settings
        except BadInput:  # it takes the other settings to make this subject work
            return Settings().but(**{name: getattr(plan.settings, name) for name in SUBJECT})
    return _PRESETS[repr(subject)]


def departures(plan: Plan, asked: Mapping[str, Any], preset: Settings) -> list[str]:
    """The settings that were asked for, have an effect, and are not at the preset's value."""
    settings = plan.settings
    chosen: dict[str, Any] = {  # a stored run has these as it chose them at its start
        "burst": burst_length(settings.but(burst=preset.burst), plan.interface),
        "threads": thread_count(settings.but(threads=preset.threads), plan.interface),
    }
    if preset.precision == "auto" and is_complete(asked):
        chosen["precision"] = settings.precision
    return [
        name
        for name, usual in preset
        if name in asked
        and name not in SUBJECT
        and getattr(settings, name) not in (usual, chosen.get(name, usual))
        and not any(need.deciders for need in unmet(name, settings, plan))
    ]
