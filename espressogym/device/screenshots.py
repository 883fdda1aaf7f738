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
    png = io.BytesIO()
    capture_image(device, size).save(png, "PNG", compress_level=1)
    return png.getvalue()


def capture_image(device: Device, size: Size | None = None) -> Image.Image:
    """The same as RGB pixels, which are never encoded. `numpy.asarray` takes the result."""
    raw = device.output("screencap")
    width, height, pixel_format = _RAW_HEADER.unpack_from(raw)
    if pixel_format not in _RAW_MODES:
        raise DeviceError(f"{device.serial} has a display of the unknown format {pixel_format}.")
    pixels = memoryview(raw)[-4 * width * height :]
    image = Image.frombytes("RGB", (width, height), pixels, "raw", _RAW_MODES[pixel_format])
    return image.resize(size or image.size, Image.Resampling.BOX)
