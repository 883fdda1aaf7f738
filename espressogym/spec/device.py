"""What an embedded device looks like."""

from pydantic import Field

from espressogym.spec.record import Record


class DeviceProfile(Record):
    width: int = Field(default=1080, ge=240, le=4096)
    height: int = Field(default=2400, ge=240, le=4096)
    density: int = Field(default=420, ge=120, le=640)
    locale: str = Field(default="en-US", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    api_level: int = Field(default=35, ge=34, le=35)
    # The clock stands still between commands, for repeatable rollouts.
    freeze_clock: bool = False
