package espressogym.device.commands

import espressogym.device.window.Frame
import java.io.ByteArrayOutputStream
import java.io.DataOutputStream
import java.nio.ByteBuffer
import java.util.zip.Adler32
import java.util.zip.CRC32
import java.util.zip.Deflater

private const val FILTER_UP: Byte = 2
private const val ROWS_IN_A_BLOCK = 8
private const val ADLER_MODULUS = 65521L
private val ZLIB_HEADER = byteArrayOf(0x78, 0x01)

/** Many times faster than `Bitmap.compress`: most rows of a screen repeat the one above, and those are never looked at twice. */
fun encodePng(frame: Frame): ByteArray {
    val rows = RowCompressor(1 + frame.width * 4)
    val row = ByteArray(1 + frame.width * 4)
    var y = 0
    while (y < frame.height) {
        frame.copyRow(y++, row, 1)
        rows.add(row)
        val first = y
        while (y < frame.height && frame.repeatsRowAbove(y)) y++
        rows.repeatLast(y - first)
    }
    val header = ByteBuffer.allocate(13)
    header.putInt(frame.width).putInt(frame.height)
    // Eight bits each of RGBA.
    header.put(8).put(6)
    val png = ByteArrayOutputStream()
    DataOutputStream(png).run {
        writeBytes("\u0089PNG\r\n\u001a\n")
        writeChunk("IHDR", header.array())
        writeChunk("IDAT", rows.finish())
        writeChunk("IEND", ByteArray(0))
    }
    return png.toByteArray()
}

private fun DataOutputStream.writeChunk(
    type: String,
    data: ByteArray,
) {
    val body = type.toByteArray() + data
    writeInt(data.size)
    write(body)
    writeInt(CRC32().apply { update(body) }.value.toInt())
}

/** A zlib stream, into which blocks of repeated rows are pasted ready-made. */
private class RowCompressor(
    rowSize: Int,
) {
    private val stream = ByteArrayOutputStream(1 shl 16).apply { writeBytes(ZLIB_HEADER) }
    private val deflater = Deflater(Deflater.BEST_SPEED, true)
    private val buffer = ByteArray(1 shl 14)
    private var checksum = 1L
    private val repeat = ByteArray(rowSize).also { it[0] = FILTER_UP }
    private val repeatChecksum = adler(repeat)

    // A full flush ends on a byte, and nothing after it refers back.
    private val block =
        ByteArrayOutputStream().also { block ->
            repeat(ROWS_IN_A_BLOCK - 1) { deflate(repeat, Deflater.NO_FLUSH, block) }
            deflate(repeat, Deflater.FULL_FLUSH, block)
        }

    fun add(row: ByteArray) {
        deflate(row, Deflater.NO_FLUSH)
        extendChecksum(adler(row))
    }

    fun repeatLast(count: Int) {
        repeat(count % ROWS_IN_A_BLOCK) { deflate(repeat, Deflater.NO_FLUSH) }
        if (count >= ROWS_IN_A_BLOCK) deflate(ByteArray(0), Deflater.FULL_FLUSH)
        repeat(count / ROWS_IN_A_BLOCK) { block.writeTo(stream) }
        repeat(count) { extendChecksum(repeatChecksum) }
    }

    fun finish(): ByteArray {
        deflater.finish()
        while (!deflater.finished()) stream.write(buffer, 0, deflater.deflate(buffer))
        deflater.end()
        DataOutputStream(stream).writeInt(checksum.toInt())
        return stream.toByteArray()
    }

    private fun deflate(
        bytes: ByteArray,
        flush: Int,
        into: ByteArrayOutputStream = stream,
    ) {
        deflater.setInput(bytes)
        do {
            val count = deflater.deflate(buffer, 0, buffer.size, flush)
            into.write(buffer, 0, count)
        } while (count == buffer.size || !deflater.needsInput())
    }

    private fun adler(bytes: ByteArray) = Adler32().apply { update(bytes) }.value

    /** By one row, as zlib's `adler32_combine`. */
    private fun extendChecksum(ofRow: Long) {
        val sumBefore = (checksum and 0xffff) + ADLER_MODULUS - 1
        val low = (sumBefore + (ofRow and 0xffff)) % ADLER_MODULUS
        val high = ((checksum shr 16) + (ofRow shr 16) + repeat.size * sumBefore) % ADLER_MODULUS
        checksum = high shl 16 or low
    }
}
