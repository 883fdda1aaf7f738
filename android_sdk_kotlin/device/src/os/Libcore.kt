package espressogym.device.os

import android.os.Build
import android.os.ParcelFileDescriptor
import android.system.ErrnoException
import android.system.OsConstants
import android.system.StructStatVfs
import espressogym.device.Device
import espressogym.device.link.Redirects
import espressogym.device.link.Replaces
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess
import org.robolectric.util.PerfStatsCollector
import java.io.File
import java.io.FileDescriptor
import java.io.FileInputStream
import java.io.FileOutputStream
import java.io.RandomAccessFile
import java.nio.ByteBuffer
import java.nio.charset.spi.CharsetProvider
import java.nio.file.Files
import java.nio.file.Path
import java.nio.file.attribute.FileAttribute
import java.util.Calendar
import java.util.Locale

// What Android's core library asks of the kernel and of ART.

/** Stands for `sun.misc.Cleaner`, which frees native memory and which the JDK has dropped. */
class Cleaner private constructor(
    private val cleanable: java.lang.ref.Cleaner.Cleanable,
) {
    fun clean() = cleanable.clean()

    companion object {
        private val cleaner =
            java.lang.ref.Cleaner
                .create()

        @JvmStatic
        fun create(
            referent: Any,
            action: Runnable,
        ) = Cleaner(cleaner.register(referent, action))
    }
}

@Replaces("org.robolectric.RuntimeEnvironment.getApiLevel")
fun apiLevel() = Device.apiLevel

@Replaces("org.robolectric.util.PerfStatsCollector.measure")
fun runUnmeasured(work: PerfStatsCollector.ThrowingSupplier<Any?, Exception>): Any? = work.get()

@Replaces("org.robolectric.util.PerfStatsCollector.measure")
fun runUnmeasured(work: PerfStatsCollector.ThrowingRunnable<Exception>) = work.run()

@Replaces("org.robolectric.shadows.ShadowView.useRealGraphics")
fun usesRealGraphics() = true

@Replaces("org.robolectric.RuntimeEnvironment.getAndroidFrameworkJarPath")
fun frameworkResources(): Path = Device.image.resolve("framework-res.apk").toPath()

@Replaces("libcore.io.Linux.getuid", "libcore.io.Linux.geteuid", "libcore.io.Linux.getgid", "android.os.Binder.getCallingUid")
fun userId() = APP_UID

@Replaces("libcore.io.Linux.getpid", "android.os.Binder.getCallingPid")
fun processId() = AppProcess.current?.pid ?: 0

@Replaces("libcore.io.Linux.gettid")
fun threadId(): Int {
    val thread = Thread.currentThread()
    return if (thread === AppProcess.current?.mainThread) processId() else (thread.threadId() % 30000).toInt() + 2000
}

@Replaces("libcore.io.Linux.sysconf")
fun systemLimit(name: Int) =
    when (name) {
        OsConstants._SC_NPROCESSORS_CONF, OsConstants._SC_NPROCESSORS_ONLN -> Runtime.getRuntime().availableProcessors().toLong()
        OsConstants._SC_CLK_TCK -> 100L
        else -> 4096L
    }

@Replaces("libcore.io.Linux.statvfs")
fun fileSystemStatus(): StructStatVfs {
    val blocks = { bytes: Long -> bytes / 4096 }
    val free = blocks(Device.root.usableSpace)
    return StructStatVfs(4096, 4096, blocks(Device.root.totalSpace), free, free, 0, 0, 0, 0, 0, 255)
}

@Replaces("libcore.io.Linux.rename")
fun renameFile(
    from: String,
    to: String,
) {
    if (!File(from).renameTo(File(to))) throw ErrnoException("rename", OsConstants.ENOENT)
}

@Replaces("libcore.io.Linux.remove", "libcore.io.Linux.unlink")
fun removeFile(path: String) {
    if (!File(path).delete()) throw ErrnoException("remove", OsConstants.ENOENT)
}

@Replaces("libcore.io.Linux.access")
fun accessFile(path: String) = File(path).exists() || throw ErrnoException("access", OsConstants.ENOENT)

@Replaces("libcore.io.Linux.open")
fun openFile(
    path: String,
    flags: Int,
): FileDescriptor {
    val file = File(path)
    if (!file.isFile &&
        (flags and OsConstants.O_CREAT == 0 || file.parentFile?.isDirectory != true)
    ) {
        throw ErrnoException("open", OsConstants.ENOENT)
    }
    val opened = RandomAccessFile(file, if (flags and OsConstants.O_ACCMODE == OsConstants.O_RDONLY) "r" else "rw")
    if (flags and OsConstants.O_TRUNC != 0) opened.setLength(0)
    if (flags and OsConstants.O_APPEND != 0) opened.seek(opened.length())
    return opened.fd
}

@Replaces("libcore.io.Linux.close", "libcore.io.IoBridge.closeAndSignalBlockedThreads", "libcore.io.IoUtils.close")
fun closeFile(descriptor: FileDescriptor?) {
    if (descriptor?.valid() == true) descriptor.call("close")
}

/** The copy is the same file opened again, so it has a position of its own. */
@Replaces("libcore.io.Linux.dup")
fun duplicateFile(descriptor: FileDescriptor): FileDescriptor {
    val file = File("/dev/fd/${descriptorNumber(descriptor)}")
    return RandomAccessFile(file, if (file.canWrite()) "rw" else "r").apply { seek(FileInputStream(descriptor).channel.position()) }.fd
}

