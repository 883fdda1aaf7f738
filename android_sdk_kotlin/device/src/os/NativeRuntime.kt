package espressogym.device.os

import android.graphics.Typeface
import android.os.SystemProperties
import android.text.Hyphenator
import espressogym.device.Device
import espressogym.device.link.STATIC_INITIALIZER
import org.robolectric.nativeruntime.DefaultNativeRuntimeLoader

/** Loads Skia, Minikin and SQLite from the image. Robolectric's loader would unpack them at every boot. */
fun loadNativeRuntime() {
    val image = Device.image
    val hyphens = image.resolve("hyphen-data").path
    val classes = { list: String -> DefaultNativeRuntimeLoader::class.java.field<List<String>>(list) }
    mapOf(
        "icu.data.path" to
            image
                .resolve("icu")
                .listFiles()!!
                .single()
                .path,
        "icu.locale.default" to "en-US",
        "robolectric.nativeruntime.fontdir" to "${image.resolve("fonts")}/",
        "hyphen.data.dir" to hyphens,
        "use_base_native_hostruntime" to "true",
        "core_native_classes" to classes("CORE_CLASS_NATIVES").joinToString(","),
        "graphics_native_classes" to classes("GRAPHICS_CLASS_NATIVES").joinToString(","),
        "method_binding_format" to DefaultNativeRuntimeLoader::class.java.field("METHOD_BINDING_FORMAT"),
    ).forEach(System::setProperty)
    System.load(image.resolve("runtime.so").path)
    if (Device.apiLevel >= 35) {
        classes("DEFERRED_STATIC_INITIALIZERS").forEach { Class.forName(it).call(STATIC_INITIALIZER) }
        SystemProperties::class.java.call("\$\$robo\$\$native_set\$nativeBinding", "ro.hyphen.data.dir", hyphens)
        Typeface.loadPreinstalledSystemFontMap()
    }
    Class.forName(Typeface::class.java.name)
    Hyphenator.init()
}
