"""Dialects whose models point at a screenshot, in a space that depends on their version."""

from espressogym.control.dialects.base import Dialect
from espressogym.control.dialects.pictures import in_whole_patches, resized
from espressogym.control.observation import Observation
from espressogym.spec.trace import Point


class Grounded(Dialect):
    needs_screenshot = True

    def __init__(self, name: str, grid: int | None) -> None:
        """Both axes run from 0 to `grid`, or if it is None, in pixels of the resized image."""
        self.name, self._grid = name, grid

    def space(self, seen: Observation) -> Point:
        return (self._grid, self._grid) if self._grid else in_whole_patches(seen.image_size)

    def _screen(self, seen: Observation) -> tuple[str | bytes | None, ...]:
        png = seen.screenshot
        return (resized(png, self.space(seen)) if png and not self._grid else png,)
