"""Every program on the embedded device."""

from espressogym.device.adbd.commands import (
    apps,
    builtins,
    files,
    logcat,
    pm,
    processes,
    settings,
    text,
)
from espressogym.device.adbd.shell.process import Command

COMMANDS: dict[str, Command] = {
    name: command
    for module in (apps, builtins, files, logcat, pm, processes, settings, text)
    for name, command in module.COMMANDS.items()
}
