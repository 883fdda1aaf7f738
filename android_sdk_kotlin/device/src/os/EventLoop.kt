package espressogym.device.os

import android.os.Looper
import android.os.MessageQueue
import android.view.DisplayEventReceiver
import espressogym.device.link.Replaces
import espressogym.device.process.Pacer
import espressogym.device.process.checkAlive
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong
import java.util.concurrent.locks.LockSupport

const val FRAME = 16 * MILLISECOND

/** The native half of a looper: it waits on the device's clock, and delivers vsync. */
class EventLoop {
    private val thread = Thread.currentThread()

    @Volatile var isWoken = false
        private set

    @Volatile private var frameTime = NEVER
    private val frameReceivers = ArrayList<DisplayEventReceiver>()

    /** Only the main thread has one. */
    var pacer: Pacer? = null

    val wantsFrame get() = frameTime != NEVER

    fun wake() {
        isWoken = true
        if (thread !== Thread.currentThread()) LockSupport.unpark(thread)
    }

    fun poll(timeoutMillis: Int) {
        checkAlive()
        if (wantsFrame) pacer?.onFrameDue(frameTime)
        val next = minOf(frameTime, if (timeoutMillis < 0) NEVER else (Clock.millis() + timeoutMillis) * MILLISECOND)
        if (!isWoken && next > Clock.nanos()) {
            // A pending interrupt would turn the wait into a spin.
            val wasInterrupted = Thread.interrupted()
            Clock.park(Clock.Wait(pacer?.beforeWaiting(this, next) ?: next) { isWoken })
            if (wasInterrupted) thread.interrupt()
        } else {
            pacer?.whileBusy()
        }
        isWoken = false
        if (frameTime <= Clock.nanos()) deliverFrame()
    }

    fun requestFrame(receiver: DisplayEventReceiver) {
        synchronized(frameReceivers) {
            frameReceivers.add(receiver)
            if (!wantsFrame) frameTime = (Clock.nanos() / FRAME + 1) * FRAME
        }
        wake()
    }

    private fun deliverFrame() {
        val receivers =
            synchronized(frameReceivers) {
                frameTime = NEVER
                frameReceivers.toList().also { frameReceivers.clear() }
            }
        val time = Clock.nanos() / FRAME * FRAME
        receivers.forEach { it.onVsync(time, 0, (time / FRAME).toInt(), VSYNC) }
    }

    companion object {
        val VSYNC =
            DisplayEventReceiver.VsyncEventData::class.java.construct().apply {
                frameInterval = FRAME
                frameTimelinesLength = 1
            }
        private val lastHandle = AtomicLong()
        val all = ConcurrentHashMap<Long, EventLoop>()

        fun create() = lastHandle.incrementAndGet().also { all[it] = EventLoop() }

        fun of(queue: MessageQueue): EventLoop? = all[queue.field("mPtr")]

        fun current() = of(Looper.myQueue())!!
    }
}

@Replaces("android.os.MessageQueue.nativeInit")
fun createEventLoop() = EventLoop.create()

@Replaces("android.os.MessageQueue.nativeDestroy")
fun destroyEventLoop(handle: Long) {
    EventLoop.all.remove(handle)
}

@Replaces("android.os.MessageQueue.nativePollOnce")
fun pollEventLoop(
    handle: Long,
    timeoutMillis: Int,
) {
    EventLoop.all[handle]?.poll(timeoutMillis)
}

@Replaces("android.os.MessageQueue.nativeWake")
fun wakeEventLoop(handle: Long) {
    EventLoop.all[handle]?.wake()
}

@Replaces("android.view.DisplayEventReceiver.getLatestVsyncEventData")
fun latestVsync(): DisplayEventReceiver.VsyncEventData = EventLoop.VSYNC

@Replaces("android.view.DisplayEventReceiver.scheduleVsync")
fun scheduleVsync(receiver: DisplayEventReceiver) {
    EventLoop.of(receiver.field("mMessageQueue"))?.requestFrame(receiver)
}
