package espressogym.device.window

import android.app.WindowConfiguration
import android.content.pm.ActivityInfo
import android.content.res.Configuration
import android.graphics.Rect
import android.hardware.display.DisplayManagerGlobal
import android.hardware.display.IDisplayManagerCallback
import android.os.LocaleList
import android.view.DisplayCutout
import android.view.DisplayInfo
import android.view.DisplayShape
import android.view.InsetsSource
import android.view.InsetsState
import android.view.Surface
import android.view.WindowInsets
import espressogym.device.Device
import espressogym.device.process.AppProcess
import espressogym.device.system.Unlocked
import espressogym.device.system.schedule
import espressogym.device.system.transactionItem
import java.util.concurrent.CopyOnWriteArraySet

private const val BAR_HEIGHT_DP = 24

/** The screen and its configuration. Also answers `IDisplayManager`. */
class Display(
    private val process: AppProcess,
) {
    private val profile = Device.state.profile
    private val callbacks = CopyOnWriteArraySet<IDisplayManagerCallback>()
    private val barHeight = BAR_HEIGHT_DP * profile.density / 160
    private var sequence = 1

    var lockedRotation: Int? = null
    var appLocales: LocaleList = LocaleList.getEmptyLocaleList()
    var isNight = Device.state.setting("secure", "ui_night_mode") == "2"

    var rotation = userRotation()
        private set
    private var current = compute()

    val bounds get() = if (rotation % 2 == 0) Rect(0, 0, profile.width, profile.height) else Rect(0, 0, profile.height, profile.width)

    fun configuration() = Configuration(current)

    /** The bars take their room and stay empty: there is no system UI to fill them. */
    fun insets(visibleTypes: Int) =
        InsetsState().also { state ->
            val screen = bounds
            state.displayFrame = screen
            state.displayCutout = DisplayCutout.NO_CUTOUT
            state.displayShape = DisplayShape.createDefaultDisplayShape(screen.width(), screen.height(), false)
            val bars =
                mapOf(
                    WindowInsets.Type.statusBars() to Rect(0, 0, screen.right, barHeight),
                    WindowInsets.Type.navigationBars() to Rect(0, screen.bottom - barHeight, screen.right, screen.bottom),
                )
            for ((type, frame) in bars) {
                state.addSource(
                    InsetsSource(InsetsSource.createId(null, 0, type), type).setFrame(frame).setVisible(visibleTypes and type != 0),
                )
            }
        }

    /** Follows the settings and the top activity's wish, and tells the app of any change. */
    fun update() {
        rotation =
            rotationFor(
                process.system.stack.top
                    ?.orientation,
            )
        val next = compute()
        if (current.diff(next) == 0) return
        current = next.apply { seq = ++sequence }
        callbacks.forEach { process.post { it.onDisplayEvent(0, DisplayManagerGlobal.EVENT_DISPLAY_CHANGED) } }
        process.schedule(null, listOf(transactionItem("ConfigurationChangeItem", "mConfiguration" to configuration())))
        process.system.windows.resizeAll()
    }

    // The app asks these while it holds locks that the system's calls to it take.

    @Unlocked
    fun getDisplayIds() = intArrayOf(0)

    @Unlocked
    fun registerCallbackWithEventMask(callback: IDisplayManagerCallback) {
        callbacks.add(callback)
    }

    @Unlocked
    fun getDisplayInfo(id: Int) =
        DisplayInfo().takeIf { id == 0 }?.also { info ->
            val screen = bounds
            val mode = android.view.Display.Mode(1, profile.width, profile.height, 60f)
            info.name = "Built-in Screen"
            info.uniqueId = "local:0"
            info.type = android.view.Display.TYPE_INTERNAL
            info.state = android.view.Display.STATE_ON
            info.rotation = rotation
            info.logicalWidth = screen.width()
            info.logicalHeight = screen.height()
            info.appWidth = screen.width()
            info.appHeight = screen.height() - barHeight
            info.smallestNominalAppWidth = minOf(profile.width, profile.height)
            info.smallestNominalAppHeight = info.smallestNominalAppWidth - barHeight
            info.largestNominalAppWidth = maxOf(profile.width, profile.height)
            info.largestNominalAppHeight = info.largestNominalAppWidth - barHeight
            info.logicalDensityDpi = profile.density
            info.physicalXDpi = profile.density.toFloat()
            info.physicalYDpi = profile.density.toFloat()
            info.modeId = mode.modeId
            info.defaultModeId = mode.modeId
            info.supportedModes = arrayOf(mode)
            info.supportedColorModes = intArrayOf(android.view.Display.COLOR_MODE_DEFAULT)
        }

    private fun userRotation() =
        lockedRotation ?: Device.state
            .setting("system", "user_rotation")
            ?.toIntOrNull()
            ?.takeIf { it in 0..3 } ?: Surface.ROTATION_0

    private fun rotationFor(orientation: Int?): Int {
        val user = userRotation()
        val wantsLandscape =
            when {
                orientation == null -> return user
                orientation == ActivityInfo.SCREEN_ORIENTATION_LOCKED -> return rotation
                orientation == ActivityInfo.SCREEN_ORIENTATION_NOSENSOR -> return Surface.ROTATION_0
                ActivityInfo.isFixedOrientationLandscape(orientation) -> true
                ActivityInfo.isFixedOrientationPortrait(orientation) -> false
                else -> return user
            }
        return if (wantsLandscape == profile.width > profile.height) Surface.ROTATION_0 else Surface.ROTATION_90
    }

    private fun compute() =
        Configuration().apply {
            val screen = bounds
            val dp = { pixels: Int -> pixels * 160 / profile.density }
            setToDefaults()
            seq = sequence
            setLocales(
                LocaleList.forLanguageTags(
                    listOf(appLocales.toLanguageTags(), profile.locale).filter(String::isNotEmpty).joinToString(","),
                ),
            )
            fontScale = Device.state
                .setting("system", "font_scale")
                ?.toFloatOrNull()
                ?.takeIf { it in 0.5f..3f } ?: 1f
            fontWeightAdjustment = 0
            densityDpi = profile.density
            screenWidthDp = dp(screen.width())
            screenHeightDp = dp(screen.height() - 2 * barHeight)
            smallestScreenWidthDp = dp(minOf(screen.width(), screen.height()))
            orientation = if (screen.width() > screen.height()) Configuration.ORIENTATION_LANDSCAPE else Configuration.ORIENTATION_PORTRAIT
            screenLayout =
                Configuration.reduceScreenLayout(
                    Configuration.resetScreenLayout(screenLayout),
                    dp(maxOf(screen.width(), screen.height())),
                    smallestScreenWidthDp,
                )
            uiMode = Configuration.UI_MODE_TYPE_NORMAL or if (isNight) Configuration.UI_MODE_NIGHT_YES else Configuration.UI_MODE_NIGHT_NO
            touchscreen = Configuration.TOUCHSCREEN_FINGER
            keyboard = Configuration.KEYBOARD_NOKEYS
            keyboardHidden = Configuration.KEYBOARDHIDDEN_NO
            hardKeyboardHidden = Configuration.HARDKEYBOARDHIDDEN_YES
            navigation = Configuration.NAVIGATION_NONAV
            navigationHidden = Configuration.NAVIGATIONHIDDEN_YES
            windowConfiguration.setBounds(screen)
            windowConfiguration.setMaxBounds(screen)
            windowConfiguration.setAppBounds(0, barHeight, screen.right, screen.bottom - barHeight)
            windowConfiguration.rotation = rotation
            windowConfiguration.displayRotation = rotation
            windowConfiguration.windowingMode = WindowConfiguration.WINDOWING_MODE_FULLSCREEN
        }
}
