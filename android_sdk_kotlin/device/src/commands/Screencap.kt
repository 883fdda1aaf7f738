package espressogym.device.commands

import espressogym.device.host.Terminal
import espressogym.device.window.Compositor
import espressogym.device.window.Frame
import java.nio.ByteBuffer
import java.nio.ByteOrder

private const val RGBA_8888 = 1
private const val SRGB = 1
private const val BATCH_BYTES = 1 shl 19

/** `screencap [-p]`. */
fun screencap(
    words: Words,
    terminal: Terminal,
    size: Compositor.Size? = null,
): Int {
    val wantsPng = "-p" in words.rest()
    Compositor.capture(liveProcess, size = size) { frame ->
        if (wantsPng) terminal.write(ByteBuffer.wrap(encodePng(frame))) else writeRaw(frame, terminal)
    }
    return 0
}

private fun writeRaw(
    frame: Frame,
    terminal: Terminal,
) {
    val batch = ByteBuffer.allocate(BATCH_BYTES).order(ByteOrder.LITTLE_ENDIAN)
    listOf(frame.width, frame.height, RGBA_8888, SRGB).forEach(batch::putInt)
    val row = ByteArray(frame.width * 4)
    for (y in 0 until frame.height) {
        if (!frame.repeatsRowAbove(y)) frame.copyRow(y, row, 0)
        if (batch.remaining() < row.size) terminal.write(batch.flip()).also { batch.clear() }
        batch.put(row)
    }
    terminal.write(batch.flip())
}
