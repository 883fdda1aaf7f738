package espressogym.device.window

import android.content.ClipData
import android.view.DragEvent
import android.view.MotionEvent
import android.view.View
import espressogym.device.link.Replaces
import espressogym.device.os.call
import espressogym.device.os.construct
import espressogym.device.os.setFields
import espressogym.device.process.AppProcess

/** A drag within one window. It takes the finger over from the view that started it, and draws no shadow. */
class DragAndDrop(
    private val window: Window,
    private val data: ClipData?,
) {
    fun start(
        x: Float,
        y: Float,
    ) = send(DragEvent.ACTION_DRAG_STARTED, x, y)

    /** Returns false once the drag has ended. */
    fun follow(event: MotionEvent): Boolean {
        if (event.actionMasked == MotionEvent.ACTION_MOVE) return true.also { send(DragEvent.ACTION_DRAG_LOCATION, event.x, event.y) }
        if (event.actionMasked == MotionEvent.ACTION_UP) send(DragEvent.ACTION_DROP, event.x, event.y)
        send(DragEvent.ACTION_DRAG_ENDED, event.x, event.y, event.actionMasked == MotionEvent.ACTION_UP)
        return false
    }

    private fun send(
        action: Int,
        x: Float,
        y: Float,
        wasDropped: Boolean = false,
    ) {
        val event = DragEvent::class.java.construct()
        event.setFields(
            "mAction" to action,
            "mX" to x - window.frames.frame.left,
            "mY" to y - window.frames.frame.top,
            "mClipDescription" to data?.description,
            "mClipData" to data.takeIf { action == DragEvent.ACTION_DROP },
            "mDragResult" to wasDropped,
        )
        window.root.dispatchDragEvent(event)
    }
}

@Replaces("android.view.View.startDragAndDrop")
fun startDragAndDrop(
    view: View,
    data: ClipData?,
    @Suppress("UNUSED_PARAMETER") shadow: View.DragShadowBuilder?,
    localState: Any?,
): Boolean {
    view.viewRootImpl?.call("setLocalDragState", localState)
    return view.isAttachedToWindow &&
        AppProcess
            .calling()
            .system.input
            .startDrag(data)
}
