package espressogym.device.process

import espressogym.device.os.Clock
import espressogym.device.os.MILLISECOND

/** Tells whether the app's other threads still have something to do. */
class BackgroundWork(
    private val process: AppProcess,
) {
    private val kernel = KernelTasks(process)
    private var busySince = 0L

    /** The names of threads that outlasted our patience, such as a game loop. */
    private val restless = HashSet<String>()

    private val threads get() = process.threads().filter { it !== process.mainThread }

    val hasRestlessThreads get() = restless.isNotEmpty()

    /** How long to leave busy threads alone. Looking costs them CPU, so long work is looked at seldom. */
    val pause get() = (if (busySince == 0L) 0 else (System.nanoTime() - busySince) / 8).coerceIn(MILLISECOND / 10, 4 * MILLISECOND)

    /** Whether a thread waits on one of the JDK's timers, which know nothing of skipped time. */
    fun waitsForWall() = threads.any { it.state == Thread.State.TIMED_WAITING && !Clock.waits.containsKey(it) && hasTimer(it) }

    /** A pool's worker that waits to retire has nothing due, and nor has a parked episode. */
    private fun hasTimer(thread: Thread): Boolean {
        val calls = thread.stackTrace.map { "${it.className}.${it.methodName}" }
        return calls.any { "DelayedWorkQueue" in it } || calls.none { call -> IDLING.any(call::endsWith) }
    }

    fun isWorthWaitingFor(): Boolean {
        restless.retainAll { name -> isAnyBusy { it.name == name } }
        if (!isAnyBusy { it.name !in restless }) {
            busySince = 0
            return false
        }
        if (busySince == 0L) busySince = System.nanoTime()
        if (System.nanoTime() - busySince > PATIENCE) threads.filter { isAnyBusy(it::equals) }.mapTo(restless) { it.name }
        return true
    }

    // One thread may wake another and fall asleep between two looks, so calm must be seen twice.
    private fun isAnyBusy(counts: (Thread) -> Boolean) =
        (1..2).any { threads.filter(counts).let { some -> some.any(::looksBusy) || kernel.isAnyOnCpu(some) } }

    private fun looksBusy(thread: Thread): Boolean {
        if (Clock.waits[thread]?.isOver == true) return true
        return when (thread.state) {
            Thread.State.BLOCKED -> true
            Thread.State.RUNNABLE -> !waitsForSocket(thread) || !kernel.knows(thread)
            else -> false
        }
    }

    private fun waitsForSocket(thread: Thread) =
        thread.stackTrace.firstOrNull()?.let { it.isNativeMethod && it.className.startsWith("sun.nio.ch.") } == true

    private companion object {
        const val PATIENCE = 5000 * MILLISECOND
        val IDLING =
            listOf("ThreadPoolExecutor.getTask", "ForkJoinPool.awaitWork", "CoroutineScheduler\$Worker.park", "espressogym.Channel.poll")
    }
}
