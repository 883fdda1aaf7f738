package espressogym.device.system

import android.accessibilityservice.AccessibilityServiceInfo
import android.accessibilityservice.IAccessibilityServiceClient
import android.accessibilityservice.IAccessibilityServiceConnection
import android.graphics.Region
import android.os.Bundle
import android.view.IWindow
import android.view.KeyEvent
import android.view.accessibility.AccessibilityEvent
import android.view.accessibility.AccessibilityManager
import android.view.accessibility.AccessibilityNodeInfo
import android.view.accessibility.AccessibilityWindowInfo
import android.view.accessibility.IAccessibilityInteractionConnectionCallback
import android.view.accessibility.IAccessibilityManagerClient
import com.android.internal.util.IntPair
import espressogym.device.link.Replaces
import espressogym.device.os.Clock
import espressogym.device.process.AppProcess
import espressogym.device.process.reportLack
import espressogym.device.window.Window

private const val CONNECTION_ID = 1

/**
 * Answers `IAccessibilityManager` and `IAccessibilityServiceConnection`, for a test's UiAutomation.
 * Accessibility is on only while one is connected.
 */
class Accessibility(
    private val process: AppProcess,
) {
    private var service: IAccessibilityServiceClient? = null
    private var info =
        AccessibilityServiceInfo().apply {
            flags = AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS or AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS
            capabilities = AccessibilityServiceInfo.CAPABILITY_CAN_RETRIEVE_WINDOW_CONTENT
        }
    private val managers = ArrayList<IAccessibilityManagerClient>()
    private val windows get() = process.system.windows
    private val state get() = if (service == null) 0 else AccessibilityManager.STATE_FLAG_ACCESSIBILITY_ENABLED

    fun connect(client: IAccessibilityServiceClient) {
        process.locked { setService(client) }
        client.init(remote(IAccessibilityServiceConnection::class.java), CONNECTION_ID, Token())
    }

    fun disconnect() = setService(null)

    fun addClient(manager: IAccessibilityManagerClient): Long {
        managers.add(manager)
        return IntPair.of(state, AccessibilityEvent.TYPES_ALL_MASK)
    }

    fun addAccessibilityInteractionConnection(window: IWindow) =
        windows.find(window.asBinder())?.id ?: AccessibilityWindowInfo.UNDEFINED_WINDOW_ID

    fun sendAccessibilityEvent(event: AccessibilityEvent) {
        val copy = AccessibilityEvent(event)
        copy.eventTime = Clock.millis()
        copy.setConnectionId(CONNECTION_ID)
        copy.setSealed(true)
        service?.onAccessibilityEvent(copy, true)
    }

    fun getServiceInfo() = info

    fun setServiceInfo(next: AccessibilityServiceInfo) {
        info = next
    }

    fun getWindows() = AccessibilityWindowInfo.WindowListSparseArray().apply { put(0, listOfNotNull(windows.focused).map(::describe)) }

    fun getWindow(id: Int) = window(id)?.let(::describe)

    fun performGlobalAction(action: Int): Boolean {
        val key =
            mapOf(1 to KeyEvent.KEYCODE_BACK, 2 to KeyEvent.KEYCODE_HOME)[action] ?: return false.also { reportLack("the system's UI") }
        for (phase in listOf(KeyEvent.ACTION_DOWN, KeyEvent.ACTION_UP)) process.system.input.inject(KeyEvent(phase, key), false)
        return true
    }

    @Unlocked
    fun findAccessibilityNodeInfoByAccessibilityId(
        windowId: Int,
        node: Long,
        interaction: Int,
        callback: IAccessibilityInteractionConnectionCallback,
        prefetch: Int,
        thread: Long,
        arguments: Bundle?,
    ): Array<String>? {
        process.system.starter.reportDeparture()
        val window = process.locked { window(windowId) } ?: return null
        window.root.accessibilityInteractionController
            .findAccessibilityNodeInfoByAccessibilityIdClientThread(
                node,
                null,
                interaction,
                callback,
                fetchFlags(),
                0,
                thread,
                null,
                null,
                arguments,
            )
        return emptyArray()
    }

    @Unlocked
    fun performAccessibilityAction(
        windowId: Int,
        node: Long,
        action: Int,
        arguments: Bundle?,
        interaction: Int,
        callback: IAccessibilityInteractionConnectionCallback,
        thread: Long,
    ): Boolean {
        val window = process.locked { window(windowId) } ?: return false
        window.root.accessibilityInteractionController.performAccessibilityActionClientThread(
            node,
            action,
            arguments,
            interaction,
            callback,
            fetchFlags(),
            0,
            thread,
        )
        return true
    }

    private fun fetchFlags() =
        AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_REPORT_VIEW_IDS or
            if (info.flags and AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS ==
                0
            ) {
                0
            } else {
                AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_INCLUDE_NOT_IMPORTANT_VIEWS
            }

    private fun window(id: Int) =
        if (id ==
            AccessibilityWindowInfo.ACTIVE_WINDOW_ID
        ) {
            windows.focused
        } else {
            windows.shown().firstOrNull { it.id == id }
        }

    private fun describe(window: Window) =
        AccessibilityWindowInfo().apply {
            id = window.id
            displayId = 0
            type = AccessibilityWindowInfo.TYPE_APPLICATION
            isActive = window === windows.focused
            isFocused = isActive
            setRegionInScreen(Region(window.frames.frame))
            setConnectionId(CONNECTION_ID)
        }

    private fun setService(client: IAccessibilityServiceClient?) {
        service = client
        managers.forEach { it.setState(state) }
    }
}

/** Our cache would never hear of changes to windows, so every query goes to the views. */
@Replaces("android.view.accessibility.AccessibilityCache.isEnabled")
fun isAccessibilityCacheEnabled() = false
