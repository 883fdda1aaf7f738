package espressogym.device.commands

import android.app.ApplicationExitInfo
import espressogym.device.Device
import espressogym.device.host.Terminal
import espressogym.device.process.AppProcess
import espressogym.device.system.HOME_ACTIVITY
import espressogym.device.system.SystemServices

private val HOME_RECORD = "ActivityRecord{1 u0 ${HOME_ACTIVITY.flattenToShortString()} t1}"
private val HOME_WINDOW = "Window{1 u0 ${HOME_ACTIVITY.flattenToString()}}"

/** `dumpsys`, with the lines that tools read to learn what is in front. */
fun dumpsys(
    words: Words,
    terminal: Terminal,
): Int {
    val service = words.next()
    val describe: (SystemServices?) -> String =
        when (service) {
            "window" -> ::windows
            "activity" -> activitySection(words)
            "display" -> ::display
            "input" -> { system -> "INPUT MANAGER (dumpsys input)\n  SurfaceOrientation: ${system?.display?.rotation ?: 0}" }
            "input_method" -> { _ -> "Current Input Method Manager state:\n  mInputShown=false" }
            "power" -> { _ -> "POWER MANAGER (dumpsys power)\n  mWakefulness=Awake\n  mHoldingDisplaySuspendBlocker=true" }
            null, "-l" -> { _ -> "Currently running services:\n  activity\n  display\n  input\n  input_method\n  power\n  window" }
            else -> return 0.also { terminal.printError("Can't find service: $service") }
        }
    terminal.println(liveProcess?.run { locked { describe(system) } } ?: describe(null))
    return 0
}

private fun activitySection(words: Words): (SystemServices?) -> String =
    when (words.next()) {
        "processes" -> { _ -> processes() }
        "exit-info" -> { _ -> exits(words.next()) }
        else -> ::activities
    }

private fun exits(packageName: String?) =
    "ACTIVITY MANAGER PROCESS EXIT INFO (dumpsys activity exit-info)" +
        AppProcess.exits.filterKeys { packageName == null || it == packageName }.entries.joinToString("") { (name, exit) ->
            val label = ApplicationExitInfo.reasonCodeToString(exit.reason)
            "\n  package: $name\n    ApplicationExitInfo #0:\n      pid=${exit.pid}\n      process=$name reason=${exit.reason} ($label)"
        }

private fun windows(system: SystemServices?) =
    buildString {
        appendLine("WINDOW MANAGER WINDOWS (dumpsys window windows)")
        system?.windows?.shown()?.asReversed()?.forEachIndexed { index, window ->
            appendLine("  Window #$index $window:\n    Frames: frame=${window.frames.frame.toShortString()}\n    isVisible=true")
        }
        val top = system?.stack?.top
        appendLine("  mCurrentFocus=${system?.windows?.focused ?: HOME_WINDOW.takeIf { top == null }}")
        append("  mFocusedApp=${top ?: HOME_RECORD}")
    }

private fun activities(system: SystemServices?) =
    buildString {
        appendLine("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)\nDisplay #0 (activities from top to bottom):")
        for (task in system
            ?.stack
            ?.tasks
            .orEmpty()
            .filter { it.living.isNotEmpty() }
            .asReversed()) {
            appendLine("  * Task{#${task.id} type=standard A=${task.affinity} sz=${task.living.size}}")
            task.living.withIndex().reversed().forEach { (index, activity) ->
                appendLine("    * Hist  #$index: $activity\n      state=${activity.state}")
            }
        }
        val top = system?.stack?.top ?: HOME_RECORD
        appendLine("  ACTIVITY ${system?.stack?.top?.name ?: HOME_ACTIVITY.flattenToShortString()} 1 pid=${liveProcess?.pid ?: 1}")
        append("    topResumedActivity=$top\n  ResumedActivity: $top")
    }

private fun processes() =
    "ACTIVITY MANAGER RUNNING PROCESSES (dumpsys activity processes)" +
        liveProcess
            ?.run {
                "\n  *APP* UID 10100 ProcessRecord{${Integer.toHexString(
                    hashCode(),
                )} $pid:${info.processName}/u0a100}"
            }.orEmpty()

private fun display(system: SystemServices?): String {
    val profile = Device.state.profile
    val width = system?.display?.bounds?.width() ?: profile.width
    val height = system?.display?.bounds?.height() ?: profile.height
    return "DISPLAY MANAGER (dumpsys display)\n  mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=true, displayId=0, " +
        "orientation=${system?.display?.rotation ?: 0}, logicalFrame=Rect(0, 0 - $width, $height), deviceWidth=$width, deviceHeight=$height}]"
}
