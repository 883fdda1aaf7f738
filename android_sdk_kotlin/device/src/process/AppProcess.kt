package espressogym.device.process

import android.app.ActivityThread
import android.app.ApplicationExitInfo
import android.app.IApplicationThread
import android.content.pm.ApplicationInfo
import android.os.Handler
import android.os.Looper
import android.util.Log
import espressogym.device.os.Clock
import espressogym.device.os.EventLoop
import espressogym.device.os.LocalSockets
import espressogym.device.os.Logcat
import espressogym.device.os.Seed
import espressogym.device.os.call
import espressogym.device.os.construct
import espressogym.device.os.field
import espressogym.device.os.setField
import espressogym.device.system.SystemServices
import java.io.Closeable
import java.lang.ref.WeakReference
import java.util.Collections
import java.util.WeakHashMap
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.ExecutionException
import java.util.concurrent.ForkJoinPool
import java.util.concurrent.TimeUnit
import java.util.concurrent.TimeoutException

const val APP_UID = 10100

/** The one app process: its threads, its code, and the system services that know about it. */
class AppProcess private constructor(
    val info: ApplicationInfo,
    val instrumentation: InstrumentationRun?,
) {
    private class Threads(
        process: AppProcess,
    ) : ThreadGroup(ROOT_GROUP, "main") {
        // The JDK's cleaner of an executor holds its thread group, and must not hold a dead process through it.
        val owner = WeakReference(process)

        override fun uncaughtException(
            thread: Thread,
            error: Throwable,
        ) {
            val process = owner.get()?.takeIf { it.isAlive } ?: return
            process.exitReason = ApplicationExitInfo.REASON_CRASH
            val packageName = process.info.packageName
            Logcat.write(
                Log.ERROR,
                "AndroidRuntime",
                "FATAL EXCEPTION: ${thread.name}\nProcess: $packageName, PID: ${process.pid}\n${error.stackTraceToString()}",
            )
            try {
                reportIfOurFault(error.stackTraceToString())
                Thread.getDefaultUncaughtExceptionHandler()?.uncaughtException(thread, error)
            } finally {
                process.kill()
            }
        }
    }

    val pid = ++lastPid
    val loader = AppCode.loaderFor(listOfNotNull(instrumentation?.component?.packageName, info.packageName).distinct())
    val sockets = LocalSockets()
    val pacer = Pacer(this)
    val system = SystemServices(this)

    /** What the app asked for and this device lacks. */
    val lacks: MutableSet<String> = ConcurrentHashMap.newKeySet()
    private val resources = Collections.synchronizedMap(WeakHashMap<Any, (Any) -> Unit>())
    private val group = Threads(this)
    val mainThread = Thread(group, ::runMain, "main", MAIN_STACK_BYTES)
    private val attached = CompletableFuture<ActivityThread>()
    private val killed = CompletableFuture<Unit>()
    private val gone = CompletableFuture<Unit>()
    private lateinit var handler: Handler
    private val waiters = ConcurrentHashMap.newKeySet<CompletableFuture<*>>()

    @Volatile var mainLoop: EventLoop? = null
        private set

    /** Why it died, or would if it were killed now. */
    @Volatile var exitReason = ApplicationExitInfo.REASON_USER_REQUESTED

    val isAlive get() = !killed.isDone
    val app: IApplicationThread get() = attached.join().field("mAppThread")

    fun <T> locked(action: () -> T): T = synchronized(system, action)

    /** Runs on the main thread, as a call from the system would. */
    fun post(
        delayMillis: Long = 0,
        action: () -> Unit,
    ) {
        handler.postDelayed(action, delayMillis)
    }

    /** Runs on the main thread and waits for the result. A failure is the caller's, not the app's. */
    fun <T> onMain(action: () -> T): T {
        if (Thread.currentThread() === mainThread) return action()
        val result = CompletableFuture<T>()
        post { runCatching(action).fold(result::complete, result::completeExceptionally) }
        return await(result)
    }

    /** Waits for something that the main thread owes, and treats a long silence as Android does. */
    fun <T> await(result: CompletableFuture<T>): T {
        waiters.add(result)
        try {
            if (!isAlive) throw ProcessKilled()
            return result.get(if (instrumentation == null) ANR_SECONDS else INSTRUMENTED_ANR_SECONDS, TimeUnit.SECONDS)
        } catch (failure: ExecutionException) {
            throw failure.cause!!
        } catch (_: TimeoutException) {
            val stack = mainThread.stackTrace.joinToString("") { "\n  at $it" }
            Logcat.write(Log.ERROR, "ActivityManager", "ANR in ${info.packageName}\nPID: $pid\nReason: Input dispatching timed out$stack")
            exitReason = ApplicationExitInfo.REASON_ANR
            instrumentation?.finishWithError("keyDispatchingTimedOut", "Input dispatching timed out")
            kill()
            throw ProcessKilled()
        } finally {
            waiters.remove(result)
        }
    }

    /** Has [release] run at the process's death, as the kernel would close a file. */
    @Suppress("UNCHECKED_CAST")
    fun <T : Any> own(
        resource: T,
        release: (T) -> Unit,
    ) {
        resources[resource] = release as (Any) -> Unit
    }

    fun threads(): List<Thread> {
        val found = arrayOfNulls<Thread>(group.activeCount() + 16)
        return found.take(group.enumerate(found)).filterNotNull().filterNot(::isSharedThread)
    }

    /** Returns at once. The future completes when nothing of the process is left. */
    fun kill(): CompletableFuture<Unit> {
        if (killed.complete(Unit)) {
            isKilling = true
            DeviceThreads.execute(::bury)
        }
        return gone
    }

    private fun bury() {
        try {
            waiters.forEach { it.completeExceptionally(ProcessKilled()) }
            Clock.setFrozen(false)
            val release = {
                sockets.close()
                synchronized(resources) { resources.toList().also { resources.clear() } }
            }
            val (blocking, others) = release().partition { it.first is Closeable }
            blocking.forEach { (resource, close) -> runCatching { close(resource) } }
            stopThreads(this)
            check(ForkJoinPool.commonPool().isQuiescent) { "The common pool is still at work" }
            (others + release()).forEach { (resource, close) -> runCatching { close(resource) } }
            EventLoop.all.clear()
            forgetDeadArrays()
            FrameworkStatics.restore()
            JvmGlobals.restore()
            StrayFiles.remove()
            loader.statics.reset()
            Clock.slowUntil(0)
            exits[info.packageName] = Exit(pid, exitReason)
            current = null
            isKilling = false
            instrumentation?.onProcessGone()
            gone.complete(Unit)
        } catch (failure: Throwable) {
            // Nothing may leak into the next process, so the daemon gets to start a new JVM.
            Logcat.write(Log.ERROR, "EspressoGym", "Cannot stop ${info.packageName} cleanly: ${failure.stackTraceToString()}")
            instrumentation?.onProcessGone()
            Runtime.getRuntime().halt(1)
        }
    }

    private fun runMain() {
        try {
            Looper.prepareMainLooper()
            handler = Handler.createAsync(Looper.getMainLooper())
            mainLoop = EventLoop.current().also { it.pacer = pacer }
            val thread = ActivityThread::class.java.construct()
            thread.call("attach", false, 0L)
            ActivityThread::class.java.setField("sMainThreadHandler", thread.handler)
            bindApplication(this, thread)
            attached.complete(thread)
        } catch (failure: Throwable) {
            attached.completeExceptionally(failure)
            throw failure
        }
        Looper.loop()
    }

    class Exit(
        val pid: Int,
        val reason: Int,
    )

    companion object {
        /** How each package's last process ended. */
        val exits = ConcurrentHashMap<String, Exit>()
        private const val ANR_SECONDS = 10L
        private const val INSTRUMENTED_ANR_SECONDS = 60L
        private const val MAIN_STACK_BYTES = 8L shl 20
        private val ROOT_GROUP = generateSequence(Thread.currentThread().threadGroup) { it.parent }.last()
        private var lastPid = 1000

        @Volatile var current: AppProcess? = null
            private set

        fun ofThisThread(): AppProcess? {
            val thread = Thread.currentThread()
            if (isSharedThread(thread)) return current
            return generateSequence(thread.threadGroup) { it.parent }.firstNotNullOfOrNull { (it as? Threads)?.owner?.get() }
        }

        fun calling() = ofThisThread() ?: current ?: throw ProcessKilled()

        /** Kills whatever runs, since there is room for one process only. */
        @Synchronized
        fun start(
            info: ApplicationInfo,
            instrumentation: InstrumentationRun? = null,
        ): AppProcess {
            current?.kill()?.join()
            Seed.choose(instrumentation?.arguments)
            Clock.rejoinCalendar()
            return AppProcess(info, instrumentation).also {
                current = it
                Logcat.write(Log.INFO, "ActivityManager", "Start proc ${it.pid}:${info.processName}/u0a${APP_UID - 10000}")
                it.mainThread.start()
                it.attached.join()
            }
        }

        @Synchronized
        fun running(info: ApplicationInfo) = current?.takeIf { it.isAlive && it.hosts(info.packageName) } ?: start(info)
    }

    fun hosts(packageName: String) = packageName == info.packageName || packageName == instrumentation?.component?.packageName
}
