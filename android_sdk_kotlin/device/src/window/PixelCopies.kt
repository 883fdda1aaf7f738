package espressogym.device.window

import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.Rect
import android.os.Handler
import android.view.PixelCopy
import android.view.PixelCopy.OnPixelCopyFinishedListener
import android.view.SurfaceView
import espressogym.device.link.Before
import espressogym.device.link.Replaces
import espressogym.device.process.AppProcess
import espressogym.device.process.reportLack

@Replaces("android.view.PixelCopy.request")
fun copyWindow(
    source: android.view.Window,
    area: Rect?,
    into: Bitmap,
    listener: OnPixelCopyFinishedListener,
    handler: Handler,
) {
    val process = AppProcess.calling()
    val window = process.locked { process.system.windows.find(source.peekDecorView()?.windowToken) }
    requireNotNull(window) { "Window doesn't have a backing surface!" }
    val frame = window.frames.frame
    copy(Compositor.bitmap(process, window), area?.let { Rect(it).apply { offset(frame.left, frame.top) } } ?: frame, into)
    handler.post { listener.onPixelCopyFinished(PixelCopy.SUCCESS) }
}

@Replaces("android.view.PixelCopy.request")
fun copySurfaceView(
    source: SurfaceView,
    into: Bitmap,
    listener: OnPixelCopyFinishedListener,
    handler: Handler,
) {
    copy(requireNotNull(source.surfaceBitmap) { "Surface isn't valid, source.isValid() == false" }, null, into)
    handler.post { listener.onPixelCopyFinished(PixelCopy.SUCCESS) }
}

/** No native surface stands behind a window or a SurfaceView, and Skia would crash on finding that out. */
@Before("android.graphics.HardwareRenderer.copySurfaceInto", "android.view.PixelCopy\$Request\$Builder.ofWindow")
fun refuseSurfaceCopy(): Unit = throw UnsupportedOperationException(reportLack("a copy of a native surface"))

private fun copy(
    source: Bitmap,
    area: Rect?,
    into: Bitmap,
) = Canvas(into).drawBitmap(source, area, Rect(0, 0, into.width, into.height), null)
