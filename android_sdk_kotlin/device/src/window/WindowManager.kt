package espressogym.device.window

import android.animation.ValueAnimator
import android.app.WindowConfiguration
import android.graphics.Rect
import android.os.IBinder
import android.provider.Settings
import android.util.MergedConfiguration
import android.view.IWindow
import android.view.InsetsState
import android.view.ViewRootImpl
import android.view.WindowInsets
import android.view.WindowLayout
import android.view.WindowManager.LayoutParams
import android.window.ClientWindowFrames
import espressogym.device.Device
import espressogym.device.os.callPadded
import espressogym.device.os.field
import espressogym.device.process.AppProcess
import espressogym.device.system.ActivityRecord
import java.lang.ref.WeakReference

class Window(
    val id: Int,
    val client: IWindow,
    val parent: Window?,
    val activity: ActivityRecord?,
) {
    val root: ViewRootImpl = client.field<WeakReference<ViewRootImpl>>("mViewAncestor").get()!!
    val attributes = LayoutParams()
    val frames = ClientWindowFrames()
    var requestedWidth = WindowLayout.UNSPECIFIED_LENGTH
    var requestedHeight = WindowLayout.UNSPECIFIED_LENGTH
    var visibleInsetTypes = WindowInsets.Type.defaultVisible()
    var isViewVisible = false
    var isAppVisible = true

    val isShown: Boolean get() = isViewVisible && activity?.isVisible != false && parent?.isShown != false

    fun has(flag: Int) = attributes.flags and flag != 0

    override fun toString() = "Window{${Integer.toHexString(System.identityHashCode(this))} u0 ${attributes.title}}"
}

/** The windows, their order, frames and focus. Also answers `IWindowManager`. */
class WindowManager(
    private val process: AppProcess,
) {
    val all = ArrayList<Window>()
    private val display get() = process.system.display
    private var isInTouchMode = true

    var focused: Window? = null
        private set

    fun find(token: IBinder?) = all.firstOrNull { it.client.asBinder() === token }

    /** From back to front. */
    fun shown(): List<Window> {
        val activities = process.system.stack.all
        val roots =
            all.filter { it.parent == null }.sortedWith(
                compareBy(
                    { it.activity?.let(activities::indexOf) ?: Int.MAX_VALUE },
                    { it.attributes.type != LayoutParams.TYPE_BASE_APPLICATION },
                ),
            )
        return roots.flatMap(::withChildren).filter { it.isShown }
    }

    private fun withChildren(window: Window): List<Window> {
        val children = all.filter { it.parent === window }.sortedBy { SUB_LAYERS.indexOf(it.attributes.type) }
        return listOf(window) + children.flatMap(::withChildren)
    }

    /** Tells each window whether its activity shows, and whether it has the focus. */
    fun update() {
        for (window in all) {
            val isVisible = window.activity?.isVisible != false
            if (isVisible != window.isAppVisible) window.client.dispatchAppVisibility(isVisible)
            window.isAppVisible = isVisible
        }
        val top = process.system.stack.resumed
        val next = shown().lastOrNull { !it.has(LayoutParams.FLAG_NOT_FOCUSABLE) && (it.activity == null || it.activity === top) }
        val previous = focused
        if (next === previous) return
        focused = next
        process.post {
            previous?.root?.windowFocusChanged(false)
            next?.root?.windowFocusChanged(true)
        }
    }

    fun layOut(window: Window) {
        window.frames.attachedFrame =
            window.parent
                ?.frames
                ?.frame
                ?.let(::Rect)
        val everywhere = Rect(-100_000, -100_000, 100_000, 100_000)
        WindowLayout().computeFrames(
            window.attributes,
            insetsOf(window),
            everywhere,
            display.bounds,
            WindowConfiguration.WINDOWING_MODE_FULLSCREEN,
            window.requestedWidth,
            window.requestedHeight,
            window.visibleInsetTypes,
            1f,
            window.frames,
        )
        for (child in all.filter { it.parent === window && it.frames.attachedFrame != window.frames.frame }) resize(child)
    }

    fun insetsOf(window: Window): InsetsState = display.insets(window.visibleInsetTypes)

    fun mergedConfiguration() = display.configuration().let { MergedConfiguration(it, it) }

    fun resizeAll() = all.forEach(::resize)

    fun resize(window: Window) =
        process.post {
            val arguments =
                process.locked {
                    layOut(window)
                    arrayOf(ClientWindowFrames(window.frames), false, mergedConfiguration(), insetsOf(window), true, false, 0, 0, false)
                }
            window.client.callPadded("resized", *arguments)
        }

    fun getCurrentAnimatorScale(): Float {
        if (process.instrumentation?.hasWindowAnimations == false) return 0f
        return Device.state.setting("global", Settings.Global.ANIMATOR_DURATION_SCALE)?.toFloatOrNull() ?: 1f
    }

    fun onSettingsChanged() = ValueAnimator.setDurationScale(getCurrentAnimatorScale())

    fun getWindowInsets(state: InsetsState) = state.set(display.insets(WindowInsets.Type.defaultVisible()), true)

    fun getDefaultDisplayRotation() = display.rotation

    fun hasNavigationBar() = true

    fun isInTouchMode() = isInTouchMode

    fun setInTouchModeOnAllDisplays(next: Boolean) = setInTouchMode(next)

    fun setInTouchMode(next: Boolean) {
        if (next != isInTouchMode) all.forEach { process.post { it.root.touchModeChanged(next) } }
        isInTouchMode = next
    }

    private companion object {
        val SUB_LAYERS = listOf(LayoutParams.TYPE_APPLICATION_SUB_PANEL, LayoutParams.TYPE_APPLICATION_ABOVE_SUB_PANEL)
    }
}
