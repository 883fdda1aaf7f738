"""Reading and changing the device's settings and properties."""

from espressogym.device.adbd.shell.process import Command, CommandError, Process

_BOOT_PROPERTIES = ("dev.bootcomplete", "sys.boot_completed")


async def settings(process: Process) -> None:
    arguments = list(process.arguments)
    if "--user" in arguments:
        del arguments[arguments.index("--user") : arguments.index("--user") + 2]
    verb, namespace, *operands = [*arguments, "", ""][: max(2, len(arguments))]
    if verb not in ("get", "put", "delete", "list"):
        raise CommandError(f"Invalid command: {verb}", 255)
    table = process.system.settings.get(namespace.lower())
    if table is None:
        raise CommandError(f"Invalid namespace '{namespace}'", 255)
    match verb, operands:
        case "get", [key]:
            await process.print(table.get(key, "null"))
        case "list", []:
            await process.print(*sorted(f"{key}={value}" for key, value in table.items()))
        case "put", [key, value, *_]:
            if table.get(key) != value:
                table[key] = value
                await process.system.publish()
        case "delete", [key]:
            deleted = table.pop(key, None) is not None
            if deleted:
                await process.system.publish()
            await process.print(f"Deleted {deleted:d} rows")
        case _:
            raise CommandError("Bad arguments", 255)


async def getprop(process: Process) -> None:
    properties = dict(process.system.properties)
    if process.system.jvm.ready:
        properties |= dict.fromkeys(_BOOT_PROPERTIES, "1")
    if process.arguments:
        name, default = [*process.arguments, ""][:2]
        await process.print(properties.get(name) or default)
    else:
        await process.print(*(f"[{name}]: [{properties[name]}]" for name in sorted(properties)))


async def setprop(process: Process) -> None:
    if len(process.arguments) != 2:
        raise CommandError("usage: setprop NAME VALUE")
    name, value = process.arguments
    if name.startswith("ro."):
        raise CommandError(f"Failed to set property '{name}' to '{value}'.")
    process.system.properties[name] = value


async def wm(process: Process) -> int:
    profile = process.system.profile
    match process.arguments:
        case ["size"]:
            await process.print(f"Physical size: {profile['width']}x{profile['height']}")
        case ["density"]:
            await process.print(f"Physical density: {profile['density']}")
        case ["size" | "density", "reset"] | ["dismiss-keyguard"]:
            pass
        case ["size" | "density", *_]:
            raise CommandError(
                "Error: the embedded device's screen is fixed when it starts. "
                "Set ESPRESSOGYM_DEVICE__WIDTH, __HEIGHT or __DENSITY.",
                255,
            )
        case _:
            await process.print(f"Unknown command: {' '.join(process.arguments[:1])}")
            return 255
    return 0


COMMANDS: dict[str, Command] = {
    "getprop": getprop,
    "setprop": setprop,
    "settings": settings,
    "wm": wm,
}
