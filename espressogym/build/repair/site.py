"""What a repair works on."""

from dataclasses import dataclass
from pathlib import Path

from espressogym.build.recipe import Recipe
from espressogym.build.runner import ProjectRunner
from espressogym.build.tree import BuildTree


@dataclass(frozen=True)
class Site:
    root: Path
    tree: BuildTree
    recipe: Recipe
    runner: ProjectRunner
