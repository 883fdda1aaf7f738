"""Draws an episode as one picture: each screen with its action and checkpoint states."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont, ImageOps

from espressogym.runtime.results import CheckpointState, StepResult

_SCREEN = (270, 600)
_GAP = 24
_LINE = 22
_PAPER, _INK, _FRAME = "#f7f3ee", "#2b2118", "#cdbfb0"
_COLOURS = {CheckpointState.PASSED: "#1b7a3d", CheckpointState.FAILED: "#a8392b"}


@dataclass(frozen=True)
class Shot:
    png: bytes
    caption: str
    result: StepResult


def draw_filmstrip(goal: str, shots: Sequence[Shot]) -> bytes:
    """As a PNG."""
    width = len(shots) * (_SCREEN[0] + _GAP) + _GAP
    title = textwrap.wrap(goal, width // 13)
    top = 2 * _GAP + 30 * len(title)
    text_lines = 2 + len(shots[0].result.checkpoints)
    picture = Image.new("RGB", (width, top + _SCREEN[1] + text_lines * _LINE + 2 * _GAP), _PAPER)
    pen = ImageDraw.Draw(picture)
    pen.multiline_text((_GAP, _GAP), "\n".join(title), _INK, ImageFont.load_default(24))
    font = ImageFont.load_default(16)
    for index, shot in enumerate(shots):
        left = _GAP + index * (_SCREEN[0] + _GAP)
        screen = ImageOps.contain(Image.open(io.BytesIO(shot.png)).convert("RGB"), _SCREEN)
        picture.paste(ImageOps.expand(screen, 1, _FRAME), (left, top))
        y = top + _SCREEN[1] + _GAP // 2
        caption = textwrap.fill(f"{index}. {shot.caption}", 34, max_lines=2)
        pen.multiline_text((left, y), caption, _INK, font)
        for row, each in enumerate(shot.result.checkpoints.values(), start=2):
            colour = _COLOURS.get(each.state, _INK)
            pen.text((left, y + row * _LINE), f"{each.id}: {each.state}", colour, font)
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    return encoded.getvalue()
