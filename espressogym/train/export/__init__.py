"""Golden traces and saved rollouts as data for fine-tuning."""

from espressogym.train.export.episodes import Wanted, open_episodes
from espressogym.train.export.rows import Wording
from espressogym.train.export.writing import write_export

__all__ = ["Wanted", "Wording", "open_episodes", "write_export"]
