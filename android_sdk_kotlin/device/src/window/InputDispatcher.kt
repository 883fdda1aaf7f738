package espressogym.device.window

import android.content.ClipData
import android.view.InputDevice
import android.view.InputEvent
import android.view.InputEventReceiver
import android.view.KeyEvent
import android.view.MotionEvent
import android.view.WindowManager.LayoutParams
import espressogym.device.link.Replaces
import espressogym.device.os.call
import espressogym.device.os.field
import espressogym.device.os.virtualKeyboard
import espressogym.device.process.AppProcess
import espressogym.device.system.Unlocked
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap

/** Sends each input event to its window. Also answers `IInputManager`. */
class InputDispatcher(
    private val process: AppProcess,
) {
    private val windows get() = process.system.windows
    private val unfinished = ConcurrentHashMap<Int, CompletableFuture<Unit>>()
    private var lastSequence = 0
    private var touched: Window? = null
    private var lastTouch: MotionEvent? = null
    private var drag: DragAndDrop? = null

    fun getInputDeviceIds() = intArrayOf(virtualKeyboard.id)

    fun getInputDevice(id: Int) = virtualKeyboard.takeIf { it.id == id }

    @Unlocked
    fun injectInputEvent(
        event: InputEvent,
        mode: Int,
    ) = inject(event, mode != 0)

    @Unlocked
    fun injectInputEventToTarget(
        event: InputEvent,
        mode: Int,
    ) = inject(event, mode != 0)

    /** The target is chosen on the main thread, after whatever earlier events have set off there. */
    fun inject(
        event: InputEvent,
        waits: Boolean,
    ): Boolean {
        process.pacer.onTestAction()
        val copy = event.copy()
        val done = CompletableFuture<Unit>()
        process.post { dispatch(copy, done, FOCUS_RETRIES) }
        if (waits && Thread.currentThread() !== process.mainThread) process.await(done)
        return true
    }

    fun startDrag(data: ClipData?): Boolean {
        val window = touched ?: return false
        val last =
            lastTouch?.takeIf { it.actionMasked != MotionEvent.ACTION_UP && it.actionMasked != MotionEvent.ACTION_CANCEL } ?: return false
        process.post { deliver(window, MotionEvent.obtain(last).apply { action = MotionEvent.ACTION_CANCEL }, CompletableFuture()) }
        drag = DragAndDrop(window, data).apply { start(last.x, last.y) }
        return true
    }

    fun finish(sequence: Int) {
        unfinished.remove(sequence)?.complete(Unit)
    }

    private fun dispatch(
        event: InputEvent,
        done: CompletableFuture<Unit>,
        retries: Int,
    ) {
        val isHome = event is KeyEvent && event.keyCode == KeyEvent.KEYCODE_HOME
        // An activity that is still opening gets the event once it has a window.
        val isOpening =
            process.locked {
                process.system.stack.resumed != null && windows.focused
                    ?.root
                    ?.view
                    ?.hasWindowFocus() != true
            }
        val startsGesture = event !is MotionEvent || event.actionMasked == MotionEvent.ACTION_DOWN
        if (isOpening && startsGesture && retries > 0) return process.post(FOCUS_RETRY_MILLIS) { dispatch(event, done, retries - 1) }
        val target =
            when {
                isHome -> null.also { if ((event as KeyEvent).action == KeyEvent.ACTION_UP) process.locked(process.system.stack::goHome) }
                event is MotionEvent && event.isFromSource(InputDevice.SOURCE_CLASS_POINTER) -> touchTarget(event)
                else -> process.locked { windows.focused }
            }
        if (target == null || !deliver(target, event, done)) done.complete(Unit)
    }

    private fun touchTarget(event: MotionEvent): Window? {
        lastTouch = MotionEvent.obtain(event)
        drag?.let {
            if (!it.follow(event)) drag = null
            return null
        }
        if (event.actionMasked != MotionEvent.ACTION_DOWN && event.isTouchEvent) return touched
        val candidates =
            process.locked {
                if (event.isTouchEvent) windows.setInTouchMode(true)
                windows.shown().asReversed().filter { !it.has(LayoutParams.FLAG_NOT_TOUCHABLE) }
            }
        touched =
            candidates.firstOrNull {
                !it.has(LayoutParams.FLAG_NOT_TOUCH_MODAL or LayoutParams.FLAG_NOT_FOCUSABLE) ||
                    it.frames.frame.contains(event.x.toInt(), event.y.toInt())
            }
        for (window in candidates.takeWhile { it !== touched }.filter {
            event.isTouchEvent &&
                it.has(
                    LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH,
                )
        }) {
            deliver(window, MotionEvent.obtain(event).apply { action = MotionEvent.ACTION_OUTSIDE }, CompletableFuture())
        }
        return touched
    }

    private fun deliver(
        window: Window,
        event: InputEvent,
        done: CompletableFuture<Unit>,
    ): Boolean {
        val receiver = window.root.field<InputEventReceiver?>("mInputEventReceiver") ?: return false
        if (event is MotionEvent) {
            event.offsetLocation(
                -window.frames.frame.left
                    .toFloat(),
                -window.frames.frame.top
                    .toFloat(),
            )
        }
        unfinished[++lastSequence] = done
        val sequence = lastSequence
        receiver.call("dispatchInputEvent", sequence, event)
        // A window that closes while it handles an event never reports back.
        if (window.root.field<Any?>("mInputEventReceiver") == null) finish(sequence)
        return true
    }

    private companion object {
        const val FOCUS_RETRY_MILLIS = 16L
        const val FOCUS_RETRIES = 30
    }
}

@Replaces("android.view.InputEventReceiver.nativeInit")
fun openInputChannel() = 1L

@Replaces("android.view.InputEventReceiver.nativeFinishInputEvent")
fun finishInputEvent(sequence: Int) =
    AppProcess
        .calling()
        .system.input
        .finish(sequence)
