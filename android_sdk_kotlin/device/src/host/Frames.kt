package espressogym.device.host

import espressogym.device.Device
import org.json.JSONObject
import java.io.ByteArrayOutputStream
import java.io.IOException
import java.net.UnixDomainSocketAddress
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.channels.Channels
import java.nio.channels.SocketChannel

// adb's shell protocol: one byte for the kind, four for the length, then the data.
private const val STDOUT = 1
private const val STDERR = 2
private const val EXIT = 3
private const val HEADER_SIZE = 5

/** A command's way back to the daemon. A reader that has hung up is no error, as on a phone. */
class Terminal(
    private val channel: SocketChannel,
) {
    fun write(data: ByteBuffer) = send(STDOUT, data)

    fun print(text: String) = write(ByteBuffer.wrap(text.toByteArray()))

    fun println(line: String) = print("$line\n")

    fun printError(line: String) = send(STDERR, ByteBuffer.wrap("$line\n".toByteArray()))

    fun exit(status: Int) = send(EXIT, ByteBuffer.wrap(byteArrayOf(status.toByte())))

    @Synchronized
    private fun send(
        kind: Int,
        data: ByteBuffer,
    ) {
        val header =
            ByteBuffer
                .allocate(HEADER_SIZE)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(kind.toByte())
                .putInt(data.remaining())
                .flip()
        try {
            while (header.hasRemaining() || data.hasRemaining()) channel.write(arrayOf(header, data))
        } catch (_: IOException) {
            channel.close()
        }
    }
}

/** Runs a command line in the daemon's shell, and returns what it printed. */
fun runInShell(command: String): ByteArray =
    SocketChannel.open(UnixDomainSocketAddress.of(Device.folder.resolve("system.sock").path)).use { channel ->
        Channels.newOutputStream(channel).write("${JSONObject().put("op", "shell").put("command", command)}\n".toByteArray())
        val input = Channels.newInputStream(channel)
        val output = ByteArrayOutputStream()
        while (true) {
            val header = input.readNBytes(HEADER_SIZE)
            if (header.size < HEADER_SIZE || header[0].toInt() == EXIT) break
            val data = input.readNBytes(ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(1))
            if (header[0].toInt() == STDOUT) output.write(data)
        }
        output.toByteArray()
    }

fun runInShell(vararg words: String) = runInShell(words.joinToString(" ") { "'${it.replace("'", "'\\''")}'" })
