package espressogym.device.commands

import android.app.ActivityManager
import android.content.Intent
import android.os.Binder
import android.os.ShellCommand
import espressogym.device.host.Terminal
import espressogym.device.os.Clock
import espressogym.device.process.AppProcess
import espressogym.device.system.Broadcasts
import espressogym.device.system.Packages
import java.util.concurrent.CompletableFuture

fun am(
    words: Words,
    terminal: Terminal,
): Int =
    when (val action = words.required()) {
        "instrument" -> instrument(words, terminal)
        "start", "start-activity" -> startActivity(words, terminal)
        "startservice", "start-service", "start-foreground-service" -> startService(words, terminal)
        "broadcast" -> broadcast(words, terminal)
        "force-stop" -> 0.also { forceStop(words.rest().lastOrNull() ?: throw UsageError("Argument expected after \"force-stop\"")) }
        else -> 255.also { terminal.println("Unknown command: $action") }
    }

private fun forceStop(packageName: String) {
    AppProcess.current
        ?.takeIf { it.hosts(packageName) }
        ?.kill()
        ?.join()
}

/** Android's own parser of intent arguments. Options that are not the intent's go into [options]. */
private fun parseIntent(
    words: Words,
    options: MutableSet<String> = HashSet(),
): Intent {
    val command =
        object : ShellCommand() {
            override fun onCommand(name: String?) = 0

            override fun onHelp() = Unit
        }
    command.init(Binder(), null, null, null, words.rest().toTypedArray(), 0)
    return try {
        Intent.parseCommandArgs(command) { option, _ ->
            if (option == "--user") command.nextArgRequired
            options.add(option)
            option in setOf("-W", "-S", "--user")
        }
    } catch (error: IllegalArgumentException) {
        throw UsageError(error.message.orEmpty())
    }
}

private fun startActivity(
    words: Words,
    terminal: Terminal,
): Int {
    val options = HashSet<String>()
    val intent = parseIntent(words, options)
    terminal.println("Starting: $intent")
    if ("-S" in options) (intent.component?.packageName ?: intent.`package`)?.let(::forceStop)
    val started = Clock.millis()
    when (launch(Intent(intent))) {
        ActivityManager.START_CLASS_NOT_FOUND -> {
            return 1.also {
                terminal.printError("Error type 3\nError: Activity class ${intent.component!!.toShortString()} does not exist.")
            }
        }

        ActivityManager.START_INTENT_NOT_RESOLVED -> {
            return 1.also {
                terminal.printError(
                    "Error: Activity not started, unable to resolve $intent",
                )
            }
        }

        ActivityManager.START_TASK_TO_FRONT -> {
            terminal.printError(
                "Warning: Activity not started, its current task has been brought to the front",
            )
        }

        ActivityManager.START_DELIVERED_TO_TOP -> {
            terminal.printError(
                "Warning: Activity not started, intent has been delivered to currently running top-most instance.",
            )
        }
    }
    val top = liveProcess?.run { locked { system.stack.top?.name } }
    if ("-W" in options) terminal.println("Status: ok\nActivity: $top\nTotalTime: ${Clock.millis() - started}\nComplete")
    return 0
}

/** Starts an activity from outside the app, and waits until it has settled. */
private fun launch(intent: Intent): Int {
    val owner = Packages.matching(intent, null, intent.`package` == null) { it.activities }.firstOrNull()?.owner
    if (owner == null && intent.component != null) return ActivityManager.START_CLASS_NOT_FOUND
    val process = owner?.let { AppProcess.running(Packages.application(it.packageName)!!) } ?: liveProcess
    if (process ==
        null
    ) {
        return if (intent.hasCategory(
                Intent.CATEGORY_HOME,
            )
        ) {
            ActivityManager.START_SUCCESS
        } else {
            ActivityManager.START_INTENT_NOT_RESOLVED
        }
    }
    if (intent.component == null &&
        intent.`package` != null
    ) {
        intent.component = Packages.matching(intent, null) { it.activities }.firstOrNull()?.componentName
    }
    return process
        .locked {
            process.system.starter.start(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK), null, null, null)
        }.also { process.pacer.settle() }
}

private fun startService(
    words: Words,
    terminal: Terminal,
): Int {
    val intent = parseIntent(words)
    terminal.println("Starting service: $intent")
    val owner =
        Packages.matching(intent, null) { it.services }.firstOrNull()?.owner
            ?: return 255.also { terminal.printError("Error: Not found; no service started.") }
    val process = AppProcess.running(Packages.application(owner.packageName)!!)
    process.locked { process.system.services.startService(intent, null) }
    process.pacer.settle()
    return 0
}

private fun broadcast(
    words: Words,
    terminal: Terminal,
): Int {
    val intent = parseIntent(words)
    terminal.println("Broadcasting: $intent")
    val addressee = Packages.application(intent.component?.packageName ?: intent.`package`)
    val process = addressee?.let(AppProcess::running) ?: liveProcess
    val result =
        process?.run {
            val done = CompletableFuture<Broadcasts.Result>()
            locked { system.broadcasts.send(intent, intent.type, isOrdered = true) { done.complete(it) } }
            await(done).also { pacer.settle() }
        }
    terminal.println("Broadcast completed: result=${result?.code ?: 0}${result?.data?.let { ", data=\"$it\"" }.orEmpty()}")
    return 0
}

/** Only the use that everyone makes of it: opening an app as the launcher would. */
fun monkey(
    words: Words,
    terminal: Terminal,
): Int {
    val arguments = words.rest()
    val packageName = arguments.dropWhile { it != "-p" }.getOrNull(1)
    if (packageName == null || arguments.last() != "1") throw UsageError("this device's monkey only opens an app: monkey -p PACKAGE 1")
    val intent = Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER).setPackage(packageName)
    val activity =
        Packages.matching(intent, null) { it.activities }.firstOrNull { it.info.enabled }
            ?: return 252.also { terminal.println("** No activities found to run, monkey aborted.") }
    launch(intent.setPackage(null).setComponent(activity.componentName).addFlags(Intent.FLAG_ACTIVITY_RESET_TASK_IF_NEEDED))
    terminal.println("Events injected: 1")
    return 0
}
