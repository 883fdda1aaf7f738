"""The terms that a minted source comes under."""

from espressogym.spec.record import Record


class LicenceFile(Record):
    # From the folder where it was found.
    name: str
    text: str


class Licence(Record):
    # SPDX identifiers. Empty if none was recognised.
    ids: tuple[str, ...] = ()
    redistributable: bool = False
    # Why it may not be redistributed.
    note: str = ""
    files: tuple[LicenceFile, ...] = ()
