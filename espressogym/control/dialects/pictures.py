"""Screenshots as a model is to see them."""

import io
import math
from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from espressogym.spec.trace import Bounds, Point

_PATCH = 28
_FEWEST_PATCHES, _MOST_PATCHES = 100, 16384


def in_whole_patches(size: Point) -> Point:
    """The nearest size that Qwen2.5-VL's image processor leaves alone.

    Such models answer in the pixels that they were shown, so the server must not resize.
    """
    across, down = (max(1, round(side / _PATCH)) for side in size)
    if not _FEWEST_PATCHES <= across * down <= _MOST_PATCHES:
        small = across * down < _FEWEST_PATCHES
        zoom = math.sqrt((_FEWEST_PATCHES if small else _MOST_PATCHES) / (size[0] * size[1]))
        across, down = ((math.ceil if small else math.floor)(side * zoom) for side in size)
    return across * _PATCH, down * _PATCH


# A conversation shows the same few screenshots again at each step.
@lru_cache(maxsize=32)
def resized(png: bytes, size: Point) -> bytes:
    image = Image.open(io.BytesIO(png))
    if image.size == size:
        return png
    return _encoded(image.convert("RGB").resize(size, Image.Resampling.BICUBIC))


def marked(png: bytes, boxes: Sequence[Bounds], screen: Point) -> bytes:
    """Each box outlined, with its number in the corner."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    pen, zoom = ImageDraw.Draw(image), image.width / screen[0]
    font = ImageFont.load_default(max(10, min(image.size) // 36))
    for number, box in enumerate(boxes):
        left, top, right, bottom = (side * zoom for side in box)
        pen.rectangle((left, top, right, bottom), outline="#00c000", width=2)
        pen.rectangle(pen.textbbox((left + 2, top), str(number), font), fill="white")
        pen.text((left + 2, top), str(number), fill="black", font=font)
    return _encoded(image)


def _encoded(image: Image.Image) -> bytes:
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    return png.getvalue()
