"""Names for runs, from what sets them apart."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from playground.paths import short_name
from playground.settings.schema import Settings
from playground.settings.value_text import to_text
from playground.worlds.shipped_boards import board_name, world_name
from playground_agents.catalogue import AGENTS

MOST_NAMED, LONGEST_VALUE = 3, 24
_ALWAYS_CHOSEN = {"agent", "preset", "env_args", "tasks", "changes"}
_WORDS = {"gamma": "discount", "n_step": "n-step", "hidden": "layers"}


def agent_title(name: str) -> str:
    return AGENTS[name].title if name in AGENTS else short_name(name).replace(".py", "")


def subject_title(settings: Settings) -> str:
    return f"{agent_title(settings.agent)} on {world_name(settings).replace('.py', '')}"


def word_for(name: str) -> str:
    return _WORDS.get(name, name.replace("_", " "))


def in_words(name: str, value: Any) -> str:
    """One setting or world argument, such as "replay off"."""
    if name == "agent":
        return agent_title(value)
    if name == "changes":
        first = f"{change_in_words(value[0])} at {value[0]['step']:,}" if value else "no changes"
        return first if len(value) < 2 else f"{len(value)} changes mid-run"
    if name == "tasks":
        return f"{len(value) or 'no'} tasks"
    if name == "board":
        return f"{board_name(value) or ('edited' if value else 'original')} board"
    if isinstance(value, bool):
        text = ("off", "on")[value]
    elif isinstance(value, float):
        text = f"{value:,.12g}"
    else:
        text = f"{value:,}" if type(value) is int and name != "seed" else to_text(value)
    text = text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 1]}…"
    text = " ".join(text.split()) or ("as usual" if value is None else "none")
    return f"{word_for(name)} {text}"


def change_in_words(change: dict[str, Any]) -> str:
    if {"stop_when_settled", "learning_rate_steps"} <= set(change):
        return "went on"
    return ", ".join(
        "world edited" if name == "env_args" else in_words(name, value)
        for name, value in change.items()
        if name not in ("step", "without")
    )


def choices(settings: Settings, own: Collection[str]) -> dict[tuple[str, str], Any]:
    """The values of the settings named in `own`, and of the world's arguments.

    Each key is what holds the value, if that is `env_args`, and its name.
    """
    found: dict[tuple[str, str], Any] = {}
    for name, value in settings:
        if name == "env_args":
            found |= {(name, key): argument for key, argument in value.items()}
        elif name in own or name in _ALWAYS_CHOSEN:
            found["", name] = value
    return found


def run_name(settings: Settings, own: Collection[str], most: int = MOST_NAMED) -> str:
    """Such as "DQN on CartPole-v1, replay off". `own` names what differs from the preset."""
    is_usual = settings.preset in (settings.env, "auto")
    words = [
        in_words(name, value)
        for (group, name), value in choices(settings, own).items()
        if (group == "env_args" and board_name(value) != world_name(settings))
        or (value if name in ("tasks", "changes") else name in own)
        or (name == "preset" and not is_usual)
    ]
    return _listed([subject_title(settings), *words], most + 1)


def differing(runs: Sequence[tuple[Settings, Collection[str]]]) -> list[dict[str, str]]:
    """For each run and the names of its own settings, the words for each choice that varies.

    Values that only follow from a choice, as a schedule does from `steps`, are left out.
    """
    chosen = {name for _, own in runs for name in own}
    found = [choices(settings, chosen) for settings, _ in runs]
    keys = dict.fromkeys(key for values in found for key in values)
    varied = [key for key in keys if any(v.get(key) != found[0].get(key) for v in found)]
    return [{key[1]: in_words(key[1], values.get(key)) for key in varied} for values in found]


def labels(runs: Sequence[tuple[Settings, Collection[str]]]) -> list[str]:
    """Short names that tell these runs apart. Runs with the same choices get the same one."""
    found, names = differing(runs), []
    for (settings, own), words in zip(runs, found, strict=True):
        if len(words) > 1:  # then each names only where it leaves the preset
            mine = {*own, *settings.env_args, "agent"}
            mine |= {name for name in ("tasks", "changes") if getattr(settings, name)}
            mine |= {"preset"} if settings.preset not in (settings.env, "auto") else set()
            words = {name: text for name, text in words.items() if name in mine} or {"": "preset"}
        names.append(_listed(words.values(), MOST_NAMED))
    return names


def _listed(words: Iterable[str], most: int) -> str:
    words = list(words)
    if len(words) <= most:
        return ", ".join(words)
    return f"{', '.join(words[: most - 1])} and {len(words) - most + 1} more"
