package espressogym.device.commands

import espressogym.device.host.Terminal
import espressogym.device.process.AppProcess
import espressogym.device.process.ProcessKilled

/** A command line that makes no sense. */
class UsageError(
    message: String,
) : Exception(message)

/** The words of a command line, taken from the left. */
class Words(
    words: List<String>,
) {
    private val left = ArrayDeque(words)

    val isEmpty get() = left.isEmpty()

    fun next() = left.removeFirstOrNull()

    fun required() = next() ?: throw UsageError("Argument expected")

    fun nextIf(wanted: (String) -> Boolean) = if (left.firstOrNull()?.let(wanted) == true) next() else null

    fun option() = nextIf { it.startsWith("-") && it.toFloatOrNull() == null }

    fun number() = required().let { it.toFloatOrNull()?.takeIf(Float::isFinite) ?: throw UsageError("Invalid number: $it") }

    fun rest() = left.toList().also { left.clear() }
}

/** The process that a command can act on, if any. */
val liveProcess get() = AppProcess.current?.takeIf { it.isAlive }

/** Returns the exit status. */
fun runCommand(
    argv: List<String>,
    terminal: Terminal,
): Int {
    val words = Words(argv)
    return try {
        when (val name = words.required()) {
            "am" -> am(words, terminal)
            "dumpsys" -> dumpsys(words, terminal)
            "espressogym" -> extras(words, terminal)
            "input" -> input(words)
            "monkey" -> monkey(words, terminal)
            "screencap" -> screencap(words, terminal)
            "uiautomator" -> uiautomator(words, terminal)
            else -> 127.also { terminal.printError("/system/bin/sh: $name: inaccessible or not found") }
        }
    } catch (error: UsageError) {
        terminal.printError("Error: ${error.message}")
        255
    } catch (_: ProcessKilled) {
        // The app died under the command, which on a phone is none of the command's business.
        AppProcess.current
            ?.takeUnless { it.isAlive }
            ?.kill()
            ?.join()
        if ("screencap" in argv.take(2) || argv[0] == "uiautomator") runCommand(argv, terminal) else 0
    } catch (error: Throwable) {
        terminal.printError("Exception occurred while executing '${argv.getOrElse(1) { argv[0] }}':\n${error.stackTraceToString()}")
        255
    }
}
