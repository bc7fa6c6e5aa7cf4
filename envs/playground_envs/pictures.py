"""A world's picture of itself, as RGB bytes."""

from typing import Any

import numpy as np

from playground_envs.catalogue import Env

# Where Gymnasium's own worlds leave the pygame surface that they drew on.
_SURFACES = {
    "gymnasium.envs.classic_control.acrobot": "screen",
    "gymnasium.envs.classic_control.cartpole": "screen",
    "gymnasium.envs.classic_control.continuous_mountain_car": "screen",
    "gymnasium.envs.classic_control.mountain_car": "screen",
    "gymnasium.envs.classic_control.pendulum": "screen",
    "gymnasium.envs.box2d.bipedal_walker": "surf",
    "gymnasium.envs.box2d.lunar_lander": "surf",
}
WIDEST = 600  # the walker's surface grows as it walks, and only its right end is the view


def picture(env: Env) -> np.ndarray | None:
    """None if what the world renders is no picture."""
    if surface := _SURFACES.get(type(env.unwrapped).__module__):
        return _from_surface(env.unwrapped, surface)
    frame = np.asarray(env.render())
    if not (frame.ndim == 2 or (frame.ndim == 3 and frame.shape[2] in (3, 4))):
        return None
    if frame.dtype.kind == "f" and frame.max() <= 1:
        frame = frame * 255
    colours = np.dstack([frame] * 3) if frame.ndim == 2 else frame[..., :3]
    return colours.astype(np.uint8, copy=False)


def _from_surface(env: Any, name: str) -> np.ndarray:
    """The same pixels as `render` gives, without its copy, which takes most of its time."""
    import pygame  # training never needs it

    mode, env.render_mode = env.render_mode, "surface"  # in an unknown mode it only draws
    try:
        env.render()
    finally:
        env.render_mode = mode
    surface = getattr(env, name)
    whole, height = surface.get_size()
    width = min(whole, WIDEST)
    pixels = np.empty((height, width, 3), np.uint8)
    pygame.image.frombuffer(pixels.data, (width, height), "RGB").blit(surface, (width - whole, 0))
    return pixels
