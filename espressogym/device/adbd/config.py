"""What the owner tells a new daemon."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class DaemonConfig:
    jvm_argv: list[str]
    jvm_env: dict[str, str]
    # The one folder that the JVM can write.
    shared: str
    # A DeviceProfile.
    profile: dict[str, Any]
    cache: str
    server_host: str
    server_port: int
    detach: bool
    # Whether the JVM has a file system of its own.
    confined: bool = False
