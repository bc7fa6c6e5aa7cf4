"""An episode's frames as a GIF or an MP4."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from playground.errors import require
from playground.export.files import save_file, saving

Frame = Callable[[], np.ndarray]  # drawn only if it is kept


def save_gif(frames: Iterator[Frame], rate: float, file: Path) -> None:
    stride = max(round(rate / 25), 1)  # browsers slow down anything much quicker
    images = [
        _fitted(draw()).quantize(256, Image.Quantize.FASTOCTREE)
        for draw in islice(frames, None, None, stride)
    ]
    data = io.BytesIO()
    images[0].save(
        data, "GIF", save_all=True, append_images=images[1:], duration=1000 * stride / rate, loop=0
    )
    save_file(file, data.getvalue())


def save_mp4(frames: Iterator[Frame], rate: float, file: Path) -> None:
    ffmpeg = require("imageio_ffmpeg", "video", "Saving MP4")
    first = _fitted(next(frames)())
    encoding = ["-f", "mp4", "-preset", "veryfast"]
    options = {"macro_block_size": 2, "ffmpeg_log_level": "error", "output_params": encoding}
    with (
        saving(file) as draft,
        closing(
            ffmpeg.write_frames(str(draft.resolve()), first.size, fps=rate, **options)
        ) as video,
    ):
        video.send(None)
        video.send(first.tobytes())
        for draw in frames:
            video.send(_fitted(draw()).tobytes())


def _fitted(frame: np.ndarray) -> Image.Image:
    """Small pictures are enlarged by whole pixels."""
    zoom = max(420 // max(frame.shape[:2]), 1)
    image = Image.fromarray(frame).convert("RGB")
    return image.resize((zoom * image.width, zoom * image.height), Image.Resampling.NEAREST)
