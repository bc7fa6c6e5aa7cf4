"""Turns an environment's observations into the frames that a network reads."""

from collections.abc import Sequence
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from PIL import Image

from playground_envs.errors import BadInput
from playground_envs.spaces import check_inputs, parts


def is_image(space: Space[Any]) -> bool:
    if not isinstance(space, spaces.Box) or len(space.shape) not in (2, 3):
        return False
    *sides, channels = _channels_last(np.empty(space.shape, bool)).shape
    is_bytes = space.dtype == np.uint8 and space.high.max() > 1
    return channels <= 4 and space.is_bounded() and min(sides) >= (8 if is_bytes else 24)


def _channels_last(picture: np.ndarray) -> np.ndarray:
    if picture.ndim == 2:
        return picture[..., None]
    return picture if picture.shape[-1] <= 4 else picture.transpose(1, 2, 0)


class FlatEncoder:
    """Any observation as flat float32: one-hot where discrete, then `(x - centre) * gain`."""

    dtype: Any = np.float32

    def __init__(self, space: Space[Any], centre: Any = (), gain: Any = ()) -> None:
        self.space, self.shape = space, (spaces.flatdim(space),)
        check_inputs(self.shape[0])
        self.scaled = len(gain) > 0
        self.centre = np.array(centre if self.scaled else 0, np.float32)
        self.gain = np.array(gain if self.scaled else 1, np.float32)
        self._is_box, self._is_centred = isinstance(space, spaces.Box), bool(self.centre.any())

    def __call__(self, observation: Any) -> np.ndarray:
        """It may be the observation itself."""
        try:
            flat = observation if self._is_box else self._flatten(self.space, observation)
            frame = np.asarray(flat, np.float32)
            frame = frame if frame.shape == self.shape else frame.reshape(self.shape)
        except (ValueError, TypeError, IndexError, KeyError) as error:
            raise _misfit(observation, self.space) from error
        if self._is_centred:
            frame = frame - self.centre
        return frame * self.gain if self.scaled else frame

    def many(self, observations: np.ndarray) -> np.ndarray:
        """The frames of a whole array of observations."""
        if not self._is_box:
            return np.array([self(observation) for observation in observations])
        return (observations.reshape(len(observations), -1) - self.centre) * self.gain

    def unscaled(self, frame: np.ndarray) -> np.ndarray:
        values = frame / self.gain + self.centre
        return np.where(np.abs(values) < 1e-6 * np.abs(self.centre), 0, values)  # only rounding

    @staticmethod
    def _flatten(space: Space[Any], observation: Any) -> Any:
        if isinstance(space, spaces.Discrete):
            observation = int(given := np.asarray(observation).item())
            if observation != given or not 0 <= observation - space.start < space.n:
                raise IndexError(observation)
        return spaces.flatten(space, observation)


class ImageEncoder:
    """An image as uint8 (channels, rows, columns): cropped, made grey and shrunk as asked."""

    dtype: Any = np.uint8

    def __init__(
        self,
        space: Any,
        size: int = 0,
        grey: bool = False,
        crop: Sequence[int] = (),
        levels: Sequence[float] = (),
    ) -> None:
        """`levels` are the values of black and white, where those are not the declared bounds."""
        self.space, self.size, self.grey = space, size, grey
        self._rows = slice(*crop) if crop else slice(None)
        self._range = tuple(levels) or (float(space.low.min()), float(space.high.max()))
        rows = len(_channels_last(space.low))
        if crop and not (len(crop) == 2 and crop[0] < crop[1] <= rows):
            raise BadInput(
                f"crop must be a first row and a row to stop before, within 0 to {rows}."
            )
        self.shape = self._frame(space.low).shape

    def __call__(self, observation: Any) -> np.ndarray:
        frame = self._frame(np.asarray(observation)) if np.ndim(observation) in (2, 3) else None
        if frame is None or frame.shape != self.shape:
            raise _misfit(observation, self.space)
        return frame

    def _frame(self, picture: np.ndarray) -> np.ndarray:
        picture = _channels_last(picture)[self._rows]
        if self._range != (0, 255):
            low, high = self._range
            picture = np.rint((picture - low) * (255 / (high - low))).clip(0, 255)
        picture = picture.astype(np.uint8, copy=False)
        if self.grey and picture.shape[-1] == 3:
            picture = np.asarray(Image.fromarray(picture).convert("L"))[..., None]
        planes = picture.transpose(2, 0, 1)
        if not self.size or planes.shape[1:] == (self.size, self.size):
            return planes.copy()
        size = (self.size, self.size)
        if len(planes) == 3:  # Pillow reads two or four channels as colour with transparency
            shrunk = Image.fromarray(picture).resize(size, Image.Resampling.BOX)
            return np.asarray(shrunk).transpose(2, 0, 1).copy()
        return np.array([Image.fromarray(p).resize(size, Image.Resampling.BOX) for p in planes])


