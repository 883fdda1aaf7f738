package espressogym.device.os

import android.net.Credentials
import android.net.LocalSocketAddress
import espressogym.device.link.Replaces
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess
import espressogym.device.process.checkAlive
import java.io.Closeable
import java.io.IOException
import java.io.InputStream
import java.io.OutputStream
import java.net.SocketOptions
import java.nio.ByteBuffer
import java.nio.channels.ClosedSelectorException
import java.nio.channels.Pipe
import java.nio.channels.ReadableByteChannel
import java.nio.channels.SelectableChannel
import java.nio.channels.SelectionKey
import java.nio.channels.Selector
import java.nio.channels.SocketChannel
import java.nio.channels.WritableByteChannel
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.locks.LockSupport

private const val SHELL_UID = 2000
private const val IMPL = "android.net.LocalSocketImpl"

/** One end of a connection. The channels do not block, because an interrupt would close them. */
class SocketEnd(
    private val source: SelectableChannel,
    private val sink: SelectableChannel,
    val peerUid: Int,
) : Closeable {
    private val selector = Selector.open()
    private val received = ByteBuffer.allocate(8192).flip()
    var timeoutMillis = 0

    init {
        sink.configureBlocking(false)
        source.configureBlocking(false).register(selector, SelectionKey.OP_READ)
    }

    val input =
        object : InputStream() {
            override fun available() = maxOf(0, fill())

            override fun read() = if (awaitBytes()) received.get().toInt() and 0xff else -1

            override fun read(
                into: ByteArray,
                offset: Int,
                length: Int,
            ) = when {
                length == 0 -> 0
                awaitBytes() -> minOf(length, received.remaining()).also { received.get(into, offset, it) }
                else -> -1
            }

            override fun close() = this@SocketEnd.close()
        }

    val output =
        object : OutputStream() {
            override fun write(byte: Int) = write(byteArrayOf(byte.toByte()))

            override fun write(
                bytes: ByteArray,
                offset: Int,
                length: Int,
            ) {
                val buffer = ByteBuffer.wrap(bytes, offset, length)
                while (buffer.hasRemaining()) if ((sink as WritableByteChannel).write(buffer) == 0) LockSupport.parkNanos(MILLISECOND / 10)
            }

            override fun close() = this@SocketEnd.close()
        }

    private fun fill() =
        if (received.hasRemaining()) {
            received.remaining()
        } else {
            try {
                (source as ReadableByteChannel).read(received.clear())
            } finally {
                received.flip()
            }
        }

    private fun awaitBytes(): Boolean {
        val start = System.nanoTime()
        var wasInterrupted = false
        try {
            while (fill().also { if (it < 0) return false } == 0) {
                if (timeoutMillis > 0 && System.nanoTime() - start >= timeoutMillis * MILLISECOND) throw IOException("Try again")
                wasInterrupted = Thread.interrupted() || wasInterrupted
                selector.select({}, timeoutMillis.toLong())
                checkAlive()
            }
            return true
        } catch (closed: ClosedSelectorException) {
            throw IOException("socket closed", closed)
        } finally {
            if (wasInterrupted) Thread.currentThread().interrupt()
        }
    }

    fun shutdownOutput() {
        if (sink is SocketChannel) sink.shutdownOutput() else sink.close()
    }

    override fun close() = listOf(selector, source, sink).forEach(Closeable::close)
}

/** A process's abstract sockets, by the `LocalSocketImpl` that owns each. */
class LocalSockets : Closeable {
    private class Listener(
        val owner: Any,
    ) {
        val backlog = LinkedBlockingQueue<Any>()
    }

    private val listeners = ConcurrentHashMap<String, Listener>()
    private val ends = ConcurrentHashMap<Any, SocketEnd>()

    /** Hands a connection from adb to whoever listens. [accept] runs first, if someone does. */
    fun connectFromShell(
        name: String,
        channel: SocketChannel,
        accept: () -> Unit,
    ): Boolean {
        val listener = listeners[name] ?: return false
        accept()
        return listener.backlog.add(SocketEnd(channel, channel, SHELL_UID))
    }

    fun connect(
        socket: Any,
        name: String,
    ) {
        val listener = listeners[name] ?: throw IOException("Connection refused")
        val (there, back) = List(2) { Pipe.open() }
        ends[socket] = SocketEnd(back.source(), there.sink(), APP_UID)
        listener.backlog.add(SocketEnd(there.source(), back.sink(), APP_UID))
    }

    fun bind(
        socket: Any,
        name: String,
    ) {
        if (listeners.putIfAbsent(name, Listener(socket)) != null) throw IOException("Address already in use")
    }

    fun accept(
        server: Any,
        socket: Any,
    ) {
        val next =
            listeners.values
                .firstOrNull { it.owner === server }
                ?.backlog
                ?.take()
        ends[socket] = next as? SocketEnd ?: throw IOException("socket closed")
    }

    fun end(socket: Any) = ends[socket] ?: throw IOException("socket not created")

    fun close(socket: Any) {
        ends.remove(socket)?.close()
        val (name, listener) = listeners.entries.firstOrNull { it.value.owner === socket } ?: return
        listeners.remove(name)
        listener.backlog.filterIsInstance<SocketEnd>().forEach(SocketEnd::close)
        listener.backlog.add(Unit)
    }

    override fun close() = (ends.keys + listeners.values.map { it.owner }).forEach(::close)
}

private val sockets get() = AppProcess.calling().sockets

@Replaces("$IMPL.create", "$IMPL.listen", "$IMPL.shutdownInput", "$IMPL.finalize")
fun ignoreSocketCall() = Unit

@Replaces("$IMPL.bind")
fun bindSocket(
    socket: Any,
    address: LocalSocketAddress,
) = sockets.bind(socket, address.name)

@Replaces("$IMPL.connect")
fun connectSocket(
    socket: Any,
    address: LocalSocketAddress,
) = sockets.connect(socket, address.name)

@Replaces("$IMPL.accept")
fun acceptSocket(
    server: Any,
    socket: Any,
) = sockets.accept(server, socket)

@Replaces("$IMPL.close")
fun closeSocket(socket: Any) = sockets.close(socket)

@Replaces("$IMPL.getInputStream")
fun socketInput(socket: Any): InputStream = sockets.end(socket).input

@Replaces("$IMPL.getOutputStream")
fun socketOutput(socket: Any): OutputStream = sockets.end(socket).output

@Replaces("$IMPL.shutdownOutput")
fun shutdownSocketOutput(socket: Any) = sockets.end(socket).shutdownOutput()

@Replaces("$IMPL.getPeerCredentials")
fun socketPeer(socket: Any) = sockets.end(socket).peerUid.let { Credentials(1, it, it) }

@Replaces("$IMPL.setOption")
fun setSocketOption(
    socket: Any,
    option: Int,
    value: Any,
) {
    if (option == SocketOptions.SO_TIMEOUT) sockets.end(socket).timeoutMillis = value as Int
}

@Replaces("$IMPL.getOption")
fun socketOption(
    socket: Any,
    option: Int,
): Any = if (option == SocketOptions.SO_TIMEOUT) sockets.end(socket).timeoutMillis else 0
