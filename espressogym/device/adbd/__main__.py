"""Arguments: the listening socket's descriptor, the device's folder and the owner's pid."""

import asyncio
import socket
import sys
from pathlib import Path

from espressogym.device.adbd.daemon import serve

listener, folder, owner = sys.argv[1:]
asyncio.run(serve(socket.socket(fileno=int(listener)), Path(folder), int(owner)))
