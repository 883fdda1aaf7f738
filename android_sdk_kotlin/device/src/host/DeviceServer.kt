package espressogym.device.host

import espressogym.device.Device
import espressogym.device.commands.runCommand
import espressogym.device.process.AppProcess
import espressogym.device.process.DeviceThreads
import org.json.JSONObject
import java.io.ByteArrayOutputStream
import java.net.InetAddress
import java.net.InetSocketAddress
import java.net.StandardProtocolFamily
import java.net.UnixDomainSocketAddress
import java.nio.ByteBuffer
import java.nio.channels.ServerSocketChannel
import java.nio.channels.SocketChannel

/** Answers the daemon: one connection for each request, which is a line of JSON. */
class DeviceServer {
    private val address = Device.folder.resolve("app.sock").apply { delete() }
    private val server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(address.path))

    fun serve() {
        while (true) {
            val channel = server.accept()
            DeviceThreads.execute {
                var isHandedOver = false
                try {
                    isHandedOver = answer(channel)
                } finally {
                    if (!isHandedOver) channel.close()
                }
            }
        }
    }

    /** Returns true if the app has taken the connection over. */
    private fun answer(channel: SocketChannel): Boolean {
        val request = JSONObject(readLine(channel) ?: return false)
        val terminal = Terminal(channel)
        when (request.getString("op")) {
            "command" -> {
                terminal.exit(runCommand(request.getJSONArray("argv").strings(), terminal))
            }

            "reload" -> {
                reload()
                terminal.exit(0)
            }

            "connect" -> {
                val reply = { byte: Byte -> channel.write(ByteBuffer.wrap(byteArrayOf(byte))) }
                if (request.has("port")) return false.also { forward(channel, request.getInt("port"), reply) }
                if (AppProcess.current?.sockets?.connectFromShell(request.getString("name"), channel) { reply(1) } == true) return true
                reply(0)
            }
        }
        return false
    }

    /** Joins the daemon to a server on the device's own loopback. */
    private fun forward(
        daemon: SocketChannel,
        port: Int,
        reply: (Byte) -> Any,
    ) {
        val app = runCatching { SocketChannel.open(InetSocketAddress(InetAddress.getLoopbackAddress(), port)) }.getOrNull()
        reply(if (app == null) 0 else 1)
        app?.use {
            DeviceThreads.execute { runCatching { pump(daemon, app) }.also { runCatching(app::shutdownOutput) } }
            runCatching { pump(app, daemon) }
        }
    }

    private fun pump(
        from: SocketChannel,
        to: SocketChannel,
    ) {
        val buffer = ByteBuffer.allocate(1 shl 16)
        while (from.read(buffer.clear()) >= 0) to.write(buffer.flip())
    }

    @Synchronized
    private fun reload() {
        Device.state = SystemState.read()
        AppProcess.current?.run { locked { system.onSettingsChanged() } }
    }

    // The daemon sends nothing more until it has an answer, so no byte past the line is lost.
    private fun readLine(channel: SocketChannel): String? {
        val line = ByteArrayOutputStream()
        val buffer = ByteBuffer.allocate(4096)
        do {
            if (channel.read(buffer.clear()) < 0) return null
            line.write(buffer.array(), 0, buffer.position())
        } while (buffer.get(buffer.position() - 1) != '\n'.code.toByte())
        return line.toString(Charsets.UTF_8)
    }
}
