"""Reads records from bytes whose hash has been checked."""

from typing import TypeVar

from pydantic import ValidationError

from espressogym.spec.record import FormatError, Record, describe_invalid

Stored = TypeVar("Stored", bound=Record)


def parse_record(kind: type[Stored], data: bytes, name: object) -> Stored:
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        if any(f["loc"] == ("format",) and isinstance(f["input"], int) for f in error.errors()):
            raise FormatError(f"{name} has a newer format. Upgrade EspressoGym.") from None
        raise FormatError(
            f"{name} is not a valid {kind.__name__}: {describe_invalid(error)}"
        ) from None
