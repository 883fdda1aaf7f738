"""The embedded device: an adb daemon in front of a confined JVM."""

from espressogym.device.embedded.handle import EmbeddedDevice

__all__ = ["EmbeddedDevice"]
