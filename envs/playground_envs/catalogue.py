"""Finds an environment by name and builds it."""

import inspect
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator

from playground_envs.atari import Atari, AtariOptions
from playground_envs.errors import BadInput, NeedsTrust
from playground_envs.forgiving import Forgiving, accepts
from playground_envs.ids import canonical, family, register_atari
from playground_envs.namespaces import roots_of
from playground_envs.surroundings import DataFolder, as_a_script
from playground_envs.usercode import UserCode, user_code

Env = gym.Env[Any, Any]

_NEEDS = {"mujoco": "gymnasium[mujoco]", "phys2d": "gymnasium[jax]", "tabular": "gymnasium[jax]"}
ATARI_STEPS = 27_000  # half an hour of play, at four frames a step


class Maker(NamedTuple):
    make: Callable[[dict[str, Any], bool], Env]  # from its arguments, and whether to render
    constructor: Callable[..., Any]  # what takes those arguments
    is_known: bool = False  # ours or Gymnasium's own, which reads none of the user's files
    reload: "Callable[[], Maker] | None" = None  # runs its file again, for globals of its own


def find(
    source: str | Callable[..., Any], untrusted: Path | None, atari: AtariOptions, limit: int
) -> Maker:
    """`source` is a registered id, `module:Id`, `file.py:Class` or a function.

    `limit` lifts a shorter limit on an episode's steps, where the world's is known.
    """
    if callable(source):
        return _of_constructor(source, DataFolder())
    code = user_code(source, untrusted)
    if code and isinstance(code.place, Path):
        return _of_file(code, DataFolder(roots_of(code.place)))
    data = DataFolder(_folders_of(str(code.place)) if code else ())
    load = partial(_of_name, code, source, untrusted, atari, limit, data)
    reload = partial(data.call, load, Exception)
    return reload()._replace(reload=reload if code else None)


def _of_constructor(constructor: Callable[..., Any], data: DataFolder) -> Maker:
    return Maker(partial(_construct, constructor, data), constructor)


def _of_file(code: UserCode, data: DataFolder) -> Maker:
    constructor = data.call(lambda: code.load(_makes_a_world, "env"), Exception)
    return _of_constructor(constructor, data)._replace(reload=partial(_of_file, code, data))


def _makes_a_world(member: Any) -> bool:
    if isinstance(member, type):
        return hasattr(member, "reset") and hasattr(member, "step")
    return bool(re.fullmatch(r"(make|create|build|get|new)\w*|\w*env\w*", member.__name__))


def _folders_of(module: str) -> list[Path]:
    """Those of a module in the current folder, found without running it."""
    place = Path(*module.split(".")).resolve()
    return [place if place.is_dir() else place.parent]


def _of_name(
    code: UserCode | None,
    source: str,
    untrusted: Path | None,
    atari: AtariOptions,
    limit: int,
    data: DataFolder,
) -> Maker:
    name = code.member if code else source
    with code.imported("env") if code else nullcontext() as module:
        is_id = any(name.lower() in (s.id.lower(), s.name.lower()) for s in gym.registry.values())
        if not is_id and callable(member := getattr(module, name, None)):
            return _of_constructor(member, data)
        old_gym = sys.modules.get("gym", gym)
        if code and not is_id and old_gym is not gym and name in old_gym.envs.registry:
            return _of_constructor(partial(old_gym.make, name, disable_env_checker=True), data)
        spec = gym.spec(canonical(name))
        if untrusted and spec.id.startswith("GymV"):  # these import what their arguments name
            raise NeedsTrust(untrusted, source)
        constructor = _entry_point(spec)
    spec = replace(spec, entry_point=constructor)  # another module may register this id later
    if spec.max_episode_steps and limit > spec.max_episode_steps:
        spec.max_episode_steps = limit
    kind = family(spec.id)
    make = partial(_make_registered, spec, kind, atari, limit)
    if kind == "Other":
        make = partial(_make_other, spec, data)
    return Maker(make, constructor, not code and kind not in ("Other", "MuJoCo"))


