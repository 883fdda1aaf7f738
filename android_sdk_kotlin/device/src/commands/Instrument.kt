package espressogym.device.commands

import android.app.Instrumentation
import android.content.ComponentName
import android.os.Bundle
import android.util.Log
import espressogym.device.host.Terminal
import espressogym.device.os.Logcat
import espressogym.device.process.AppProcess
import espressogym.device.process.InstrumentationRun
import espressogym.device.process.NEEDS_EMULATOR
import espressogym.device.system.Packages

private val IGNORED_OPTIONS = setOf("--no-hidden-api-checks", "--no-test-api-access", "--no-isolated-storage", "--no-logcat")

/** `am instrument`, with the output of Android's `Instrument.java`. */
fun instrument(
    words: Words,
    terminal: Terminal,
): Int {
    val arguments = Bundle()
    val options = HashSet<String>()
    for (option in generateSequence(words::option)) {
        when (option) {
            "-e" -> arguments.putString(words.required(), words.required())
            "--user", "--abi" -> words.required()
            "-w", "-r", "--no-window-animation", "--no_window_animation", in IGNORED_OPTIONS -> options.add(option.replace('_', '-'))
            else -> return 0.also { terminal.printError("Error: Unknown option: $option") }
        }
    }
    val name = words.required()
    val component =
        ComponentName.unflattenFromString(name) ?: Packages
            .named(name)
            ?.instrumentation
            ?.singleOrNull()
            ?.componentName
            ?: throw UsageError("No instrumentation found for: $name")
    val report = { prefix: String, codeLabel: String, code: Int, values: Bundle ->
        val pretty = values.getString(Instrumentation.REPORT_KEY_STREAMRESULT)?.takeIf { "-r" !in options }

        @Suppress("DEPRECATION")
        val raw = values.keySet().sorted().joinToString("") { "$prefix: $it=${values.get(it)}\n" } + "$codeLabel: $code\n"
        if ("-w" in options) terminal.print(pretty?.let { if (prefix.endsWith("RESULT")) "$it\n" else it } ?: raw)
    }
    val reportStatus = { code: Int, values: Bundle -> report("INSTRUMENTATION_STATUS", "INSTRUMENTATION_STATUS_CODE", code, values) }

    val info = Packages.instrumentation(component)
    val target = Packages.application(info?.targetPackage)
    if (target == null) {
        val problem =
            if (info ==
                null
            ) {
                "Unable to find instrumentation info for: $component"
            } else {
                "Unable to find instrumentation target package: ${info.targetPackage}"
            }
        reportStatus(-1, Bundle().apply { putString("Error", problem) }.apply { putString("id", "ActivityManagerService") })
        terminal.println("onError: commandError=true message=INSTRUMENTATION_FAILED: ${component.flattenToString()}")
        return 1
    }
    if (info?.targetProcesses != null) {
        // Espresso would wait for ever for its other processes.
        val lack = "$NEEDS_EMULATOR a test of several processes"
        Logcat.write(Log.ERROR, "EspressoGym", lack)
        report("INSTRUMENTATION_RESULT", "INSTRUMENTATION_CODE", 0, Bundle().apply { putString("shortMsg", lack) })
        return 0
    }
    val run = InstrumentationRun(component, arguments, "--no-window-animation" !in options, reportStatus)
    AppProcess.start(target, run)
    if ("-w" in options) run.result.join().let { report("INSTRUMENTATION_RESULT", "INSTRUMENTATION_CODE", it.code, it.values) }
    return 0
}
