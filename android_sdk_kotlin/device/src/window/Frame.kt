package espressogym.device.window

import android.graphics.Bitmap
import android.graphics.Color
import java.nio.ByteBuffer
import java.nio.ByteOrder

/** Skia keeps blue first on some hosts. */
private val isBlueFirst by lazy {
    val pixel = ByteBuffer.allocate(4)
    Bitmap.createBitmap(intArrayOf(Color.BLUE), 1, 1, Bitmap.Config.ARGB_8888).copyPixelsToBuffer(pixel)
    pixel.get(0).toInt() != 0
}

/** A picture of the display. Its [pixels] are rows without padding, in Skia's order of colours. */
class Frame(
    val width: Int,
    val height: Int,
    private val pixels: ByteBuffer,
) {
    private val rowSize = width * 4
    private val row = IntArray(width)

    fun repeatsRowAbove(y: Int) = y > 0 && rowAt(y).mismatch(rowAt(y - 1)) < 0

    /** As RGBA. */
    fun copyRow(
        y: Int,
        into: ByteArray,
        offset: Int,
    ) {
        val row = row
        rowAt(y).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(row)
        // Read as ARGB, and written from the high byte down.
        if (isBlueFirst) for (x in row.indices) row[x] = (row[x] shl 8) or (row[x] ushr 24)
        val order = if (isBlueFirst) ByteOrder.BIG_ENDIAN else ByteOrder.LITTLE_ENDIAN
        ByteBuffer
            .wrap(into, offset, rowSize)
            .order(order)
            .asIntBuffer()
            .put(row)
    }

    fun toBitmap(): Bitmap {
        val copy = ByteBuffer.allocate(rowSize * height).put(0, pixels, 0, rowSize * height)
        return Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888).apply { copyPixelsFromBuffer(copy) }
    }

    private fun rowAt(y: Int) = pixels.slice(y * rowSize, rowSize)
}
