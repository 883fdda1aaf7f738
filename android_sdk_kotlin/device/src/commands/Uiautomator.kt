package espressogym.device.commands

import android.graphics.Rect
import android.view.View
import android.view.accessibility.AccessibilityNodeIdManager
import android.view.accessibility.AccessibilityNodeInfo
import android.view.accessibility.AccessibilityNodeProvider
import espressogym.device.Device
import espressogym.device.host.Terminal
import espressogym.device.os.field
import espressogym.device.os.setField
import espressogym.device.system.HOME_ACTIVITY
import espressogym.device.window.Window

private const val HEADER = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"

/** `uiautomator dump [--compressed]`: the visible nodes of the active window. */
fun uiautomator(
    words: Words,
    terminal: Terminal,
): Int {
    if (words.next() != "dump") throw UsageError("this device's uiautomator has only the dump command")
    val isCompressed = "--compressed" in words.rest()
    val process = liveProcess
    val xml =
        process?.onMain {
            val system = process.system
            val (window, screen) =
                process.locked {
                    (system.windows.focused ?: system.windows.shown().lastOrNull { it.activity != null }) to
                        system.display.bounds
                }
            HierarchyDump(screen).of(window, system.display.rotation, isCompressed)
        } ?: Device.state.profile.run { HierarchyDump(Rect(0, 0, width, height)).of(null, 0, isCompressed) }
    terminal.print(xml)
    return 0
}

private class HierarchyDump(
    private val screen: Rect,
) {
    private val xml = StringBuilder(16_384)

    fun of(
        window: Window?,
        rotation: Int,
        isCompressed: Boolean,
    ): String {
        xml.append("$HEADER<hierarchy rotation=\"$rotation\">")
        val view = window?.root?.view
        if (view == null) {
            write(homeScreen(), 0)
        } else {
            val attachInfo = window.root.field<Any>("mAttachInfo")
            val unimportant = if (isCompressed) 0 else AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_INCLUDE_NOT_IMPORTANT_VIEWS
            attachInfo.setField("mAccessibilityFetchFlags", AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_REPORT_VIEW_IDS or unimportant)
            try {
                view.createAccessibilityNodeInfo()?.let { write(it, 0) }
            } finally {
                attachInfo.setField("mAccessibilityFetchFlags", 0)
            }
        }
        return xml.append("</hierarchy>").toString()
    }

    private fun homeScreen() =
        AccessibilityNodeInfo().apply {
            className = "android.widget.FrameLayout"
            packageName = HOME_ACTIVITY.packageName
            isEnabled = true
            setBoundsInScreen(screen)
        }

    private fun write(
        node: AccessibilityNodeInfo,
        index: Int,
    ) {
        val bounds = Rect().also(node::getBoundsInScreen).apply { if (!intersect(screen)) setEmpty() }
        xml.append("<node")
        attribute("index", index)
        text("text", node.text)
        text("resource-id", node.viewIdResourceName)
        text("class", node.className)
        text("package", node.packageName)
        text("content-desc", node.contentDescription)
        attribute("checkable", node.isCheckable)
        attribute("checked", node.isChecked)
        attribute("clickable", node.isClickable)
        attribute("enabled", node.isEnabled)
        attribute("focusable", node.isFocusable)
        attribute("focused", node.isFocused)
        attribute("scrollable", node.isScrollable)
        attribute("long-clickable", node.isLongClickable)
        attribute("password", node.isPassword)
        attribute("selected", node.isSelected)
        attribute("bounds", bounds.toShortString())
        val children = List(node.childCount) { find(node.getChildId(it)) }.withIndex().filter { it.value?.isVisibleToUser == true }
        if (children.isEmpty()) {
            xml.append(" />")
        } else {
            xml.append('>')
            children.forEach { write(it.value!!, it.index) }
            xml.append("</node>")
        }
    }

    /** A node is a view, or a virtual one such as Compose provides. */
    private fun find(id: Long): AccessibilityNodeInfo? {
        val view: View = AccessibilityNodeIdManager.getInstance().findView(AccessibilityNodeInfo.getAccessibilityViewId(id)) ?: return null
        val virtualId = AccessibilityNodeInfo.getVirtualDescendantId(id)
        return if (virtualId ==
            AccessibilityNodeProvider.HOST_VIEW_ID
        ) {
            view.createAccessibilityNodeInfo()
        } else {
            view.accessibilityNodeProvider?.createAccessibilityNodeInfo(virtualId)
        }
    }

    private fun attribute(
        name: String,
        value: Any,
    ) = xml
        .append(' ')
        .append(name)
        .append("=\"")
        .append(value)
        .append('"')

    private fun text(
        name: String,
        value: CharSequence?,
    ) {
        xml.append(' ').append(name).append("=\"")
        value?.toString()?.codePoints()?.forEach { point ->
            when (point) {
                '&'.code -> xml.append("&amp;")
                '<'.code -> xml.append("&lt;")
                '>'.code -> xml.append("&gt;")
                '"'.code -> xml.append("&quot;")
                '\n'.code, '\r'.code, '\t'.code -> xml.append("&#$point;")
                in 0..0x1f, in 0xd800..0xdfff, 0xfffe, 0xffff -> xml.append('.')
                else -> xml.appendCodePoint(point)
            }
        }
        xml.append('"')
    }
}
