"""What the devices that EspressoGym starts look like."""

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


class EmulatorProfile(Record):
    """What a pool creates its AVDs from."""

    image: str = Field(
        default="system-images;android-34;google_apis;x86_64",
        pattern=r"^system-images(;[\w.-]+){3}$",
    )
    # A hardware profile from `avdmanager list device -c`.
    hardware: str = "pixel_6"
    gpu: str = "swiftshader_indirect"
    # Console ports are even, and adb takes the next one. adb scans this range by itself.
    first_port: int = Field(default=5554, ge=1024, le=65534, multiple_of=2)
    last_port: int = Field(default=5584, ge=1024, le=65534)
    boot_timeout_seconds: float = Field(default=600, gt=0)
