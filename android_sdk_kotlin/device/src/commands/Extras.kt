package espressogym.device.commands

import espressogym.device.host.Terminal
import espressogym.device.os.MILLISECOND
import espressogym.device.process.AppCode
import espressogym.device.window.Compositor

private const val MAX_WAIT_MILLIS = 60_000
private const val MAX_SIDE = 4096

/** `cmd espressogym`: what this device can do faster than a phone. */
fun extras(
    words: Words,
    terminal: Terminal,
): Int {
    val upTo = { most: Int -> words.number().toInt().also { if (it !in 1..most) throw UsageError("$it is not within 1 and $most") } }
    when (val action = words.required()) {
        "wait", "skip" -> {
            val duration = upTo(MAX_WAIT_MILLIS) * MILLISECOND
            liveProcess?.pacer?.elapse(duration, honoursWall = action == "wait")
        }

        "screencap" -> {
            screencap(words, terminal, Compositor.Size(upTo(MAX_SIDE), upTo(MAX_SIDE)))
        }

        "classes" -> {
            terminal.print(AppCode.classNames().joinToString("\n"))
        }

        else -> {
            throw UsageError("Unknown command: $action")
        }
    }
    return 0
}
