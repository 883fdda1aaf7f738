"""The embedded device's daemon: the adb protocol, the shell, and the system around the JVM.

There is one such process per device, so it keeps clear of heavy imports such as pydantic.
"""
