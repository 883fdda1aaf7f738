"""What a check of the machine can come to."""

from dataclasses import dataclass
from typing import Literal

from espressogym.spec.errors import EspressoGymError


@dataclass(frozen=True)
class Finding:
    name: str
    # Only `failed` stands in the way of minting and training on the embedded device.
    status: Literal["ok", "absent", "failed", "skipped"]
    # Unless all is well, it ends with the remedy.
    detail: str


class Absent(EspressoGymError):
    """A piece that only some uses need, or that is fetched on first use."""
