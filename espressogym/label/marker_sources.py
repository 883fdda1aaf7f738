"""The no-op marker sources."""

from functools import cache

from espressogym.spec.shipped import shipped


@cache
def marker_sources() -> dict[str, bytes]:
    """Their content by file name."""
    folder = shipped("android_sdk_kotlin/trainer/markers/espressogym")
    return {
        path.name: path.read_bytes().replace(b"\r\n", b"\n")
        for path in sorted(folder.glob("*.java"))
    }
