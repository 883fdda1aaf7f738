package espressogym.device.commands

import android.view.InputDevice
import android.view.KeyCharacterMap
import android.view.KeyEvent
import android.view.MotionEvent
import android.view.ViewConfiguration
import android.view.inputmethod.EditorInfo
import android.view.inputmethod.InputMethodManager
import espressogym.device.os.Clock
import espressogym.device.os.MILLISECOND
import espressogym.device.os.keyEventsFor
import espressogym.device.process.AppProcess

private val SOURCES =
    setOf("touchscreen", "keyboard", "dpad", "mouse", "stylus", "touchpad", "gamepad", "trackball", "joystick", "touchnavigation")
private val TOUCH_ACTIONS =
    mapOf(
        "DOWN" to MotionEvent.ACTION_DOWN,
        "UP" to MotionEvent.ACTION_UP,
        "MOVE" to MotionEvent.ACTION_MOVE,
        "CANCEL" to MotionEvent.ACTION_CANCEL,
    )
private const val DEFAULT_SWIPE_MILLIS = 300L
private const val MAX_GESTURE_MILLIS = 60_000L
private const val MOVE_MILLIS = 16L

/** `input`. It returns once the UI has settled. */
fun input(words: Words): Int {
    words.nextIf(SOURCES::contains)
    words.nextIf { it == "-d" }?.let { words.required() }
    val gesture = parseGesture(words)
    val process = liveProcess ?: return 0
    synchronized(process.system.input) { Hand(process).gesture() }
    return 0
}

private fun parseGesture(words: Words): Hand.() -> Unit {
    val point = { Point(words.number(), words.number()) }
    val duration = {
        val millis = if (words.isEmpty) -1 else words.number().toLong()
        if (millis > MAX_GESTURE_MILLIS) throw UsageError("A gesture lasts $MAX_GESTURE_MILLIS ms at most")
        if (millis < 0) DEFAULT_SWIPE_MILLIS else millis
    }
    val keys = { words.rest().ifEmpty { throw UsageError("Argument expected") }.map(KeyEvent::keyCodeFromString) }
    val gesture: Hand.() -> Unit =
        when (val kind = words.required()) {
            "tap" -> {
                point().let { at -> { drag(at, at, 0, 0) } }
            }

            "swipe", "draganddrop" -> {
                Triple(point(), point(), duration()).let { (from, to, millis) ->
                    { drag(from, to, millis, if (kind == "swipe") 0 else longPressMillis()) }
                }
            }

            "text" -> {
                words.required().replace("%s", " ").let { text -> { type(text) } }
            }

            "keyevent" -> {
                val options = generateSequence(words::option).toList()
                keys().let { codes ->
                    {
                        codes.forEach { code ->
                            repeat(
                                if ("--doubletap" in
                                    options
                                ) {
                                    2
                                } else {
                                    1
                                },
                            ) { press(listOf(code), "--longpress" in options) }
                        }
                    }
                }
            }

            "keycombination" -> {
                words.nextIf { it == "-t" }?.let { words.number() }
                keys().let { codes -> { press(codes, false) } }
            }

            "press" -> {
                return { press(listOf(KeyEvent.KEYCODE_DPAD_CENTER), false).also { settle() } }
            }

            "motionevent" -> {
                val action = words.required().let { TOUCH_ACTIONS[it.uppercase()] ?: throw UsageError("Unknown motion event: $it") }
                val at = if (action == MotionEvent.ACTION_CANCEL && words.isEmpty) Point(0f, 0f) else point()
                // The caller sets the pace of these, so that they can add up to a double tap.
                return { touch(action, at).also { pause(3 * MOVE_MILLIS) } }
            }

            else -> {
                throw UsageError("Unknown command: $kind")
            }
        }
    return {
        gesture()
        settle()
    }
}

private fun longPressMillis() = ViewConfiguration.DEFAULT_LONG_PRESS_TIMEOUT + 100L

private class Point(
    val x: Float,
    val y: Float,
)

private var touchedAt = 0L

