"""The base of everything that is stored as JSON."""

import hashlib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically

MAX_RECORD_BYTES = 64 * 1024 * 1024


class FormatError(EspressoGymError):
    """A stored file cannot be read as what it should be."""


class Record(BaseModel):
    """Immutable, and refuses unknown fields so that a typo is never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_RECORD_BYTES:
                raise FormatError(f"{path} is larger than {MAX_RECORD_BYTES >> 20} MiB.")
            return cls.parse(path.read_text(encoding="utf-8-sig"), path)
        except OSError as error:
            raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise FormatError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None

    @classmethod
    def parse(cls, data: bytes | str, name: object) -> Self:
        """`name` says in an error where the data came from."""
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            if any(f["loc"] == ("format",) and isinstance(f["input"], int) for f in error.errors()):
                raise FormatError(f"{name} has a newer format. Upgrade EspressoGym.") from None
            raise FormatError(
                f"{name} is not a valid {cls.__name__}: {describe_invalid(error)}"
            ) from None

    def write(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        return (self.model_dump_json(indent=2) + "\n").encode()

    def digest(self) -> str:
        """Leaves defaults out, so that a field added later does not orphan stored receipts."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()


def describe_invalid(error: ValidationError) -> str:
    """The first few faults on one line, each with its field."""
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
        for fault in error.errors()[:3]
    )
