package espressogym.device.process

import espressogym.device.os.MILLISECOND
import espressogym.device.os.field
import espressogym.device.os.setField
import java.lang.reflect.Modifier
import java.util.concurrent.ExecutorService
import java.util.concurrent.Executors
import java.util.concurrent.ForkJoinPool
import java.util.concurrent.ForkJoinWorkerThread
import java.util.concurrent.ThreadPoolExecutor

private val deviceGroup = ThreadGroup("device")

/** Runs the device's own work, on threads that belong to no app. */
val DeviceThreads: ExecutorService =
    Executors.newCachedThreadPool { task ->
        Thread(deviceGroup, task, "device", 0, false).apply { contextClassLoader = ClassLoader.getSystemClassLoader() }
    }

/** Unwinds a thread whose process was killed. */
class ProcessKilled : Error("The process was killed", null, false, false)

@Volatile
@JvmField
var isKilling = false

/** Called in every loop of the app's code and at every wait, since a JVM cannot stop a thread from outside. */
fun checkAlive() {
    if (isKilling && AppProcess.ofThisThread()?.isAlive == false && !isInitializingSharedClass()) throw ProcessKilled()
}

/** A framework class whose initializer throws would stay broken for every later process. */
private fun isInitializingSharedClass() = Throwable().stackTrace.any { it.methodName == "<clinit>" }

/** Ends every thread of a killed process. Throws if one will not end. */
fun stopThreads(process: AppProcess) {
    val deadline = System.nanoTime() + 3000 * MILLISECOND
    while (true) {
        // A listing can miss a thread that hands over to a new one, so calm is two empty ones with no birth between.
        val nextId = Thread().threadId() + 1
        val threads = process.threads().ifEmpty(process::threads)
        if (threads.isEmpty() && Thread().threadId() == nextId) return
        if (System.nanoTime() > deadline) error("These threads would not stop: ${threads.map { "${it.name} at ${it.stackTrace.take(8)}" }}")
        threads.forEach(::stop)
        threads.firstOrNull()?.join(5)
    }
}

/** The JDK's own workers shrug off an interrupt, so their owner is shut down. */
private fun stop(thread: Thread) {
    (thread as? ForkJoinWorkerThread)?.pool?.shutdownNow()
    for (start in listOfNotNull(thread.field<Any?>("holder")?.field<Any?>("task"), thread)) poolBehind(start, WRAPPER_DEPTH)?.shutdownNow()
    if (thread.javaClass.name == "java.util.TimerThread") {
        val queue = thread.field<Any>("queue")
        synchronized(queue) {
            thread.setField("newTasksMayBeScheduled", false)
            queue.setField("size", 0)
        }
    }
    thread.interrupt()
}

private const val WRAPPER_DEPTH = 3

/** Thread factories often wrap the pool's worker in a Runnable of their own. */
private fun poolBehind(
    task: Any,
    depth: Int,
): ThreadPoolExecutor? {
    if (task.javaClass.name == "java.util.concurrent.ThreadPoolExecutor\$Worker") return task.field("this$0")
    if (depth == 0) return null
    return generateSequence<Class<*>>(task.javaClass) { it.superclass }
        .takeWhile { it.classLoader != null }
        .flatMap { runCatching { it.declaredFields.asList() }.getOrDefault(emptyList()) }
        .filter { !Modifier.isStatic(it.modifiers) && it.trySetAccessible() }
        .mapNotNull { it.get(task) as? Runnable }
        .firstNotNullOfOrNull { poolBehind(it, depth - 1) }
}

/** The JDK starts these once for everyone, in the group of whoever needed them first. */
fun isSharedThread(thread: Thread) =
    (thread as? ForkJoinWorkerThread)?.pool === ForkJoinPool.commonPool() || thread.name == "CompletableFutureDelayScheduler"
