"""Pictures of any device's display, at any size."""

import io
import struct

from PIL import Image

from espressogym.device.adb import Device
from espressogym.device.errors import DeviceError

# Width and height in pixels.
Size = tuple[int, int]
# screencap's raw output begins so. A colour space follows from Android 9 on.
_RAW_HEADER = struct.Struct("<III")
_RAW_MODES = {1: "RGBX", 2: "RGBX", 5: "BGRX"}


def capture_png(device: Device, size: Size | None = None) -> bytes:
    """The display, stretched to `size` if that is given."""
    if size is None:
        return device.output("screencap -p")
    captured = _capture(device, size, "-p")
    if captured.startswith(b"\x89PNG"):
        return captured
    png = io.BytesIO()
    _decode(captured, size).save(png, "PNG", compress_level=1)
    return png.getvalue()


def capture_image(device: Device, size: Size | None = None) -> Image.Image:
    """The same as RGB pixels, which are never encoded. `numpy.asarray` takes the result."""
    return _decode(_capture(device, size) if size else device.output("screencap"), size)


def _capture(device: Device, size: Size, option: str = "") -> bytes:
    """The embedded device draws at that size. Any other gives all its raw pixels."""
    return device.output(f"cmd espressogym screencap {size[0]} {size[1]} {option} || screencap")


def _decode(raw: bytes, size: Size | None) -> Image.Image:
    width, height, pixel_format = _RAW_HEADER.unpack_from(raw)
    if pixel_format not in _RAW_MODES:
        raise DeviceError(f"Cannot read a screenshot of the pixel format {pixel_format}.")
    pixels = memoryview(raw)[-4 * width * height :]
    image = Image.frombytes("RGB", (width, height), pixels, "raw", _RAW_MODES[pixel_format])
    return image if size in (None, image.size) else image.resize(size, Image.Resampling.BOX)
