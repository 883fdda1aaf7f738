package espressogym.device.os

import espressogym.device.Device
import espressogym.device.link.Before
import espressogym.device.link.Replaces
import espressogym.device.link.originalOf
import org.robolectric.res.android.ResourceString
import org.robolectric.res.android.StringPiece
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.channels.FileChannel

// Robolectric reads a resource table into the heap. The framework's is mapped instead, so that all devices share it.

const val RESOURCE_TABLE = "resources.arsc"

/** What framework-res.apk holds in the table's place. */
val TABLE_PLACEHOLDER = byteArrayOf(0)

@Before("org.robolectric.res.android.LoadedArsc.Load")
fun mapFrameworkTable(data: StringPiece) {
    if (data.size() != TABLE_PLACEHOLDER.size) return
    val table = FileChannel.open(Device.image.resolve(RESOURCE_TABLE).toPath()).use { it.map(FileChannel.MapMode.READ_ONLY, 0, it.size()) }
    data.setField("buf", table.order(ByteOrder.LITTLE_ENDIAN))
}

/** The original wants an array, so it gets a copy of as many bytes as the string can take. */
@Replaces("org.robolectric.res.android.ResourceString.decodeString")
fun decodeResourceString(
    table: ByteBuffer,
    offset: Int,
    type: ResourceString.Type,
): String {
    val strings = ResourceString::class.java
    val characters = strings.call("decodeLength", table, offset, type) as Int
    val bytes = ByteArray(minOf(table.capacity() - offset, 8 + 4 * characters)).also { table.get(offset, it) }
    return strings.call(originalOf("decodeString"), ByteBuffer.wrap(bytes).order(table.order()), 0, type) as String
}
