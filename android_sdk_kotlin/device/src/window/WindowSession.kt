package espressogym.device.window

import android.graphics.Rect
import android.os.IBinder
import android.util.MergedConfiguration
import android.view.IWindow
import android.view.InsetsState
import android.view.View
import android.view.WindowInsets
import android.view.WindowManager.LayoutParams
import android.view.WindowManagerGlobal
import android.window.ClientWindowFrames
import espressogym.device.os.field
import espressogym.device.process.AppProcess
import espressogym.device.system.ActivityRecord

/** Answers `IWindowSession`: what a view hierarchy asks about its window. */
class WindowSession(
    private val process: AppProcess,
) {
    private val windows get() = process.system.windows
    private var lastId = 0

    fun addToDisplayAsUser(
        client: IWindow,
        attributes: LayoutParams,
        insets: InsetsState,
        attachedFrame: Rect,
    ): Int {
        val isChild = attributes.type in LayoutParams.FIRST_SUB_WINDOW..LayoutParams.LAST_SUB_WINDOW
        val parent = if (isChild) windows.find(attributes.token) ?: return WindowManagerGlobal.ADD_BAD_SUBWINDOW_TOKEN else null
        val activity =
            if (attributes.type <=
                LayoutParams.LAST_APPLICATION_WINDOW
            ) {
                attributes.token as? ActivityRecord ?: return WindowManagerGlobal.ADD_BAD_APP_TOKEN
            } else {
                parent?.activity
            }
        val window = Window(++lastId, client, parent, activity)
        window.attributes.copyFrom(attributes)
        window.isAppVisible = activity?.isVisible != false
        windows.all.add(window)
        insets.set(windows.insetsOf(window), true)
        attachedFrame.set(parent?.frames?.frame ?: Rect(0, 0, -1, -1))
        val touchMode = if (windows.isInTouchMode()) WindowManagerGlobal.ADD_FLAG_IN_TOUCH_MODE else 0
        return touchMode or if (window.isAppVisible) WindowManagerGlobal.ADD_FLAG_APP_VISIBLE else 0
    }

    fun remove(client: IWindow) = remove(client.asBinder())

    fun remove(token: IBinder) {
        val window = windows.find(token) ?: return
        window.isViewVisible = false
        windows.all.remove(window)
        windows.update()
    }

    fun relayoutAsync(
        client: IWindow,
        attributes: LayoutParams?,
        width: Int,
        height: Int,
        visibility: Int,
    ) {
        val window = windows.find(client.asBinder()) ?: return
        attributes?.let(window.attributes::copyFrom)
        window.requestedWidth = width
        window.requestedHeight = height
        window.isViewVisible = visibility == View.VISIBLE
        windows.layOut(window)
        windows.update()
    }

    fun relayout(
        client: IWindow,
        attributes: LayoutParams?,
        width: Int,
        height: Int,
        visibility: Int,
    ): Int {
        val window = windows.find(client.asBinder()) ?: return 0
        val wasVisible = window.isViewVisible
        relayoutAsync(client, attributes, width, height, visibility)
        // The arguments that take the answer differ between API levels, but they are always these fields.
        window.root.field<ClientWindowFrames>("mTmpFrames").run {
            frame.set(window.frames.frame)
            displayFrame.set(window.frames.displayFrame)
            parentFrame.set(window.frames.parentFrame)
            attachedFrame = window.frames.attachedFrame?.let { Rect(it) }
        }
        window.root.field<MergedConfiguration>("mPendingMergedConfiguration").setTo(window.root.field("mLastReportedMergedConfiguration"))
        window.root.field<InsetsState>("mTempInsets").set(windows.insetsOf(window), true)
        return if (window.isViewVisible && !wasVisible) WindowManagerGlobal.RELAYOUT_RES_FIRST_TIME else 0
    }

    fun relayoutLegacy(
        client: IWindow,
        attributes: LayoutParams?,
        width: Int,
        height: Int,
        visibility: Int,
    ) = relayout(client, attributes, width, height, visibility)

    fun updateRequestedVisibleTypes(
        client: IWindow,
        types: Int,
    ) {
        val window = windows.find(client.asBinder()) ?: return
        val bars = WindowInsets.Type.systemBars()
        val changesBars = (types xor window.visibleInsetTypes) and bars != 0
        window.visibleInsetTypes = types
        if (changesBars) windows.resize(window)
    }
}
