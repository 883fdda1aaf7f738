package espressogym.device.process

import espressogym.device.Device
import espressogym.device.link.Before
import espressogym.device.os.Clock
import espressogym.device.os.EventLoop
import espressogym.device.os.FRAME
import espressogym.device.os.MILLISECOND
import java.util.concurrent.CompletableFuture
import java.util.concurrent.locks.LockSupport
import java.util.function.LongPredicate

/** Decides how time passes. It runs on the main thread, each time that thread has nothing to do. */
class Pacer(
    private val process: AppProcess,
) {
    /** Skips timers for [timers], and animations for up to [limit]. */
    private class Settling(
        val timers: Long,
        limit: Long,
    ) {
        val done = CompletableFuture<Unit>()

        /** Counted from the first rest, so that a slow machine leaves out no timer that the gesture has set. */
        var quietAt: Long? = null
        val limitAt = Clock.nanos() + limit
        var hasPumped = false
        val patience = maxOf(limit, SHORTEST_PATIENCE)
        var idleAtWall = System.nanoTime()
        var busyTurns = 0
    }

    private val background = BackgroundWork(process)

    @Volatile private var settling: Settling? = null
    private var testClock: LongPredicate? = null
    private var pumpedAt = 0L
    private var isTestClockBusy = false

    @Volatile private var isParked = false

    @Volatile private var hurryUntil = 0L

    @Volatile private var isFrameAwaited = false

    private val isTestRunning get() = !isParked && process.instrumentation != null

    @Synchronized
    fun park(clock: LongPredicate?) {
        if (isParked) return
        isParked = true
        testClock = clock
        Clock.slowUntil(0)
        pumpedAt = Clock.nanos()
        process.mainLoop?.wake()
    }

    @Synchronized
    fun unpark() {
        isParked = false
        testClock = null
        Clock.setFrozen(false)
    }

    /** Lets timers due within [timers] fire and animations end, but skips no more than [limit]. */
    fun settle(
        timers: Long = TIMER_HORIZON,
        limit: Long = ANIMATION_LIMIT,
    ) = synchronized(background) {
        val request = Settling(timers, limit)
        settling = request
        process.mainLoop?.wake()
        process.await(request.done)
    }

    /** Runs exactly this much time, as between two points of a gesture. */
    fun pass(duration: Long) = settle(duration, duration)

    /** Lets time go by. If it [honoursWall], it sits out whatever stretch a timer of the JDK's could end in. */
    fun elapse(
        duration: Long,
        honoursWall: Boolean,
    ) {
        val end = Clock.after(duration)
        do {
            val stretchEnd = minOf(end, Clock.after(STRETCH))
            if (honoursWall && background.waitsForWall()) Thread.sleep(maxOf(0, stretchEnd - Clock.nanos()) / MILLISECOND)
            pass(maxOf(0, stretchEnd - Clock.nanos()))
        } while (stretchEnd < end)
    }

    /** Gets the deadline that the main thread is about to wait for, and returns the one to use. */
    fun beforeWaiting(
        loop: EventLoop,
        deadline: Long,
    ): Long {
        val request = settling ?: return followWall(loop, deadline)
        request.idleAtWall = System.nanoTime()
        request.busyTurns = 0
        if (!request.hasPumped) {
            request.hasPumped = true
            if (pump()) return 0
        }
        if (background.isWorthWaitingFor()) {
            LockSupport.parkNanos(background.pause)
            request.hasPumped = false
            return 0
        }
        if (loop.isWoken) return 0.also { request.hasPumped = false }
        val now = Clock.nanos()
        val isAnimating = loop.wantsFrame || isTestClockBusy
        val quietAt = maxOf(request.quietAt ?: (now + request.timers), if (isAnimating) now + AFTERMATH else 0)
        request.quietAt = quietAt
        val end = minOf(quietAt, request.limitAt)
        if (now >= end) return 0.also { finish(request) }
        // Animations are functions of time, so most frames can be left out.
        val next = if (isAnimating) now + 4 * FRAME else nextDeadline(deadline)
        Clock.skipTo(minOf(next, end))
        request.hasPumped = false
        return 0
    }

    /** A main thread that keeps answering but never rests is not hung, and will not settle either. */
    fun whileBusy() {
        val request = settling ?: return
        if (++request.busyTurns > MAX_BUSY_TURNS && System.nanoTime() - request.idleAtWall > request.patience) finish(request)
    }

    private fun finish(request: Settling) {
        settling = null
        request.done.complete(Unit)
    }

    @Synchronized
    private fun followWall(
        loop: EventLoop,
        deadline: Long,
    ): Long {
        Clock.setFrozen(Device.state.profile.freezesClock && (isParked || process.instrumentation == null))
        if (isTestRunning) return hurryTest(loop, deadline)
        if (testClock == null) return deadline
        if (Clock.nanos() - pumpedAt < FRAME) return minOf(deadline, pumpedAt + FRAME)
        pump()
        return minOf(deadline, pumpedAt + if (isTestClockBusy) FRAME else IDLE_PUMP)
    }

    /** A test has just done something, and will wait for the frames and short timers that follow. */
    fun onTestAction() {
        hurryUntil = maxOf(hurryUntil, Clock.nanos() + HURRY_HORIZON)
        if (isTestRunning) Clock.slowUntil(hurryUntil)
    }

    /** A test has asked for a frame. Compose's then polls for it, so that no thread would ever be seen at rest. */
    fun onFrameAwaited() {
        if (isTestRunning) isFrameAwaited = true
    }

    /** The main thread has asked for a frame at [moment]. */
    fun onFrameDue(moment: Long) {
        if (!isFrameAwaited) return
        isFrameAwaited = false
        Clock.skipTo(moment)
    }

    /** A test's own sleep is skipped too, unless it may be waiting for a scheduler that follows the wall. */
    fun onSleep(deadline: Long) {
        if (deadline - Clock.nanos() > LONGEST_SKIPPED_SLEEP) return
        // Only the main thread moves a frozen clock.
        if (Thread.currentThread() === process.mainThread && Device.state.profile.freezesClock) return Clock.skipTo(deadline)
        if (isParked || !Thread.currentThread().name.startsWith("Instr: ") || background.waitsForWall()) return
        hurryUntil = maxOf(hurryUntil, deadline)
        process.mainLoop?.wake()
    }

    /** Skips a wait that every thread would sit out, but only so far that no timeout of the test's can expire. */
    private fun hurryTest(
        loop: EventLoop,
        deadline: Long,
    ): Long {
        val next = nextDeadline(deadline)
        val isHurried = next <= hurryUntil
        // Tests count on short work being done within a short wait, which on a crowded host takes a slow clock.
        Clock.slowUntil(if (isHurried && !background.hasRestlessThreads) hurryUntil else 0)
        if (!isHurried) return deadline
        if (background.isWorthWaitingFor() || background.hasRestlessThreads) return minOf(deadline, Clock.nanos() + MILLISECOND / 2)
        if (!loop.isWoken) Clock.skipTo(next)
        return 0
    }

    private fun nextDeadline(ofMainThread: Long) = Clock.waits.values.fold(ofMainThread) { first, wait -> minOf(first, wait.deadline) }

    /** Brings the test's clock up to ours. Returns false if there is none. */
    @Synchronized
    private fun pump(): Boolean {
        val millis = (Clock.nanos() - pumpedAt) / MILLISECOND
        pumpedAt += millis * MILLISECOND
        isTestClockBusy = testClock?.test(millis) == true
        return testClock != null
    }

    private companion object {
        /** Past a double tap and the usual debounce, and short of a cursor's blink. */
        const val TIMER_HORIZON = 400 * MILLISECOND
        const val ANIMATION_LIMIT = 3000 * MILLISECOND
        const val HURRY_HORIZON = 450 * MILLISECOND
        const val LONGEST_SKIPPED_SLEEP = 10_000 * MILLISECOND
        const val SHORTEST_PATIENCE = 500 * MILLISECOND
        const val MAX_BUSY_TURNS = 60
        const val AFTERMATH = 64 * MILLISECOND
        const val IDLE_PUMP = 250 * MILLISECOND
        const val STRETCH = 500 * MILLISECOND
    }
}

@Before("android.view.View.postOnAnimation")
fun noteAwaitedFrame() {
    AppProcess.current
        ?.takeIf { it.mainThread !== Thread.currentThread() }
        ?.pacer
        ?.onFrameAwaited()
}
