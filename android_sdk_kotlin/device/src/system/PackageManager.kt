package espressogym.device.system

import android.content.ComponentName
import android.content.Intent
import android.content.pm.ActivityInfo
import android.content.pm.ApplicationInfo
import android.content.pm.ComponentInfo
import android.content.pm.PackageManager.COMPONENT_ENABLED_STATE_DEFAULT
import android.content.pm.PackageManager.COMPONENT_ENABLED_STATE_ENABLED
import android.content.pm.PackageManager.MATCH_DEFAULT_ONLY
import android.content.pm.PackageManager.MATCH_DISABLED_COMPONENTS
import android.content.pm.PackageParser
import android.content.pm.ParceledListSlice
import android.content.pm.ResolveInfo
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess

private const val HOME_PACKAGE = "com.android.launcher3"
val HOME_ACTIVITY = ComponentName(HOME_PACKAGE, "$HOME_PACKAGE.Launcher")

private val FEATURES =
    setOf("touchscreen", "faketouch", "screen.portrait", "screen.landscape", "wifi", "location").map {
        "android.hardware.$it"
    }

/** Answers `IPackageManager`. */
class PackageManager(
    private val process: AppProcess,
) {
    private val enabledStates = HashMap<ComponentName, Int>()

    fun getPackageInfo(
        name: String?,
        flags: Long,
    ) = Packages.info(name, flags.toInt())

    fun getApplicationInfo(name: String?) = Packages.application(name)

    fun getInstalledPackages(flags: Long) = ParceledListSlice(Packages.all().map { getPackageInfo(it.packageName, flags) })

    fun getInstalledApplications() = ParceledListSlice(Packages.all().map { getApplicationInfo(it.packageName) })

    fun getPackageUid(name: String?) = if (Packages.named(name) == null) -1 else APP_UID

    fun getPackagesForUid() = arrayOf(process.info.packageName)

    fun getNameForUid(): String = process.info.packageName

    fun getTargetSdkVersion(name: String?) = Packages.named(name)?.applicationInfo?.targetSdkVersion ?: -1

    fun isPackageAvailable(name: String?) = Packages.named(name) != null

    fun hasSystemFeature(name: String?) = name in FEATURES

    fun getPermissionControllerPackageName() = PERMISSION_CONTROLLER

    fun getActivityInfo(
        component: ComponentName,
        flags: Long,
    ) = activities(Intent().setComponent(component), null, flags).firstOrNull()

    fun getReceiverInfo(
        component: ComponentName,
        flags: Long,
    ) = receivers(Intent().setComponent(component), null, flags).firstOrNull()

    fun getServiceInfo(
        component: ComponentName,
        flags: Long,
    ) = services(Intent().setComponent(component), null, flags).firstOrNull()

    fun getProviderInfo(component: ComponentName) =
        Packages
            .matching(Intent().setComponent(component), null) {
                it.providers
            }.firstOrNull()
            ?.let(Packages::infoOf)

    fun getInstrumentationInfo(component: ComponentName) = Packages.instrumentation(component)

    fun getInstrumentationInfoAsUser(component: ComponentName) = Packages.instrumentation(component)

    fun resolveContentProvider(authority: String) = Packages.provider(authority)

    fun resolveIntent(
        intent: Intent,
        type: String?,
        flags: Long,
    ) = queryIntentActivities(intent, type, flags).list.firstOrNull()

    fun resolveService(
        intent: Intent,
        type: String?,
        flags: Long,
    ) = queryIntentServices(intent, type, flags).list.firstOrNull()

    fun queryIntentActivities(
        intent: Intent,
        type: String?,
        flags: Long,
    ) = ParceledListSlice(
        activities(intent, type, flags).ifEmpty { listOfNotNull(otherAppFor(intent)) }.map {
            ResolveInfo().apply {
                activityInfo =
                    it
            }
        },
    )

    fun queryIntentReceivers(
        intent: Intent,
        type: String?,
        flags: Long,
    ) = ParceledListSlice(
        receivers(intent, type, flags).map {
            ResolveInfo().apply {
                activityInfo =
                    it
            }
        },
    )

    fun queryIntentServices(
        intent: Intent,
        type: String?,
        flags: Long,
    ) = ParceledListSlice(
        services(intent, type, flags).map {
            ResolveInfo().apply {
                serviceInfo =
                    it
            }
        },
    )

    fun setComponentEnabledSetting(
        component: ComponentName,
        state: Int,
    ) {
        enabledStates[component] = state
    }

    fun getComponentEnabledSetting(component: ComponentName) = enabledStates[component] ?: COMPONENT_ENABLED_STATE_DEFAULT

    fun activities(
        intent: Intent,
        type: String?,
        flags: Long,
    ) = Packages
        .matching(
            intent,
            type,
            flags.toInt() and MATCH_DEFAULT_ONLY != 0,
            PackageParser.Package::activities,
        ).map(Packages::infoOf)
        .enabled(flags)

    fun receivers(
        intent: Intent,
        type: String?,
        flags: Long = 0,
    ) = Packages
        .matching(intent, type) {
            it.receivers
        }.map(Packages::infoOf)
        .enabled(flags)

    fun services(
        intent: Intent,
        type: String?,
        flags: Long = 0,
    ) = Packages
        .matching(intent, type) {
            it.services
        }.map(Packages::infoOf)
        .enabled(flags)

    /** Stands for the browser, dialer, picker or other app that a phone has for the platform's own actions. */
    fun otherAppFor(intent: Intent): ActivityInfo? {
        val isHome = intent.hasCategory(Intent.CATEGORY_HOME)
        val isPlatformAction =
            intent.action.orEmpty().startsWith("android.") && intent.action !in setOf(Intent.ACTION_MAIN, Intent.ACTION_PROCESS_TEXT)
        if (intent.component != null || intent.`package` != null || !(isHome || isPlatformAction)) return null
        return ActivityInfo().apply {
            packageName = if (isHome) HOME_PACKAGE else "android"
            name = if (isHome) HOME_ACTIVITY.className else "com.android.internal.app.ResolverActivity"
            exported = true
            nonLocalizedLabel = "Another app"
            applicationInfo = ApplicationInfo().also { it.packageName = packageName }
        }
    }

    private fun <T : ComponentInfo> List<T>.enabled(flags: Long) =
        filter {
            val state = getComponentEnabledSetting(it.componentName)
            flags.toInt() and MATCH_DISABLED_COMPONENTS != 0 ||
                if (state == COMPONENT_ENABLED_STATE_DEFAULT) it.enabled else state == COMPONENT_ENABLED_STATE_ENABLED
        }
}
