package espressogym.device.window

import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.PixelFormat
import android.graphics.Rect
import android.os.SystemClock
import android.view.Surface
import android.view.SurfaceHolder
import android.view.SurfaceView
import android.view.View
import espressogym.device.link.After
import espressogym.device.link.Replaces
import espressogym.device.os.Clock
import espressogym.device.os.field
import espressogym.device.os.setField
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.locks.ReentrantLock

/** A SurfaceView's surface, as a bitmap that the view draws in its own place. */
private class BitmapSurface(
    private val view: SurfaceView,
) : SurfaceHolder {
    private val callbacks = CopyOnWriteArrayList<SurfaceHolder.Callback>()
    private val drawing = ReentrantLock()
    private var fixedSize: Rect? = null
    private var lastLockMillis = 0L

    @Volatile var bitmap: Bitmap? = null
        private set

    private val surface =
        object : Surface() {
            override fun isValid() = bitmap != null

            override fun lockCanvas(dirty: Rect?) = this@BitmapSurface.lockCanvas()

            override fun lockHardwareCanvas() = this@BitmapSurface.lockCanvas()

            override fun unlockCanvasAndPost(canvas: Canvas?) = this@BitmapSurface.unlockCanvasAndPost(canvas)
        }

    fun update() {
        val size = fixedSize ?: Rect(0, 0, view.width, view.height)
        val isShown = view.field("mAttachedToWindow") && view.field("mWindowVisibility") && view.visibility == View.VISIBLE && !size.isEmpty
        val previous = bitmap
        if (!isShown) {
            bitmap = null
            if (previous != null) callbacks.forEach { it.surfaceDestroyed(this) }
        } else if (previous == null || size != surfaceFrame) {
            bitmap = Bitmap.createBitmap(size.width(), size.height(), Bitmap.Config.ARGB_8888)
            if (previous == null) callbacks.forEach { it.surfaceCreated(this) }
            callbacks.forEach { it.surfaceChanged(this, PixelFormat.RGBA_8888, size.width(), size.height()) }
            callbacks.filterIsInstance<SurfaceHolder.Callback2>().forEach { it.surfaceRedrawNeeded(this) }
        }
    }

    /** A phone lets a drawing thread through once a frame, and such loops rely on that. */
    override fun lockCanvas(): Canvas? {
        val now = Clock.millis()
        if (!view.handler.let { it == null || it.looper.isCurrentThread }) SystemClock.sleep(maxOf(0, lastLockMillis + 16 - now))
        lastLockMillis = Clock.millis()
        return bitmap?.let(::Canvas)?.also { drawing.lock() }
    }

    override fun unlockCanvasAndPost(canvas: Canvas?) {
        drawing.unlock()
        view.postInvalidate()
    }

    override fun lockCanvas(dirty: Rect?) = lockCanvas()

    override fun lockHardwareCanvas() = lockCanvas()

    override fun addCallback(callback: SurfaceHolder.Callback) {
        callbacks.addIfAbsent(callback)
    }

    override fun removeCallback(callback: SurfaceHolder.Callback) {
        callbacks.remove(callback)
    }

    override fun setFixedSize(
        width: Int,
        height: Int,
    ) {
        fixedSize = Rect(0, 0, width, height)
        view.requestLayout()
    }

    override fun setSizeFromLayout() {
        fixedSize = null
        view.requestLayout()
    }

    override fun getSurfaceFrame() = Rect(0, 0, bitmap?.width ?: 0, bitmap?.height ?: 0)

    override fun getSurface() = surface

    override fun isCreating() = false

    override fun setFormat(format: Int) = Unit

    override fun setKeepScreenOn(isOn: Boolean) = Unit

    @Deprecated("Ignored by Android too")
    override fun setType(type: Int) = Unit
}

private val SurfaceView.bitmapSurface get() = field<SurfaceHolder>("mSurfaceHolder") as? BitmapSurface

val SurfaceView.surfaceBitmap get() = bitmapSurface?.bitmap

@After("android.view.SurfaceView.<init>")
fun giveBitmapSurface(view: SurfaceView) {
    if (view.bitmapSurface == null) view.setField("mSurfaceHolder", BitmapSurface(view))
}

@Replaces("android.view.SurfaceView.updateSurface")
fun updateSurface(view: SurfaceView) {
    view.bitmapSurface?.update()
}

@Replaces("android.view.SurfaceView.dispatchDraw")
fun drawSurface(
    view: SurfaceView,
    canvas: Canvas,
) {
    view.surfaceBitmap?.let { canvas.drawBitmap(it, null, Rect(0, 0, view.width, view.height), null) }
}
