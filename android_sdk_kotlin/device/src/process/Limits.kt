package espressogym.device.process

import android.app.ApplicationExitInfo
import android.util.AndroidRuntimeException
import android.util.Log
import espressogym.device.link.Before
import espressogym.device.link.Redirects
import espressogym.device.link.Replaces
import espressogym.device.os.Logcat
import java.io.Closeable
import java.io.IOException
import java.io.InputStream
import java.net.ServerSocket
import java.net.Socket
import java.nio.channels.FileChannel
import java.nio.channels.FileLock

// What app code may not do here, and what happens when it tries.

const val NEEDS_EMULATOR = "NEEDS_EMULATOR"

/** Records that the app wanted something that only an emulator has. Returns the message for its failure. */
fun reportLack(what: String): String {
    if (AppProcess.calling().lacks.add(what)) Logcat.write(Log.ERROR, "EspressoGym", "$NEEDS_EMULATOR $what")
    return "$NEEDS_EMULATOR $what"
}

private val OWN_FRAME = Regex("""\s+at (org\.robolectric|espressogym\.device)\.(?!process\.(LimitsKt|AppClassLoader)|os\.ClockKt)""")
private val MISSING_PLATFORM =
    Regex(
        """java\.lang\.(NoSuchMethodError|NoSuchFieldError|NoClassDefFoundError|IllegalAccessError).*\b(java|javax|sun|dalvik|libcore)[./][a-z]""",
    )

/** A failure that began in the device's own code, or in a gap between the JDK and Android, says nothing about the app. */
fun reportIfOurFault(stackTrace: String) {
    val lines = stackTrace.substringAfterLast("Caused by: ").lines()
    val origin = lines.firstOrNull { it.trimStart().startsWith("at ") && !it.trimStart().startsWith("at java.base/") }.orEmpty()
    if (OWN_FRAME.matchesAt(origin, 0) ||
        MISSING_PLATFORM.matchesAt(lines.first(), 0)
    ) {
        reportLack("more of Android than this device has (${lines.first().take(160)})")
    }
}

@Redirects("java.lang.System.loadLibrary", "java.lang.System.load")
fun loadLibrary(name: String): Unit = throw UnsatisfiedLinkError(reportLack("JNI library ${name.substringAfterLast('/')}"))

@Redirects("java.lang.Runtime.loadLibrary", "java.lang.Runtime.load")
fun loadLibrary(
    @Suppress("UNUSED_PARAMETER") runtime: Runtime,
    name: String,
) = loadLibrary(name)

@Before("android.webkit.WebViewFactory.getProvider")
fun refuseWebView(): Unit = throw AndroidRuntimeException(reportLack("WebView"))

@Before(
    "android.hardware.Camera.open",
    "android.hardware.camera2.CameraManager.getCameraIdList",
    "android.hardware.camera2.CameraManager.openCamera",
)
fun refuseCamera(): Unit = throw UnsupportedOperationException(reportLack("camera"))

@Before("android.opengl.GLSurfaceView.setRenderer")
fun refuseOpenGl(): Unit = throw UnsupportedOperationException(reportLack("OpenGL"))

@Redirects("java.lang.ProcessBuilder.start")
fun startProgram(builder: ProcessBuilder): Process =
    throw IOException("Cannot run program \"${builder.command().firstOrNull()}\": error=13, Permission denied")

@Redirects("java.lang.Runtime.exec")
fun startProgram(
    @Suppress("UNUSED_PARAMETER") runtime: Runtime,
    command: String,
) = startProgram(ProcessBuilder(command))

@Redirects("java.lang.Runtime.exec")
fun startProgram(
    @Suppress("UNUSED_PARAMETER") runtime: Runtime,
    command: Array<String>,
) = startProgram(ProcessBuilder(*command))

@Redirects("java.lang.System.exit")
fun exit(
    @Suppress("UNUSED_PARAMETER") status: Int,
) {
    val process = AppProcess.calling()
    // A crash handler ends by exiting.
    if (process.isAlive && process.exitReason != ApplicationExitInfo.REASON_CRASH) process.exitReason = ApplicationExitInfo.REASON_EXIT_SELF
    process.kill()
    throw ProcessKilled()
}

@Redirects("java.lang.Runtime.exit", "java.lang.Runtime.halt")
fun exit(
    @Suppress("UNUSED_PARAMETER") runtime: Runtime,
    status: Int,
) = exit(status)

@Replaces("android.os.Process.killProcess")
fun killProcess(pid: Int) {
    if (pid == AppProcess.calling().pid) exit(0)
}

/** Android never runs these hooks, and the JVM would keep them for good. */
@Redirects("java.lang.Runtime.addShutdownHook")
fun ignoreShutdownHook(
    @Suppress("UNUSED_PARAMETER") runtime: Runtime,
    @Suppress("UNUSED_PARAMETER") hook: Thread,
) = Unit

// No interrupt reaches a thread that is blocked on a socket, so the process's death must close it.

@Redirects("java.net.ServerSocket.accept")
fun acceptSocket(server: ServerSocket): Socket {
    val process = AppProcess.calling()
    process.own(server, Closeable::close)
    checkAlive()
    return server.accept().also { process.own(it, Closeable::close) }
}

@Redirects("java.net.Socket.getInputStream")
fun socketInput(socket: Socket): InputStream {
    AppProcess.calling().own(socket, Closeable::close)
    return socket.getInputStream()
}

@Redirects("java.nio.channels.FileChannel.lock")
fun lockFile(channel: FileChannel): FileLock {
    AppProcess.calling().own(channel, Closeable::close)
    return channel.lock()
}