@Replaces("android.os.ParcelFileDescriptor.dup")
fun duplicateParcelFile(descriptor: FileDescriptor) = ParcelFileDescriptor(duplicateFile(descriptor))

@Replaces("libcore.io.Linux.lseek")
fun seekFile(
    descriptor: FileDescriptor,
    offset: Long,
    whence: Int,
): Long {
    val channel = FileInputStream(descriptor).channel
    val origin =
        when (whence) {
            OsConstants.SEEK_CUR -> channel.position()
            OsConstants.SEEK_END -> channel.size()
            else -> 0
        }
    return channel.position(origin + offset).position()
}

@Replaces("libcore.io.Linux.read")
fun readFile(
    descriptor: FileDescriptor,
    bytes: ByteArray,
    offset: Int,
    count: Int,
) = maxOf(0, FileInputStream(descriptor).read(bytes, offset, count))

@Replaces("libcore.io.Linux.write")
fun writeFile(
    descriptor: FileDescriptor,
    bytes: ByteArray,
    offset: Int,
    count: Int,
) = count.also { FileOutputStream(descriptor).write(bytes, offset, count) }

@Replaces("android.os.ParcelFileDescriptor.getStatSize")
fun fileSize(file: ParcelFileDescriptor) = FileInputStream(file.fileDescriptor).channel.size()

@Replaces("libcore.io.IoUtils.setFdOwner")
fun ignoreFileOwner() = Unit

// A device's files end with it, so none has to reach the disk.

@Redirects("java.io.FileDescriptor.sync")
fun skipSync(
    @Suppress("UNUSED_PARAMETER") descriptor: FileDescriptor,
) = Unit

@Replaces("android.database.sqlite.SQLiteGlobal.getDefaultSyncMode", "android.database.sqlite.SQLiteGlobal.getWALSyncMode")
fun databaseSyncMode() = "OFF"

@Redirects("java.io.FileDescriptor.getInt$")
fun descriptorNumber(descriptor: FileDescriptor): Int = descriptor.field("fd")

@Redirects("java.io.FileDescriptor.setInt$")
fun setDescriptorNumber(
    descriptor: FileDescriptor,
    number: Int,
) = descriptor.setField("fd", number)

// The JDK reads its temporary folder once. On Android it is the running app's cache.

@Redirects("java.io.File.createTempFile")
fun createTempFile(
    prefix: String,
    suffix: String?,
): File = File.createTempFile(prefix, suffix, File(System.getProperty("java.io.tmpdir")))

@Redirects("java.nio.file.Files.createTempDirectory")
fun createTempDirectory(
    prefix: String?,
    attributes: Array<FileAttribute<*>>,
): Path = Files.createTempDirectory(Path.of(System.getProperty("java.io.tmpdir")), prefix, *attributes)

@Redirects("java.util.LinkedHashMap.eldest")
fun eldestEntry(map: LinkedHashMap<*, *>): Map.Entry<*, *>? = map.entries.firstOrNull()

@Redirects("java.util.Locale.adjustLanguageCode")
fun adjustLanguageCode(code: String): String = Locale.of(code).language

@Redirects("java.nio.NioUtils.unsafeArray")
fun bufferArray(buffer: ByteBuffer): ByteArray = buffer.field("hb")

@Redirects("java.nio.NioUtils.unsafeArrayOffset")
fun bufferOffset(buffer: ByteBuffer): Int = buffer.field("offset")

@Replaces("dalvik.system.VMRuntime.getSdkVersionNative")
fun runtimeApiLevel() = Build.VERSION.SDK_INT

@Replaces("android.os.Environment.getDataUserCePackageDirectory")
fun dataDirectory(
    @Suppress("UNUSED_PARAMETER") user: Int,
    packageName: String,
) = Device.root.resolve("data/data/$packageName")

/** Inside the data folder, so that whatever clears one clears both. */
@Replaces("android.os.Environment.getDataUserDePackageDirectory")
fun deviceProtectedDirectory(
    user: Int,
    packageName: String,
) = dataDirectory(user, packageName).resolve(".device_protected")

@Replaces("android.os.Environment\$UserEnvironment.getExternalDirs")
fun externalDirectories() = arrayOf(Device.root.resolve("sdcard"))

@Replaces("android.os.Environment.getExternalStorageState")
fun externalStorageState() = "mounted"

@Replaces("android.os.Environment.isExternalStorageEmulated")
fun isExternalStorageEmulated() = true

@Replaces(
    "android.os.Environment.isExternalStorageRemovable",
    "android.os.Environment.isExternalStorageManager",
    "android.os.Environment.isExternalStorageLegacy",
)
fun hasSpecialExternalStorage() = false

@Redirects("sun.util.locale.provider.CalendarDataUtility.retrieveFirstDayOfWeek")
fun firstDayOfWeek(
    locale: Locale,
    @Suppress("UNUSED_PARAMETER") fallback: Int,
) = Calendar.getInstance(locale).firstDayOfWeek

/** Android ignores punctuation in a charset's name, and its own test runner asks for "UTF_8". */
class LooseCharsetNames : CharsetProvider() {
    private val known =
        listOf(Charsets.UTF_8, Charsets.UTF_16, Charsets.UTF_16BE, Charsets.UTF_16LE, Charsets.US_ASCII, Charsets.ISO_8859_1)

    override fun charsets() = known.toMutableList().iterator()

    override fun charsetForName(name: String) =
        known.firstOrNull {
            it.name().filter(Char::isLetterOrDigit).equals(name.filter(Char::isLetterOrDigit), true)
        }
}
