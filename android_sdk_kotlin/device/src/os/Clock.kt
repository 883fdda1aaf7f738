package espressogym.device.os

import espressogym.device.link.Redirects
import espressogym.device.link.Replaces
import espressogym.device.process.AppProcess
import espressogym.device.process.checkAlive
import java.time.Instant
import java.time.LocalDateTime
import java.time.LocalTime
import java.time.OffsetDateTime
import java.time.ZoneId
import java.time.ZonedDateTime
import java.util.Calendar
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong
import java.util.concurrent.locks.LockSupport

const val MILLISECOND = 1_000_000L
const val NEVER = Long.MAX_VALUE
private const val SLOWDOWN = 10

/** The device's time. It follows the wall, and can skip ahead, slow down or stand still. */
object Clock {
    /** A thread's wait for a moment or a signal. */
    class Wait(
        val deadline: Long,
        private val isSignalled: () -> Boolean,
    ) {
        val isOver get() = isSignalled() || nanos() >= deadline
    }

    /** It was [moment] at [wall]. */
    private data class State(
        val moment: Long,
        val wall: Long,
        val isFrozen: Boolean = false,
        val slowUntil: Long = 0,
    ) {
        fun at(now: Long): Long {
            val elapsed = if (isFrozen) 0 else now - wall
            val slowStretch = maxOf(0, slowUntil - moment)
            return moment + maxOf(elapsed / SLOWDOWN, elapsed - slowStretch * (SLOWDOWN - 1))
        }

        fun present() = System.nanoTime().let { copy(moment = at(it), wall = it) }
    }

    @Volatile private var state = System.nanoTime().let { State(it, it) }

    @Volatile private var epochOffset = 0L
    val waits = ConcurrentHashMap<Thread, Wait>()

    /** A reading that overlaps a change of pace could otherwise be ahead of the next. */
    private val latest = AtomicLong(Long.MIN_VALUE)

    init {
        rejoinCalendar()
    }

    fun nanos(): Long = latest.accumulateAndGet(state.at(System.nanoTime()), Math::max)

    fun millis() = nanos() / MILLISECOND

    fun epochMillis() = (nanos() + epochOffset) / MILLISECOND

    /** The date as app code reads it. */
    fun read(): Long = epochMillis().let { now -> Seed.current?.fixedReading(now)?.also(::setDate) ?: now }

    /** Takes the skipped time out of the date again. Uptime never goes back. */
    fun rejoinCalendar() = setDate(Seed.current?.startMillis ?: System.currentTimeMillis())

    private fun setDate(millis: Long) {
        epochOffset = millis * MILLISECOND - nanos()
    }

    @Synchronized
    fun skipTo(moment: Long) {
        if (moment > nanos()) change(state.present().let { it.copy(moment = maxOf(moment, it.moment)) })
    }

    @Synchronized
    fun setFrozen(frozen: Boolean) {
        if (frozen != state.isFrozen) change(state.present().copy(isFrozen = frozen))
    }

    /** Waiters are not told. A wait that ends too early is repeated, and none lasts longer than it would by the wall. */
    @Synchronized
    fun slowUntil(moment: Long) {
        if (moment != state.slowUntil) state = state.present().copy(slowUntil = moment)
    }

    private fun change(next: State) {
        state = next
        waits.forEach { (thread, wait) -> if (wait.deadline != NEVER && thread !== Thread.currentThread()) LockSupport.unpark(thread) }
    }

    /** Parks once. Like any park, it may return early. */
    fun park(wait: Wait) {
        val thread = Thread.currentThread()
        waits[thread] = wait
        try {
            if (wait.isOver) return
            if (wait.deadline == NEVER || state.isFrozen) LockSupport.park() else LockSupport.parkNanos(wait.deadline - nanos())
        } finally {
            waits.remove(thread)
        }
        checkAlive()
    }

    fun after(nanos: Long) = nanos().let { if (nanos >= NEVER - it) NEVER else it + nanos }
}

@Redirects("java.lang.System.nanoTime")
@Replaces(
    "android.os.SystemClock.uptimeNanos",
    "android.os.SystemClock.elapsedRealtimeNanos",
    "org.robolectric.shadows.ShadowPausedSystemClock.uptimeNanos",
)
fun nanoTime() = Clock.nanos()

@Replaces("android.os.SystemClock.uptimeMillis", "android.os.SystemClock.elapsedRealtime", "android.os.SystemClock.currentThreadTimeMillis")
fun uptimeMillis() = Clock.millis()

@Redirects("java.lang.System.currentTimeMillis")
fun currentTimeMillis() = Clock.read()

@Redirects("java.util.Calendar.getInstance")
fun calendar(): Calendar = Calendar.getInstance().apply { timeInMillis = Clock.read() }

@Redirects("java.time.Instant.now")
fun instant(): Instant = Instant.ofEpochMilli(Clock.read())

@Redirects("java.time.ZonedDateTime.now")
fun zonedDateTime(): ZonedDateTime = instant().atZone(ZoneId.systemDefault())

@Redirects("java.time.OffsetDateTime.now")
fun offsetDateTime(): OffsetDateTime = zonedDateTime().toOffsetDateTime()

@Redirects("java.time.LocalDateTime.now")
fun localDateTime(): LocalDateTime = zonedDateTime().toLocalDateTime()

@Redirects("java.time.LocalTime.now")
fun localTime(): LocalTime = zonedDateTime().toLocalTime()

@Redirects("java.lang.Thread.sleep")
fun sleep(millis: Long) {
    require(millis >= 0) { "timeout value is negative" }
    val wait = Clock.Wait(Clock.after(minOf(millis, NEVER / MILLISECOND) * MILLISECOND), Thread.currentThread()::isInterrupted)
    AppProcess.ofThisThread()?.pacer?.onSleep(wait.deadline)
    while (!wait.isOver) Clock.park(wait)
    checkAlive()
    if (Thread.interrupted()) throw InterruptedException("sleep interrupted")
}

@Redirects("java.util.concurrent.locks.LockSupport.parkNanos")
fun parkNanos(
    @Suppress("UNUSED_PARAMETER") blocker: Any?,
    nanos: Long,
) = Clock.park(Clock.Wait(Clock.after(nanos)) { false })
