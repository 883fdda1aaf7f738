package espressogym.device.process

import android.app.ActivityThread
import android.app.AppComponentFactory
import android.app.LoadedApk
import android.content.pm.ApplicationInfo
import android.content.res.CompatibilityInfo
import android.os.Build.VERSION_CODES
import android.os.Bundle
import android.os.SharedMemory
import espressogym.device.Device
import espressogym.device.host.InstalledPackage
import espressogym.device.link.Before
import espressogym.device.link.Replaces
import espressogym.device.os.call
import espressogym.device.os.construct
import espressogym.device.os.field
import espressogym.device.os.setField
import espressogym.device.os.setFields
import espressogym.device.system.Packages
import java.io.IOException
import java.util.zip.ZipFile

/** With this change, another process would draw text toasts. */
private const val TEXT_TOASTS_IN_THE_SYSTEM = 147798919L

/** Behaviour changes that only apps of this target level or later get. */
private val COMPAT_CHANGES =
    mapOf(
        160794467L to VERSION_CODES.S, // a PendingIntent states its mutability
        78294732L to VERSION_CODES.TIRAMISU, // results arrive before onResume
        236704164L to VERSION_CODES.UPSIDE_DOWN_CAKE, // no mutable implicit PendingIntent
        242716250L to VERSION_CODES.UPSIDE_DOWN_CAKE, // zip entry names are checked
        309578419L to VERSION_CODES.VANILLA_ICE_CREAM, // windows are edge to edge
    )

/** Sends the message with which the activity manager starts an app. */
fun bindApplication(
    process: AppProcess,
    thread: ActivityThread,
) {
    val info = process.info
    val run = process.instrumentation
    val disabledChanges = COMPAT_CHANGES.filterValues { info.targetSdkVersion < it }.keys + TEXT_TOASTS_IN_THE_SYSTEM
    val data = Class.forName("android.app.ActivityThread\$AppBindData").construct()
    data.setFields(
        "processName" to info.processName,
        "appInfo" to info,
        "providers" to Packages.providersOf(info.packageName),
        "instrumentationName" to run?.component,
        "instrumentationArgs" to run?.arguments,
        "instrumentationWatcher" to run?.watcher,
        "instrumentationUiAutomationConnection" to run?.let { process.system.automation.connection },
        "config" to process.system.display.configuration(),
        "compatInfo" to CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
        "disabledCompatChanges" to disabledChanges.toLongArray(),
    )
    if (Device.apiLevel >= 35) data.setField("mLoggableCompatChanges", LongArray(0))
    thread.setField("mCoreSettings", Bundle())
    Packages.prepareStorage(info.packageName)
    thread.handler.obtainMessage(BIND_APPLICATION, data).sendToTarget()
}

private const val BIND_APPLICATION = 110

@Replaces("android.app.LoadedApk.createOrUpdateClassLoaderLocked")
fun createClassLoader(apk: LoadedApk) {
    val process = AppProcess.calling()
    val isOurs = process.hosts(apk.packageName)
    val loader = if (isOurs) process.loader else ClassLoader.getSystemClassLoader()
    val factory =
        if (isOurs) {
            apk.call(
                "createAppFactory",
                apk.applicationInfo,
                loader,
            ) as AppComponentFactory
        } else {
            AppComponentFactory.DEFAULT
        }
    apk.setFields(
        "mDefaultClassLoader" to loader,
        "mAppComponentFactory" to factory,
        "mClassLoader" to factory.instantiateClassLoader(loader, ApplicationInfo(apk.applicationInfo)),
    )
}

/** The test APK's components would get a process of their own. Here they share the app's, and its Application. */
@Before("android.app.LoadedApk.makeApplicationInner")
fun shareApplication(apk: LoadedApk) {
    val process = AppProcess.calling()
    if (apk.packageName != process.info.packageName && apk.field<Any?>("mApplication") == null) {
        apk.setField("mApplication", ActivityThread.currentApplication())
    }
}

@Replaces("android.graphics.Typeface.setSystemFontMap")
fun keepSystemFonts(
    @Suppress("UNUSED_PARAMETER") serialized: SharedMemory?,
) = Unit

// Test runners find their tests by listing the APK's dex file.

@Replaces("dalvik.system.DexFile.openDexFile")
fun openDexFile(path: String): Any = Device.state.packages.firstOrNull { it.apk == path } ?: throw IOException("No code for $path")

/** Of a library's classes, only those named like tests: the JVM cannot even inspect some of the others. */
@Replaces("dalvik.system.DexFile.getClassNameList")
fun listClasses(opened: Any): Array<String> =
    (opened as InstalledPackage)
        .classpath
        .flatMapIndexed { index, jar ->
            val files = ZipFile(jar).use { zip -> zip.stream().map { it.name }.toList() }
            files.filter { it.endsWith(if (index == 0) ".class" else "Test.class") && '-' !in it }
        }.map { it.removeSuffix(".class").replace('/', '.') }
        .toTypedArray()
