"""adb's shell-v2 framing: one byte of kind, four of length, then the data."""

import struct

HEADER = struct.Struct("<BI")
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)
