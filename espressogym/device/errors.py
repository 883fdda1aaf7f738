"""What can go wrong between the host and a device."""

from espressogym.spec.errors import EspressoGymError


class DeviceError(EspressoGymError):
    """The device or the way to it failed. It says nothing about the app or the agent."""


class DeviceUnavailable(DeviceError):
    """The serial is unknown, offline or unauthorized."""


class TransportLost(DeviceError):
    """The connection through the adb server broke."""


class DeviceTimeout(DeviceError):
    """The device did not answer by the deadline."""


class DeviceBusy(DeviceError):
    """Someone else holds the device's lease."""
