package espressogym.device.commands

import espressogym.device.host.Terminal
import espressogym.device.window.Compositor
import java.io.ByteArrayOutputStream
import java.io.DataOutputStream
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.util.zip.CRC32
import java.util.zip.Deflater
import java.util.zip.DeflaterOutputStream

private const val RGBA_8888 = 1
private const val SRGB = 1

/** `screencap [-p]`. */
fun screencap(
    words: Words,
    terminal: Terminal,
    size: Compositor.Size? = null,
): Int {
    val wantsPng = "-p" in words.rest()
    Compositor.capture(liveProcess, size = size) { frame ->
        if (wantsPng) {
            terminal.write(ByteBuffer.wrap(encodePng(frame)))
        } else {
            terminal.write(
                ByteBuffer
                    .allocate(
                        16,
                    ).order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(frame.width)
                    .putInt(frame.height)
                    .putInt(RGBA_8888)
                    .putInt(SRGB)
                    .flip(),
            )
            terminal.write(frame.pixels)
        }
    }
    return 0
}

/** Several times faster than `Bitmap.compress`: screens are mostly flat, so it searches for no filter and compresses lightly. */
private fun encodePng(frame: Compositor.Frame): ByteArray {
    val compressed = ByteArrayOutputStream(1 shl 18)
    val deflater = Deflater(Deflater.BEST_SPEED)
    DeflaterOutputStream(compressed, deflater, 1 shl 16).use { stream ->
        val row = ByteArray(1 + frame.width * 4)
        repeat(frame.height) {
            frame.pixels.get(row, 1, row.size - 1)
            stream.write(row)
        }
    }
    deflater.end()
    val png = ByteArrayOutputStream(compressed.size() + 64)
    val output = DataOutputStream(png)
    val chunk = { type: String, data: ByteArray ->
        val body = type.toByteArray() + data
        output.writeInt(data.size)
        output.write(body)
        output.writeInt(CRC32().apply { update(body) }.value.toInt())
    }
    output.writeBytes("\u0089PNG\r\n\u001a\n")
    chunk(
        "IHDR",
        ByteBuffer
            .allocate(13)
            .putInt(frame.width)
            .putInt(frame.height)
            .put(8)
            .put(6)
            .array(),
    )
    chunk("IDAT", compressed.toByteArray())
    chunk("IEND", ByteArray(0))
    return png.toByteArray()
}
