package espressogym.device.system

import android.app.UiModeManager
import android.content.ClipData
import android.content.IOnPrimaryClipChangedListener
import android.content.pm.UserInfo
import android.content.res.Configuration
import android.net.ConnectivityManager
import android.net.LinkProperties
import android.net.Network
import android.net.NetworkCapabilities
import android.net.NetworkInfo
import android.net.NetworkRequest
import android.os.Bundle
import android.os.LocaleList
import android.os.Looper
import android.os.Message
import android.os.Messenger
import android.os.Process
import android.os.storage.StorageVolume
import com.android.internal.inputmethod.InputBindResult
import com.android.internal.os.BackgroundThread
import espressogym.device.Device
import espressogym.device.link.Replaces
import espressogym.device.process.AppProcess

/** Answers `IClipboard`. */
class Clipboard(
    private val process: AppProcess,
) {
    private var clip: ClipData? = null
    private val listeners = LinkedHashSet<IOnPrimaryClipChangedListener>()

    fun setPrimaryClip(next: ClipData?) {
        clip = next
        listeners.forEach { process.post(action = it::dispatchPrimaryClipChanged) }
    }

    fun clearPrimaryClip() = setPrimaryClip(null)

    fun getPrimaryClip() = clip

    fun getPrimaryClipDescription() = clip?.description

    fun hasPrimaryClip() = clip != null

    fun hasClipboardText() = !clip?.getItemAt(0)?.text.isNullOrEmpty()

    fun addPrimaryClipChangedListener(listener: IOnPrimaryClipChangedListener) {
        listeners.add(listener)
    }

    fun removePrimaryClipChangedListener(listener: IOnPrimaryClipChangedListener) {
        listeners.remove(listener)
    }
}

/** Text comes from a hardware keyboard, so no input method ever shows. */
class InputMethods {
    fun startInputOrWindowGainedFocus(): InputBindResult = InputBindResult.NO_IME

    fun getImeTrackerService(): Any? = null
}

class Power {
    fun isInteractive() = true

    fun isDisplayInteractive() = true

    fun isWakeLockLevelSupported() = true
}

class Users {
    fun isUserUnlocked() = true

    fun isUserUnlockingOrUnlocked() = true

    fun isUserRunning() = true

    fun getUserInfo() = UserInfo(0, "Owner", UserInfo.FLAG_PRIMARY or UserInfo.FLAG_FULL)

    fun getProfileIds() = intArrayOf(0)

    fun getUserRestrictions() = Bundle()

    fun getApplicationRestrictions() = Bundle()
}

class Storage {
    fun getVolumeList(): Array<StorageVolume> {
        val folder = Device.root.resolve("sdcard")
        return arrayOf(
            StorageVolume
                .Builder(
                    "emulated",
                    folder,
                    "Internal shared storage",
                    Process.myUserHandle(),
                    "mounted",
                ).setPrimary(true)
                .setEmulated(true)
                .build(),
        )
    }

    fun isCeStorageUnlocked() = true

    fun isUserKeyUnlocked() = true
}

/** Their own threads sit in final statics, and would stay dead after the first process. */
@Replaces("android.net.ConnectivityThread.getInstanceLooper", "android.net.wifi.WifiFrameworkInitializer.getInstanceLooper")
fun networkLooper(): Looper = BackgroundThread.get().looper

/** Wi-Fi is up, so that apps go on to reach their loopback servers. Nothing else answers. */
@Suppress("DEPRECATION")
class Connectivity {
    fun getActiveNetwork() = Network(100)

    fun getAllNetworks() = arrayOf(getActiveNetwork())

    fun getActiveNetworkInfo() =
        NetworkInfo(ConnectivityManager.TYPE_WIFI, 0, "WIFI", "").apply {
            setDetailedState(NetworkInfo.DetailedState.CONNECTED, null, null)
            setIsAvailable(true)
        }

    fun getNetworkInfo() = getActiveNetworkInfo()

    fun getNetworkInfoForUid() = getActiveNetworkInfo()

    fun getNetworkCapabilities(): NetworkCapabilities =
        NetworkCapabilities
            .Builder()
            .addTransportType(NetworkCapabilities.TRANSPORT_WIFI)
            .addCapability(NetworkCapabilities.NET_CAPABILITY_INTERNET)
            .addCapability(NetworkCapabilities.NET_CAPABILITY_VALIDATED)
            .addCapability(NetworkCapabilities.NET_CAPABILITY_NOT_METERED)
            .addCapability(NetworkCapabilities.NET_CAPABILITY_NOT_ROAMING)
            .build()

    fun requestNetwork(messenger: Messenger?) = listenForNetwork(messenger)

    fun listenForNetwork(messenger: Messenger?): NetworkRequest {
        val request = NetworkRequest(getNetworkCapabilities(), ConnectivityManager.TYPE_NONE, ++lastRequestId, NetworkRequest.Type.LISTEN)
        val available = Message.obtain(null, ConnectivityManager.CALLBACK_AVAILABLE)
        for (part in listOf(request, getActiveNetwork(), getNetworkCapabilities(), LinkProperties())) {
            available.data.putParcelable(part.javaClass.simpleName, part)
        }
        messenger?.send(available)
        return request
    }

    private var lastRequestId = 0
}

class Locales(
    private val process: AppProcess,
) {
    fun getSystemLocales() = LocaleList.forLanguageTags(Device.state.profile.locale)

    fun getApplicationLocales() = process.system.display.appLocales

    fun setApplicationLocales(locales: LocaleList) {
        process.system.display.appLocales = locales
        process.system.onSettingsChanged()
    }
}

class UiModes(
    private val process: AppProcess,
) {
    fun getCurrentModeType() = Configuration.UI_MODE_TYPE_NORMAL

    fun getNightMode() = if (process.system.display.isNight) UiModeManager.MODE_NIGHT_YES else UiModeManager.MODE_NIGHT_NO

    fun setApplicationNightMode(mode: Int) {
        process.system.display.isNight = mode == UiModeManager.MODE_NIGHT_YES
        process.system.onSettingsChanged()
    }
}

fun smallServices(process: AppProcess) =
    mapOf(
        "IClipboard" to Clipboard(process),
        "IConnectivityManager" to Connectivity(),
        "IInputMethodManager" to InputMethods(),
        "ILocaleManager" to Locales(process),
        "IPowerManager" to Power(),
        "IStorageManager" to Storage(),
        "IUiModeManager" to UiModes(process),
        "IUserManager" to Users(),
    ).mapValues { listOf(it.value) }
