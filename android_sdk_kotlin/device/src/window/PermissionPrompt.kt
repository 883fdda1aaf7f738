package espressogym.device.window

import android.app.ActivityThread
import android.graphics.Color
import android.graphics.PixelFormat
import android.view.ContextThemeWrapper
import android.view.KeyEvent
import android.view.View
import android.view.WindowManager
import android.view.accessibility.AccessibilityNodeInfo
import android.widget.Button
import android.widget.LinearLayout
import android.widget.TextView
import espressogym.device.system.PERMISSION_CONTROLLER

/** The system's "Allow?" dialog, with the ids by which tests and agents find a phone's. */
class PermissionPrompt {
    private val app = ActivityThread.currentApplication()
    private val context = ContextThemeWrapper(app, android.R.style.Theme_DeviceDefault_Light_Dialog_Alert)
    private val windowManager = app.getSystemService(WindowManager::class.java)!!

    fun show(
        purpose: String,
        onAnswer: (Boolean) -> Unit,
    ) {
        lateinit var answer: (Boolean) -> Unit
        val panel =
            object : LinearLayout(context) {
                override fun dispatchKeyEvent(event: KeyEvent): Boolean {
                    if (event.keyCode != KeyEvent.KEYCODE_BACK) return super.dispatchKeyEvent(event)
                    if (event.action == KeyEvent.ACTION_UP) answer(false)
                    return true
                }
            }
        answer = { isAllowed ->
            windowManager.removeView(panel)
            onAnswer(isAllowed)
        }
        val padding = (24 * context.resources.displayMetrics.density).toInt()
        panel.orientation = LinearLayout.VERTICAL
        panel.setPadding(padding, padding, padding, padding)
        panel.setBackgroundColor(Color.WHITE)
        panel.addView(
            TextView(
                context,
            ).labelled("permission_message", "Allow ${app.applicationInfo.loadLabel(app.packageManager)} to $purpose?").apply {
                textSize =
                    20f
            },
        )
        val isWhileInUse = listOf("location", "record").any { it in purpose }
        val allowing =
            if (isWhileInUse) {
                mapOf("allow_foreground_only" to "While using the app", "allow_one_time" to "Only this time")
            } else {
                mapOf("allow" to "Allow")
            }
        for ((id, label) in allowing + ("deny" to "Don’t allow")) {
            panel.addView(
                Button(context).labelled("permission_${id}_button", label).apply { setOnClickListener { answer(id in allowing) } },
            )
        }
        val layout =
            WindowManager.LayoutParams(
                WindowManager.LayoutParams.TYPE_SYSTEM_DIALOG,
                WindowManager.LayoutParams.FLAG_DIM_BEHIND,
                PixelFormat.OPAQUE,
            )
        layout.width = context.resources.displayMetrics.run { minOf(widthPixels, heightPixels) } - 2 * padding
        layout.height = WindowManager.LayoutParams.WRAP_CONTENT
        layout.dimAmount = 0.6f
        layout.title = "$PERMISSION_CONTROLLER/$PERMISSION_CONTROLLER.permission.ui.GrantPermissionsActivity"
        windowManager.addView(panel.named("grant_dialog"), layout)
    }

    private fun TextView.labelled(
        id: String,
        label: String,
    ) = named(id).apply {
        text = label
        isAllCaps = false
    }

    private fun <T : View> T.named(id: String) =
        apply {
            accessibilityDelegate =
                object : View.AccessibilityDelegate() {
                    override fun onInitializeAccessibilityNodeInfo(
                        host: View,
                        info: AccessibilityNodeInfo,
                    ) {
                        super.onInitializeAccessibilityNodeInfo(host, info)
                        info.packageName = PERMISSION_CONTROLLER
                        info.viewIdResourceName = "$PERMISSION_CONTROLLER:id/$id"
                    }
                }
        }
}
