package espressogym.device.system

import android.content.ComponentName
import android.content.Intent
import android.content.pm.ActivityInfo
import android.content.pm.ApplicationInfo
import android.content.pm.PackageInfo
import android.content.pm.PackageManager
import android.content.pm.PackageParser
import android.content.pm.ProviderInfo
import android.content.pm.ServiceInfo
import android.content.pm.Signature
import android.content.pm.SigningDetails
import android.content.pm.SigningInfo
import android.content.pm.pkg.FrameworkPackageUserState
import android.content.res.ApkAssets
import android.content.res.AssetManager
import android.util.ArraySet
import android.util.TypedValue
import espressogym.device.Device
import espressogym.device.os.call
import espressogym.device.os.dataDirectory
import espressogym.device.os.deviceProtectedDirectory
import espressogym.device.process.APP_UID
import java.io.File
import java.util.concurrent.ConcurrentHashMap

private const val DETAILS =
    PackageManager.GET_META_DATA or PackageManager.GET_URI_PERMISSION_PATTERNS or PackageManager.MATCH_DISABLED_COMPONENTS
private val USER = FrameworkPackageUserState.DEFAULT

/** The manifests of the installed packages. Every answer is a copy, because apps change what they are given. */
object Packages {
    private val parsed = ConcurrentHashMap<String, PackageParser.Package>()
    private val opaqueThemes = ConcurrentHashMap<Pair<String, Int>, Boolean>()

    fun all() = Device.state.packages.map { parse(it.apk) }

    fun named(name: String?) = Device.state.packageNamed(name)?.let { parse(it.apk) }

    fun application(name: String?): ApplicationInfo? =
        named(name)?.let {
            PackageParser.generateApplicationInfo(it, DETAILS, USER, 0).parcelled()
        }

    fun info(
        name: String?,
        flags: Int,
    ): PackageInfo? {
        val manifest = named(name) ?: return null
        val granted = manifest.requestedPermissions.filter { isGranted(manifest.packageName, it) }.toSet()
        val signatureFlags = PackageManager.GET_SIGNATURES or PackageManager.GET_SIGNING_CERTIFICATES
        val installed = File(manifest.baseCodePath).lastModified()
        return PackageParser
            .generatePackageInfo(
                manifest,
                IntArray(0),
                flags and signatureFlags.inv(),
                installed,
                installed,
                granted,
                USER,
                0,
            ).parcelled()
            .apply {
                if (flags and signatureFlags == 0) return@apply
                signatures = arrayOf(Signature("espressogym".toByteArray()))
                signingInfo =
                    SigningInfo(SigningDetails(signatures, SigningDetails.SignatureSchemeVersion.SIGNING_BLOCK_V2, ArraySet(), null))
            }
    }

    fun infoOf(activity: PackageParser.Activity): ActivityInfo = PackageParser.generateActivityInfo(activity, DETAILS, USER, 0).parcelled()

    fun infoOf(service: PackageParser.Service): ServiceInfo = PackageParser.generateServiceInfo(service, DETAILS, USER, 0).parcelled()

    fun infoOf(provider: PackageParser.Provider): ProviderInfo = PackageParser.generateProviderInfo(provider, DETAILS, USER, 0).parcelled()

    fun providersOf(name: String) =
        named(name)!!
            .providers
            .filter { it.info.enabled }
            .map(::infoOf)
            .sortedByDescending { it.initOrder }

    fun provider(authority: String) =
        all().flatMap { it.providers }.firstOrNull { authority in it.info.authority.split(';') }?.let(::infoOf)

    fun instrumentation(component: ComponentName) =
        named(component.packageName)
            ?.instrumentation
            ?.firstOrNull {
                it.componentName ==
                    component
            }?.info

    /** The components of one kind that an intent names or matches. */
    fun <T : PackageParser.Component<*>> matching(
        intent: Intent,
        type: String?,
        needsDefault: Boolean = false,
        kind: (PackageParser.Package) -> List<T>,
    ): List<T> {
        val wanted = intent.selector?.takeIf { intent.component == null } ?: intent
        wanted.component?.let { component ->
            return named(component.packageName)?.let(kind).orEmpty().filter { it.componentName == component }
        }
        return all().filter { wanted.`package` in listOf(null, it.packageName) }.flatMap(kind).filter { component ->
            component.intents.any { filter ->
                (!needsDefault || filter.hasDefault) &&
                    filter.match(wanted.action, type ?: wanted.type, wanted.scheme, wanted.data, wanted.categories, "") >= 0
            }
        }
    }

    /** Whether the activity's theme hides what lies beneath it. */
    fun isOpaque(activity: ActivityInfo) =
        opaqueThemes.getOrPut(activity.applicationInfo.sourceDir to activity.themeResource) {
            val assets = AssetManager.Builder().addApkAssets(ApkAssets.loadFromPath(activity.applicationInfo.sourceDir)).build()
            // Not through Resources, which takes a lock that the app may hold while it waits for ours.
            val theme = assets.call("createTheme")
            assets.call("applyStyleToTheme", theme, activity.themeResource, true)
            listOf(android.R.attr.windowIsTranslucent, android.R.attr.windowIsFloating).none { attribute ->
                val value = TypedValue()
                assets.call("getThemeValue", theme, attribute, value, true) == true && value.data != 0
            }
        }

    fun prepareStorage(name: String) {
        deviceProtectedDirectory(0, name).mkdirs()
        System.setProperty("java.io.tmpdir", dataDirectory(0, name).resolve("cache").apply { mkdirs() }.path)
    }

    private fun parse(apk: String) =
        parsed.getOrPut(apk) {
            PackageParser().parsePackage(File(apk), 0).also { manifest ->
                manifest.applicationInfo.apply {
                    uid = APP_UID
                    sourceDir = apk
                    publicSourceDir = apk
                    nativeLibraryDir = Device.root.resolve("data/app/$packageName/lib").path
                    flags = flags or ApplicationInfo.FLAG_INSTALLED
                    processName = processName ?: packageName
                    initForUser(0)
                }
                val components =
                    (manifest.activities + manifest.receivers).map { it.info } + manifest.services.map { it.info } +
                        manifest.providers.map { it.info }
                // There is one process, whatever the manifest asks for.
                components.forEach { it.processName = manifest.applicationInfo.processName }
                for (instrumentation in manifest.instrumentation.map { it.info }) {
                    instrumentation.sourceDir = apk
                    instrumentation.publicSourceDir = apk
                    instrumentation.dataDir = manifest.applicationInfo.dataDir
                    instrumentation.nativeLibraryDir = manifest.applicationInfo.nativeLibraryDir
                }
            }
        }
}
