package espressogym.device.process

import java.io.File
import java.io.IOException
import java.io.RandomAccessFile

private val TASKS = File("/proc/self/task")

/** The kernel's view of a process's threads. A thread that was just woken still looks asleep to Java, but not there. */
class KernelTasks(
    private val process: AppProcess,
) {
    /** Its file stays open, since opening costs more than reading. */
    private class Task(
        id: String,
    ) {
        private val file = RandomAccessFile(File(TASKS, "$id/stat"), "r")
        private val start = ByteArray(48)

        /** Its id, its name in brackets and its state. Empty once it has ended. */
        fun stat() =
            try {
                file.seek(0)
                String(start, 0, maxOf(0, file.read(start)), Charsets.ISO_8859_1)
            } catch (_: IOException) {
                ""
            }

        fun close() = file.close()
    }

    private val older = TASKS.list().orEmpty().toSet()
    private val byId = HashMap<String, Task>()
    private val byThread = HashMap<Thread, List<Task>>()

    fun knows(thread: Thread) = tasksOf(thread).isNotEmpty()

    fun isAnyOnCpu(threads: List<Thread>) =
        threads.flatMapTo(HashSet(), ::tasksOf).any { it.stat().substringAfterLast(") ").startsWith('R') }

    /** Only for a thread that has run: until then, its task bears the name of its parent. */
    private fun tasksOf(thread: Thread) = byThread.getOrPut(thread) { find(thread) }

    /** The kernel knows a thread by the first 15 bytes of the name that it had when it started. */
    private fun find(thread: Thread): List<Task> {
        val ids = TASKS.list().orEmpty().toSet() - older
        byThread.keys.retainAll { it.isAlive }
        (byId.keys - ids).forEach { byId.remove(it)?.close() }
        for (id in ids - byId.keys) runCatching { byId[id] = Task(id).also { process.own(it, Task::close) } }
        val byName = byId.values.groupBy { it.stat().substringAfter('(').substringBeforeLast(") ") }
        return byName[thread.name.take(15)] ?: byName.filterKeys { it.startsWith("Thread-") }.values.flatten()
    }
}
