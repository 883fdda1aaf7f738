package espressogym.device.process

import espressogym.device.Device
import espressogym.device.os.Clock
import espressogym.device.os.EventLoop
import espressogym.device.os.FRAME
import espressogym.device.os.MILLISECOND
import java.util.concurrent.CompletableFuture
import java.util.concurrent.locks.LockSupport
import java.util.function.LongPredicate

/** Decides how time passes. It runs on the main thread, each time that thread has nothing to do. */
class Pacer(private val process: AppProcess) {
    /** Skips timers for [timers], and animations for up to [limit]. */
    private class Settling(timers: Long, limit: Long) {
        val done = CompletableFuture<Unit>()
        var quietAt = Clock.nanos() + timers
        val limitAt = Clock.nanos() + limit
        var hasPumped = false
    }

    private val background = BackgroundWork(process)

    @Volatile private var settling: Settling? = null
    private var testClock: LongPredicate? = null
    private var pumpedAt = 0L
    private var isTestClockBusy = false

    @Volatile private var isParked = false

    @Synchronized
    fun park(clock: LongPredicate?) {
        if (isParked) return
        isParked = true
        testClock = clock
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
    fun settle(timers: Long = TIMER_HORIZON, limit: Long = ANIMATION_LIMIT) {
        val request = Settling(timers, limit)
        settling = request
        process.mainLoop?.wake()
        process.await(request.done)
    }

    /** Runs exactly this much time, as between two points of a gesture. */
    fun pass(duration: Long) = settle(duration, duration)

    fun beforeWaiting(loop: EventLoop, deadline: Long): Long {
        val request = settling ?: return followWall(deadline)
        if (!request.hasPumped) {
            request.hasPumped = true
            if (pump()) return 0
        }
        if (background.isWorthWaitingFor()) {
            LockSupport.parkNanos(BACKGROUND_POLL)
            request.hasPumped = false
            return 0
        }
        if (loop.isWoken) return 0.also { request.hasPumped = false }
        val now = Clock.nanos()
        val isAnimating = loop.wantsFrame || isTestClockBusy
        if (isAnimating) request.quietAt = maxOf(request.quietAt, now + AFTERMATH)
        val end = minOf(request.quietAt, request.limitAt)
        if (now >= end) {
            settling = null
            request.done.complete(Unit)
            return 0
        }
        // Animations are functions of time, so every other frame can be left out.
        val next = if (isAnimating) now + 2 * FRAME else Clock.waits.values.fold(deadline) { first, wait -> minOf(first, wait.deadline) }
        Clock.skipTo(minOf(next, end))
        request.hasPumped = false
        return 0
    }

    @Synchronized
    private fun followWall(deadline: Long): Long {
        Clock.setFrozen(Device.state.profile.freezesClock && (isParked || process.instrumentation == null))
        if (testClock == null) return deadline
        if (Clock.nanos() - pumpedAt < FRAME) return minOf(deadline, pumpedAt + FRAME)
        pump()
        return minOf(deadline, pumpedAt + if (isTestClockBusy) FRAME else IDLE_PUMP)
    }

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
        const val AFTERMATH = 64 * MILLISECOND
        const val IDLE_PUMP = 250 * MILLISECOND
        const val BACKGROUND_POLL = MILLISECOND / 10
    }
}
