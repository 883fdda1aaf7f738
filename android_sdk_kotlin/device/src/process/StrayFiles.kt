package espressogym.device.process

import espressogym.device.Device
import java.io.File
import java.nio.file.Files

/** What an app writes to a literal path, such as /tmp or /sdcard, lands in the sandbox, where no `pm clear` finds it. */
object StrayFiles {
    // Outside a sandbox these are the host's.
    private val folders = if (Device.state.isConfined) listOf("/", "/tmp", "/dev/shm").map(::File) else emptyList()
    private lateinit var original: Set<File>

    fun remember() {
        original = present().toSet()
    }

    fun remove() = (present() - original).forEach(::remove)

    private fun present() = folders.flatMap { it.listFiles().orEmpty().asList() }

    private fun remove(file: File) {
        if (!Files.isSymbolicLink(file.toPath())) file.listFiles()?.forEach(::remove)
        Files.deleteIfExists(file.toPath())
    }
}