def _entry_point(spec: EnvSpec) -> Any:
    if not isinstance(spec.entry_point, str):
        return spec.entry_point
    try:
        with warnings.catch_warnings(action="ignore"):
            return load_env_creator(spec.entry_point)
    except (gym.error.DependencyNotInstalled, ImportError) as error:
        package = next((need for part, need in _NEEDS.items() if part in spec.entry_point), "")
        if package:
            raise BadInput(f'{spec.id} needs another package: pip install "{package}"') from error
        raise


def _construct(
    constructor: Callable[..., Any], data: DataFolder, arguments: dict[str, Any], render: bool
) -> Env:
    arguments = dict(_with_render_mode(constructor, arguments, render))
    is_its_own = accepts(constructor, "max_episode_steps")
    limit = None if is_its_own else arguments.pop("max_episode_steps", None)
    env = _adopted(partial(constructor, **arguments), data, render)
    return gym.wrappers.TimeLimit(env, limit) if limit else env


def _with_render_mode(constructor: Any, arguments: dict[str, Any], render: bool) -> dict[str, Any]:
    """Never "human", which opens a window and waits for each frame."""
    parameter = inspect.signature(constructor).parameters.get("render_mode")
    is_human = arguments.get("render_mode", parameter and parameter.default) == "human"
    if (render or is_human) and accepts(constructor, "render_mode"):
        return arguments | {"render_mode": "rgb_array" if render else None}
    return arguments


def _adopted(build: Callable[[], Any], data: DataFolder, render: bool) -> Env:
    with as_a_script("The world"):
        return Forgiving(data.call(build, Exception), data, render)


def _make_other(spec: EnvSpec, data: DataFolder, arguments: dict[str, Any], render: bool) -> Env:
    arguments = _with_render_mode(spec.entry_point, spec.kwargs | arguments, render)
    if spec.additional_wrappers:  # they go outside the time limit
        return _adopted(partial(_gym_make, spec, arguments), data, render)
    # These wrappers alone are left for later, since they would not forgive an old-style world.
    own_limit = arguments.pop("max_episode_steps", spec.max_episode_steps)
    bare = replace(spec, max_episode_steps=None, order_enforce=False)
    env = _adopted(partial(_gym_make, bare, arguments), data, render)
    return gym.wrappers.TimeLimit(env, own_limit) if own_limit else env


def _make_registered(
    spec: EnvSpec,
    kind: str,
    atari: AtariOptions,
    limit: int,
    arguments: dict[str, Any],
    render: bool,
) -> Env:
    arguments = {key: value for key, value in arguments.items() if key != "render_mode"}
    if render:
        arguments["render_mode"] = "rgb_array"
    has_screen = arguments.get("obs_type") != "ram" and not arguments.get("continuous")
    if kind == "Atari" and has_screen:
        register_atari()
        sticky = (spec.kwargs | arguments).get("repeat_action_probability", 0.25)
        arguments |= {"frameskip": 1, "repeat_action_probability": 0.0}
        if limit > ATARI_STEPS:
            arguments.setdefault("max_num_frames_per_episode", 0)
        return Atari(_gym_make(spec, arguments), atari, sticky)
    env = _gym_make(replace(spec, order_enforce=False), arguments)
    if isinstance(space := env.action_space, gym.spaces.Discrete):
        # Gymnasium's own check of each action takes a third of a CartPole step.
        vars(space)["contains"] = range(space.start, space.start + space.n).__contains__
    if kind == "Gridworlds" and limit:
        env.set_wrapper_attr("move_limit", limit)
    return env


def _gym_make(spec: EnvSpec, arguments: dict[str, Any]) -> Env:
    with warnings.catch_warnings(action="ignore"):  # of old versions, on every copy made
        return gym.make(spec, disable_env_checker=True, **arguments)
