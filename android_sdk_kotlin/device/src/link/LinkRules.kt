package espressogym.device.link

const val SHADOWS = "org/robolectric/shadows/"

/** Only the shadows that stand in for native code. Everything above that runs the framework's own. */
private val CHOSEN_SHADOWS =
    """
    ArscApkAssets9 ArscAssetInputStream ArscAssetManager14 XmlBlock StringBlock OverlayConfig
    Parcel MotionEvent VelocityTracker SystemProperties Linux OsConstants VMRuntime
    MemoryMappedFileS TimeZoneFinderS OpenGLMatrix InetAddressUtils PublicFormatUtils
""".trim().split(Regex("\\s+")).toSet()

/** The first only keeps records for tests. The others need a native library that API 34 and 35 do not have. */
private val UNUSABLE_NATIVE_SHADOWS =
    setOf("NativeBitmapDrawable", "NativeApkAssets", "NativeAssetInputStream", "NativeAssetManager", "NativeStringBlock", "NativeXmlBlock")

fun isChosenShadow(name: String): Boolean {
    val short = name.removePrefix("${SHADOWS}Shadow").substringBefore('$')
    return short in CHOSEN_SHADOWS || (short.startsWith("Native") && short !in UNUSABLE_NATIVE_SHADOWS)
}

/** These free nothing that a process's death does not, and would keep all its views alive for another collection. */
private val FINALIZERS =
    listOf(
        "android.app.ContextImpl",
        "android.content.res.ResourcesImpl\$ThemeImpl",
        "android.graphics.ImageDecoder",
        "android.net.LocalSocketImpl",
        "android.os.MessageQueue",
        "android.view.InputEventReceiver",
    ).map { "$it.finalize" }

/** Methods that do nothing here, and return zero or null. */
val SILENCED_METHODS =
    FINALIZERS +
        listOf(
            "android.app.ActivityThread.reportSizeConfigurations",
            "android.app.ActivityThread.setupGraphicsSupport",
            "android.app.ActivityThread.updateVmProcessState",
            "android.ddm.DdmHandleAppName.setAppName",
            "android.graphics.HardwareRenderer.preload",
            "android.graphics.HardwareRenderer.setContextForInit",
            "android.graphics.HardwareRenderer\$ProcessInitializer.init",
            "android.graphics.HardwareRenderer\$ProcessInitializer.initUsingContext",
            "android.net.Proxy.setHttpProxyConfiguration",
            "android.net.TrafficStats.init",
            "android.os.DdmSyncStageUpdater.next",
            "android.os.StrictMode.initThreadDefaults",
            "android.os.StrictMode.initVmDefaults",
            "android.os.StrictMode.setVmPolicy",
            "android.security.net.config.NetworkSecurityConfigProvider.handleNewApplication",
            "android.security.net.config.NetworkSecurityConfigProvider.install",
            "android.view.SurfaceControl.checkNotReleased",
            "android.view.ThreadedRenderer.trimMemory",
            "android.view.ViewRootImpl.createSyncIfNeeded",
            "android.view.WindowManagerGlobal.trimCaches",
            "android.view.WindowManagerGlobal.trimMemory",
            "android.widget.Magnifier.show",
            "com.android.internal.os.BinderInternal.addGcWatcher",
            "org.robolectric.nativeruntime.DefaultNativeRuntimeLoader.injectAndLoad",
            "org.robolectric.util.PerfStatsCollector.incrementCount",
        )

/** Calls in the framework to parts of Android's `java.*` that have no meaning on a JVM. */
val DROPPED_CALLS =
    setOf(
        "java/io/FileDescriptor.isSocket$",
        "java/lang/System.loadLibrary",
        "java/lang/System.logE",
        "java/lang/System.logI",
        "java/lang/System.logW",
        "java/lang/Thread.getUncaughtExceptionPreHandler",
        "java/net/InetAddress.clearDnsCache",
        "java/nio/NioUtils.freeDirectBuffer",
        "java/text/DateFormat.set24HourTimePref",
    )

private val PER_PROCESS_PACKAGES = listOf("android/", "com/android/internal/", "libcore/", "dalvik/")

/** What these hold is shared by all processes, as the zygote shares it on a phone. */
private val SHARED_CLASSES =
    listOf(
        "android/content/res/",
        "android/graphics/",
        "android/icu/",
        "android/media/ImageReader",
        "android/os/Build",
        "android/system/",
        "android/text/Hyphenator",
        "android/util/ArrayMap",
        "android/util/ArraySet",
        "libcore/io/",
        "libcore/util/",
    )

fun hasPerProcessStatics(name: String) = PER_PROCESS_PACKAGES.any(name::startsWith) && SHARED_CLASSES.none(name::startsWith)