class MixedEncoder:
    """Pictures inside a Tuple or Dict, as one image of the first one's size.

    Any numbers beside them are painted in stripes on one more plane, so any image network will do.
    """

    dtype: Any = np.uint8

    def __init__(
        self, split: "Split", pictures: list[ImageEncoder], numbers: FlatEncoder | None
    ) -> None:
        self.space, self.split, self.pictures, self.numbers = split.space, split, pictures, numbers
        _, rows, columns = pictures[0].shape
        self.shape = (sum(each.shape[0] for each in pictures) + bool(numbers), rows, columns)
        if numbers and numbers.shape[0] > rows * columns:
            raise BadInput(
                f"{numbers.shape[0]:,} numbers do not fit beside a picture of {rows}x{columns}. "
                "Raise image_size, or set pictures to never."
            )

    def __call__(self, observation: Any) -> np.ndarray:
        (pictures, rest), (_, rows, columns) = self.split(observation), self.shape
        planes = [encode(picture) for encode, picture in zip(self.pictures, pictures, strict=True)]
        planes = [
            x.take(_nearest(x.shape[1], rows), 1).take(_nearest(x.shape[2], columns), 2)
            for x in planes
        ]
        if self.numbers:
            if not np.isfinite(values := self.numbers(rest)).all():
                raise BadInput("An observation was not a finite number. Check the environment.")
            shades = np.rint(127.5 + 127.5 * np.tanh(values / 2)).astype(np.uint8)
            planes.append(shades[_nearest(len(shades), rows * columns)].reshape(1, rows, columns))
        return np.concatenate(planes)


def _nearest(have: int, want: int) -> np.ndarray:
    return np.arange(want) * have // want


class Split:
    """Parts an observation into its pictures and the rest. `where` is the setting `pictures`."""

    def __init__(self, space: Space[Any], where: str) -> None:
        self.space, found = space, parts(space)
        allowed = {"anywhere": found, "alone": [()], "never": []}[where]
        self.pictures = {at: x for at, x in found.items() if at in allowed and is_image(x)}
        self._rest = [at for at in found if at not in self.pictures]
        self.rest: Space[Any] | None = space
        if self.pictures:
            self.rest = spaces.Tuple(found[at] for at in self._rest) if self._rest else None

    def __call__(self, observation: Any) -> tuple[list[Any], Any]:
        if not self.pictures:
            return [], observation
        try:
            pictures, rest = (
                [reduce(getitem, at, observation) for at in paths]
                for paths in (self.pictures, self._rest)
            )
        except (TypeError, IndexError, KeyError) as error:
            raise _misfit(observation, self.space) from error
        return pictures, rest


ObservationEncoder = FlatEncoder | ImageEncoder | MixedEncoder


def _misfit(observation: Any, space: Space[Any]) -> BadInput:
    shown = (
        f"of shape {observation.shape}"
        if np.ndim(getattr(observation, "real", 0))
        else repr(observation)
    )
    if isinstance(space, spaces.Discrete):
        shown += f", which is not a whole number from {space.start} to {space.start + space.n - 1},"
    return BadInput(
        f"The observation {shown[:80]} does not fit the observation space {str(space)[:120]}. "
        "Make the two agree."
    )
