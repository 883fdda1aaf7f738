package espressogym.device.os

import android.util.Log
import espressogym.device.link.Replaces
import espressogym.device.process.AppProcess
import java.io.ByteArrayOutputStream
import java.io.FileDescriptor
import java.io.FileOutputStream
import java.io.PrintStream
import java.time.LocalDateTime
import java.time.ZoneOffset

/** Writes log lines to the daemon, in logcat's threadtime form. */
object Logcat {
    private const val SYSTEM_PID = 1000
    private val daemon = FileOutputStream(FileDescriptor.out)

    fun announceReady() = send("READY\n")

    fun write(
        priority: Int,
        tag: String?,
        message: String,
    ) {
        if (AppProcess.ofThisThread()?.isAlive == false) return
        val time = LocalDateTime.ofEpochSecond(Clock.epochMillis() / 1000, 0, ZoneOffset.UTC)
        val pid = AppProcess.ofThisThread()?.pid ?: SYSTEM_PID
        val prefix =
            "${pad(time.monthValue, 2)}-${pad(time.dayOfMonth, 2)} " +
                "${pad(time.hour, 2)}:${pad(time.minute, 2)}:${pad(time.second, 2)}.${pad(Clock.epochMillis() % 1000, 3)} " +
                "${pad(pid, 5, ' ')} ${pad(threadId(), 5, ' ')} ${"VVVDIWEF"[priority.coerceIn(0, 7)]} ${tag.orEmpty().padEnd(8)}: "
        send(message.trimEnd('\n').split('\n').joinToString("") { "$prefix$it\n" })
    }

    /** A stream whose lines are logged, as `System.out` is on a phone. */
    fun stream(
        priority: Int,
        tag: String,
    ) = PrintStream(
        object : ByteArrayOutputStream() {
            @Synchronized
            override fun flush() {
                if (count == 0 || buf[count - 1] != '\n'.code.toByte()) return
                write(priority, tag, toString(Charsets.UTF_8))
                reset()
            }
        },
        true,
    )

    @Synchronized
    private fun send(text: String) = daemon.write(text.toByteArray())

    private fun pad(
        number: Number,
        width: Int,
        filler: Char = '0',
    ) = number.toString().padStart(width, filler)
}

@Replaces("android.util.Log.println_native")
fun printLog(
    @Suppress("UNUSED_PARAMETER") buffer: Int,
    priority: Int,
    tag: String?,
    message: String?,
): Int {
    Logcat.write(priority, tag, message ?: throw NullPointerException("println needs a message"))
    return message.length
}

@Replaces("android.util.Log.isLoggable")
fun isLoggable(level: Int) = level >= Log.INFO

@Replaces("android.util.Log.logger_entry_max_payload_native")
fun maxLogPayload() = 4068
