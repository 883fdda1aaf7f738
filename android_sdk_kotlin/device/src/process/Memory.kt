package espressogym.device.process

import android.app.ResourcesManager
import android.content.res.AssetManager
import android.content.res.ResourcesImpl
import android.content.res.ResourcesKey
import android.database.sqlite.SQLiteConnection
import android.graphics.Bitmap
import dalvik.system.VMRuntime
import espressogym.device.link.After
import espressogym.device.link.Replaces
import espressogym.device.link.originalOf
import espressogym.device.os.call
import espressogym.device.os.field
import espressogym.device.os.setField
import org.robolectric.res.android.Registries
import org.robolectric.shadow.api.Shadow
import java.lang.ref.WeakReference
import java.util.concurrent.atomic.AtomicLong

// A kernel takes everything back from a dead process at once. A collector would take its time.

@After("android.database.sqlite.SQLiteConnection.<init>")
fun ownDatabase(connection: SQLiteConnection) =
    AppProcess.calling().own(connection) {
        it.setField("mPool", null)
        it.call("dispose", false)
    }

@After("android.content.res.ResourcesImpl\$ThemeImpl.<init>")
fun ownTheme(theme: ResourcesImpl.ThemeImpl) {
    // The release holds the theme, since one that was collected earlier would stay registered.
    AppProcess.ofThisThread()?.own(theme) { Registries.NATIVE_THEME9_REGISTRY.unregister(theme.field<Long>("mTheme")) }
}

private const val MAX_SPARE_ASSETS = 8
private val spareAssets = ArrayDeque<Pair<ResourcesKey, AssetManager>>()

/** An asset manager only caches what it read from the APK, so the next process can take it over. */
@Replaces("android.app.ResourcesManager.createAssetManager")
fun createAssetManager(
    manager: ResourcesManager,
    key: ResourcesKey,
    supplier: Any?,
): AssetManager? {
    val spare = synchronized(spareAssets) { spareAssets.firstOrNull { it.first == key }?.also(spareAssets::remove) }
    val assets = spare?.second ?: manager.call(originalOf("createAssetManager"), key, supplier) as AssetManager? ?: return null
    val apks = assets.apkAssets
    if (key.mLoaders == null) {
        AppProcess.ofThisThread()?.own(assets) {
            synchronized(spareAssets) {
                if (it.apkAssets.contentEquals(apks) && it.field("mOpen")) spareAssets.addLast(key to it)
                if (spareAssets.size > MAX_SPARE_ASSETS) spareAssets.removeFirst()
            }
        }
    }
    return assets
}

private const val PIXEL_BYTES_PER_COLLECTION = 192L shl 20
private const val LARGE_BITMAP_BYTES = 1L shl 19
private val pixelBytes = AtomicLong()

/** The JVM cannot see how much native memory hangs on its small objects. */
@After("android.graphics.Bitmap.<init>")
fun countPixels(
    bitmap: Bitmap,
    @Suppress("UNUSED_PARAMETER") handle: Long,
) {
    val bytes = 4L * bitmap.width * bitmap.height
    if (bytes >= LARGE_BITMAP_BYTES) {
        AppProcess.ofThisThread()?.own(bitmap) {
            // What was decoded from resources is immutable, and the framework may have cached it.
            if (it.isMutable) it.recycle()
            if (it.isRecycled) pixelBytes.updateAndGet { total -> maxOf(0, total - bytes) }
        }
    }
    if (pixelBytes.addAndGet(bytes) < PIXEL_BYTES_PER_COLLECTION) return
    pixelBytes.set(0)
    DeviceThreads.execute(System::gc)
}

/** Robolectric keeps an entry for every array whose address was ever taken. */
fun forgetDeadArrays() {
    val arrays = Shadow.extract<Any>(VMRuntime.getRuntime()).field<MutableMap<Long, WeakReference<Any>>>("nonMovableArraysReverse")
    arrays.values.removeIf { it.refersTo(null) }
}