/** A finger and a keyboard, moving in virtual time. */
private class Hand(
    private val process: AppProcess,
) {
    fun settle() = process.pacer.settle()

    fun pause(millis: Long) = process.pacer.pass(millis * MILLISECOND)

    fun touch(
        action: Int,
        at: Point,
        time: Long = Clock.millis(),
    ) {
        if (action == MotionEvent.ACTION_DOWN) touchedAt = time
        val finger =
            MotionEvent.PointerProperties().apply {
                id = 0
                toolType = MotionEvent.TOOL_TYPE_FINGER
            }
        val place =
            MotionEvent.PointerCoords().apply {
                x = at.x
                y = at.y
                pressure = if (action == MotionEvent.ACTION_UP) 0f else 1f
                size = 1f
            }
        val event =
            MotionEvent.obtain(
                touchedAt,
                time,
                action,
                1,
                arrayOf(finger),
                arrayOf(place),
                0,
                0,
                1f,
                1f,
                0,
                0,
                InputDevice.SOURCE_TOUCHSCREEN,
                0,
            )
        process.system.input.inject(event, true)
        event.recycle()
    }

    /** Event times follow the plan and not the clock, so a slow frame cannot change a fling's speed. */
    fun drag(
        from: Point,
        to: Point,
        millis: Long,
        holdMillis: Long,
    ) {
        touch(MotionEvent.ACTION_DOWN, from)
        if (holdMillis > 0) pause(holdMillis)
        val start = touchedAt + holdMillis
        for (elapsed in MOVE_MILLIS until millis + MOVE_MILLIS step MOVE_MILLIS) {
            val part = minOf(elapsed, millis).toFloat() / millis
            pause(maxOf(0, start + minOf(elapsed, millis) - Clock.millis()))
            touch(
                MotionEvent.ACTION_MOVE,
                Point(from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part),
                start + minOf(elapsed, millis),
            )
        }
        touch(MotionEvent.ACTION_UP, to, start + millis)
    }

    /** Presses the keys in order, then lets them go. */
    fun press(
        keyCodes: List<Int>,
        isLong: Boolean,
    ) {
        val start = Clock.millis()
        val modifiers = KeyEvent.normalizeMetaState(keyCodes.dropLast(1).sumOf { MODIFIERS[it] ?: 0 })
        val send = { action: Int, keyCode: Int, repeats: Int ->
            val flags = KeyEvent.FLAG_FROM_SYSTEM or if (repeats > 0) KeyEvent.FLAG_LONG_PRESS else 0
            val event =
                KeyEvent(
                    start,
                    Clock.millis(),
                    action,
                    keyCode,
                    repeats,
                    modifiers,
                    KeyCharacterMap.VIRTUAL_KEYBOARD,
                    0,
                    flags,
                    InputDevice.SOURCE_KEYBOARD,
                )
            process.system.input.inject(event, true)
        }
        keyCodes.forEach { send(KeyEvent.ACTION_DOWN, it, 0) }
        if (isLong) {
            pause(longPressMillis())
            send(KeyEvent.ACTION_DOWN, keyCodes.last(), 1)
        }
        keyCodes.asReversed().forEach { send(KeyEvent.ACTION_UP, it, 0) }
        pause(0)
    }

    /** Text that has no keys goes in as an input method would enter it. */
    fun type(text: String) {
        val events = keyEventsFor(text.toCharArray())
        if (events == null) return commit(text)
        for (event in events) {
            process.system.input.inject(event, true)
            // An editor that keeps its text in the app's state needs a frame to see the last key.
            if (event.action == KeyEvent.ACTION_UP) pause(MOVE_MILLIS)
        }
    }

    private fun commit(text: String) =
        process.onMain<Unit> {
            val editor =
                process
                    .locked { process.system.windows.focused }
                    ?.root
                    ?.view
                    ?.findFocus()
            val served = editor?.context?.getSystemService(InputMethodManager::class.java)
            editor?.onCreateInputConnection(EditorInfo())?.commitText(text, 1)
            served?.restartInput(editor)
        }

    private companion object {
        val MODIFIERS =
            mapOf(
                KeyEvent.KEYCODE_CTRL_LEFT to KeyEvent.META_CTRL_LEFT_ON,
                KeyEvent.KEYCODE_CTRL_RIGHT to KeyEvent.META_CTRL_RIGHT_ON,
                KeyEvent.KEYCODE_SHIFT_LEFT to KeyEvent.META_SHIFT_LEFT_ON,
                KeyEvent.KEYCODE_SHIFT_RIGHT to KeyEvent.META_SHIFT_RIGHT_ON,
                KeyEvent.KEYCODE_ALT_LEFT to KeyEvent.META_ALT_LEFT_ON,
                KeyEvent.KEYCODE_ALT_RIGHT to KeyEvent.META_ALT_RIGHT_ON,
                KeyEvent.KEYCODE_META_LEFT to KeyEvent.META_META_LEFT_ON,
            )
    }
}
