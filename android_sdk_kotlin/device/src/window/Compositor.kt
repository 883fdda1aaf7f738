package espressogym.device.window

import android.graphics.Bitmap
import android.graphics.Color
import android.graphics.HardwareRenderer
import android.graphics.PixelFormat
import android.graphics.Rect
import android.graphics.RenderNode
import android.media.Image
import android.media.ImageReader
import android.view.WindowManager.LayoutParams
import espressogym.device.Device
import espressogym.device.process.AppProcess
import java.nio.ByteBuffer

/** Turns the windows' display lists into pixels. */
object Compositor {
    class Size(
        val width: Int,
        val height: Int,
    )

    private class Target(
        val width: Int,
        val height: Int,
    ) {
        val reader: ImageReader = ImageReader.newInstance(width, height, PixelFormat.RGBA_8888, 1)
        val scene = RenderNode("screen").apply { setPosition(0, 0, this@Target.width, this@Target.height) }
        val renderer =
            HardwareRenderer().apply {
                val density = Device.state.profile.density / 160f
                setSurface(reader.surface)
                setContentRoot(scene)
                setLightSourceGeometry(width / 2f, 0f, 500 * density, 800 * density)
                setLightSourceAlpha(0.039f, 0.19f)
            }
        var image: Image? = null
        val pixels: ByteBuffer get() = image!!.planes[0].buffer
        var shows: Any? = null
    }

    private var target: Target? = null

    @Volatile private var version = 0L

    fun invalidate() {
        version++
    }

    /** The display, stretched to [size]. The frame's pixels are valid until [use] returns. */
    fun <T> capture(
        process: AppProcess?,
        only: Window? = null,
        size: Size? = null,
        use: (Frame) -> T,
    ): T {
        if (process == null) return use(black(size ?: Device.state.profile.run { Size(width, height) }))
        return process.onMain {
            val (screen, windows) =
                process.locked {
                    process.system.display.bounds to
                        (only?.let(::listOf) ?: process.system.windows.shown())
                }
            use(render(screen, windows, size ?: Size(screen.width(), screen.height())))
        }
    }

    fun bitmap(
        process: AppProcess,
        only: Window? = null,
    ): Bitmap = capture(process, only, use = Frame::toBitmap)

    private fun render(
        screen: Rect,
        windows: List<Window>,
        size: Size,
    ): Frame {
        val target = targetFor(size)
        val content =
            listOf(version, AppProcess.current?.pid) + windows.map { listOf(it.id, Rect(it.frames.frame), it.attributes.dimAmount) }
        if (content != target.shows) {
            val canvas = target.scene.beginRecording()
            canvas.drawColor(Color.BLACK)
            canvas.scale(size.width.toFloat() / screen.width(), size.height.toFloat() / screen.height())
            for (window in windows) {
                val view = window.root.view ?: continue
                if (window.has(LayoutParams.FLAG_DIM_BEHIND)) canvas.drawColor(Color.argb(window.attributes.dimAmount, 0f, 0f, 0f))
                canvas.save()
                canvas.translate(
                    window.frames.frame.left
                        .toFloat(),
                    window.frames.frame.top
                        .toFloat(),
                )
                canvas.enableZ()
                canvas.drawRenderNode(view.updateDisplayListIfDirty())
                canvas.disableZ()
                canvas.restore()
            }
            target.scene.endRecording()
            target.image?.close()
            target.renderer
                .createRenderRequest()
                .setWaitForPresent(true)
                .syncAndDraw()
            target.image = target.reader.acquireNextImage()
            target.shows = content
        }
        return Frame(target.width, target.height, target.pixels.duplicate().clear())
    }

    private fun targetFor(size: Size): Target {
        target?.takeIf { it.width == size.width && it.height == size.height }?.let { return it }
        target?.run {
            renderer.destroy()
            reader.close()
        }
        return Target(size.width, size.height).also { target = it }
    }

    private fun black(size: Size) =
        Frame(size.width, size.height, ByteBuffer.wrap(ByteArray(size.width * size.height * 4) { if (it % 4 == 3) -1 else 0 }))
}
