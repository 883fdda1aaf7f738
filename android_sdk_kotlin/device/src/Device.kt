package espressogym.device

import android.app.ActivityThread
import android.app.PropertyInvalidatedCache
import android.content.type.DefaultMimeMapFactory
import android.graphics.Bitmap
import android.os.SystemProperties
import android.util.Log
import espressogym.device.host.DeviceServer
import espressogym.device.host.SystemState
import espressogym.device.os.Logcat
import espressogym.device.os.loadNativeRuntime
import espressogym.device.os.setField
import espressogym.device.process.DeviceThreads
import espressogym.device.process.FrameworkStatics
import espressogym.device.process.JvmGlobals
import espressogym.device.process.StrayFiles
import libcore.content.type.MimeMap
import libcore.io.Libcore
import java.io.File
import java.io.InputStream
import java.util.TimeZone

/** Where this device lives, and what the daemon last said about it. */
object Device {
    lateinit var image: File
    lateinit var folder: File
    var apiLevel = 0

    @Volatile lateinit var state: SystemState

    val root get() = folder.resolve("root")
}

/** Arguments: the system image, then the device's folder. */
fun main(arguments: Array<String>) {
    val daemon = System.`in`
    System.setIn(InputStream.nullInputStream())
    Device.image = File(arguments[0])
    Device.folder = File(arguments[1])
    Device.state = SystemState.read()
    Device.apiLevel = Device.state.profile.apiLevel
    val server = DeviceServer()
    DeviceThreads.execute {
        // The daemon holds this pipe open for as long as it lives.
        daemon.read()
        Runtime.getRuntime().halt(0)
    }
    boot()
    Logcat.announceReady()
    server.serve()
}

/** Does what the zygote does. Every process starts from the state that this leaves. */
private fun boot() {
    System.setOut(Logcat.stream(Log.INFO, "System.out"))
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"))
    // Libraries tell ART from Dalvik by this.
    System.setProperty("java.vm.version", "2.1.0")
    System.setProperty("http.agent", "Dalvik/2.1.0 (Linux; U; Android; EspressoGym)")
    val density = Device.state.profile.density
    mapOf(
        "ro.sf.lcd_density" to "$density",
        "ro.build.fingerprint" to "generic/espressogym/embedded:${Device.apiLevel}/userdebug",
        "ro.product.device" to "embedded",
        "ro.product.name" to "espressogym",
        "ro.product.model" to "EspressoGym",
        "ro.hardware" to "embedded",
        "ro.product.cpu.abilist" to "x86_64",
        "ro.product.cpu.abilist64" to "x86_64",
    ).forEach(SystemProperties::set)
    Libcore.compareAndSetOs(Libcore.getOs(), Libcore.rawOs)
    PropertyInvalidatedCache::class.java.setField("sEnabled", false)
    loadNativeRuntime()
    Bitmap.setDefaultDensity(density)
    MimeMap.setDefaultSupplier(DefaultMimeMapFactory::create)
    ActivityThread.initializeMainlineModules()
    FrameworkStatics.rememberAgain()
    JvmGlobals.remember()
    StrayFiles.remember()
}
