"""The playground's worlds. Importing this package registers them with Gymnasium."""

import os
import warnings

import gymnasium

# Pygame only ever draws to arrays here: it must open no window and leave Ctrl-C alone.
# Some worlds draw nothing if `os.environ` names the dummy driver, so only SDL itself is told.
if os.environ.get("SDL_VIDEODRIVER", "dummy") == "dummy":
    os.environ.pop("SDL_VIDEODRIVER", None)
    os.putenv("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# NumPy 2.6 warns about a line of Gymnasium's Acrobot that the user cannot change.
warnings.filterwarnings("ignore", "np.append", FutureWarning, r"gymnasium\.envs\.")

for _mode in ("static", "player", "random"):
    gymnasium.register(
        f"gridworld-{_mode}", "playground_envs.gridworld:Gridworld", kwargs={"mode": _mode}
    )
gymnasium.register("pixel-gridworld", "playground_envs.pixel_gridworld:PixelGridworld")
