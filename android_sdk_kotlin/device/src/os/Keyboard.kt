package espressogym.device.os

import android.view.InputDevice
import android.view.KeyCharacterMap
import android.view.KeyEvent
import espressogym.device.link.Replaces

/** The virtual keyboard's US layout: what each key gives, plain and shifted. */
private val KEYS: Map<Int, String> =
    buildMap {
        for (letter in 'a'..'z') put(KeyEvent.KEYCODE_A + (letter - 'a'), "$letter${letter.uppercaseChar()}")
        for (digit in 0..9) put(KeyEvent.KEYCODE_0 + digit, "$digit${")!@#$%^&*("[digit]}")
        put(KeyEvent.KEYCODE_SPACE, "  ")
        put(KeyEvent.KEYCODE_ENTER, "\n\n")
        put(KeyEvent.KEYCODE_TAB, "\t\t")
        put(KeyEvent.KEYCODE_COMMA, ",<")
        put(KeyEvent.KEYCODE_PERIOD, ".>")
        put(KeyEvent.KEYCODE_SLASH, "/?")
        put(KeyEvent.KEYCODE_GRAVE, "`~")
        put(KeyEvent.KEYCODE_MINUS, "-_")
        put(KeyEvent.KEYCODE_EQUALS, "=+")
        put(KeyEvent.KEYCODE_LEFT_BRACKET, "[{")
        put(KeyEvent.KEYCODE_RIGHT_BRACKET, "]}")
        put(KeyEvent.KEYCODE_BACKSLASH, "\\|")
        put(KeyEvent.KEYCODE_SEMICOLON, ";:")
        put(KeyEvent.KEYCODE_APOSTROPHE, "'\"")
        put(KeyEvent.KEYCODE_STAR, "**")
        put(KeyEvent.KEYCODE_POUND, "##")
        put(KeyEvent.KEYCODE_AT, "@@")
        put(KeyEvent.KEYCODE_PLUS, "++")
        for (digit in 0..9) put(KeyEvent.KEYCODE_NUMPAD_0 + digit, "$digit$digit")
    }

private const val SHIFT = KeyEvent.META_SHIFT_ON or KeyEvent.META_SHIFT_LEFT_ON

private val KEY_CODES by lazy {
    KeyEvent::class.java.fields
        .filter { it.name.startsWith("KEYCODE_") }
        .associate { it.name.removePrefix("KEYCODE_") to it.getInt(null) }
}

val virtualKeyboard: InputDevice by lazy {
    InputDevice
        .Builder()
        .setId(KeyCharacterMap.VIRTUAL_KEYBOARD)
        .setName("Virtual")
        .setSources(InputDevice.SOURCE_KEYBOARD or InputDevice.SOURCE_DPAD)
        .setKeyboardType(InputDevice.KEYBOARD_TYPE_ALPHABETIC)
        .setKeyCharacterMap(
            KeyCharacterMap::class.java
                .getDeclaredConstructor(Long::class.java)
                .apply { isAccessible = true }
                .newInstance(1L),
        ).build()
}

@Replaces("android.view.KeyCharacterMap.nativeGetKeyboardType")
fun keyboardType() = KeyCharacterMap.FULL

@Replaces("android.view.KeyCharacterMap.nativeGetCharacter")
fun keyCharacter(
    keyCode: Int,
    metaState: Int,
): Char {
    val characters = KEYS[keyCode]
    if (characters == null ||
        metaState and (KeyEvent.META_CTRL_MASK or KeyEvent.META_ALT_MASK or KeyEvent.META_META_MASK) != 0
    ) {
        return '\u0000'
    }
    val isCapital = characters[0].isLetter() && metaState and KeyEvent.META_CAPS_LOCK_ON != 0
    return characters[if (isCapital || metaState and KeyEvent.META_SHIFT_MASK != 0) 1 else 0]
}

@Replaces("android.view.KeyCharacterMap.nativeGetDisplayLabel")
fun keyLabel(keyCode: Int) = keyCharacter(keyCode, KeyEvent.META_CAPS_LOCK_ON)

@Replaces("android.view.KeyCharacterMap.nativeGetNumber")
fun keyNumber(keyCode: Int) = keyCharacter(keyCode, 0).takeUnless { it.isLetter() || it.isWhitespace() } ?: '\u0000'

@Replaces("android.view.KeyCharacterMap.nativeGetMatch")
fun keyMatch(
    keyCode: Int,
    wanted: CharArray,
    metaState: Int,
) = (keyCharacter(keyCode, metaState) + KEYS[keyCode].orEmpty()).firstOrNull { it in wanted } ?: '\u0000'

/** The key presses that type the text, or null if a character has no key. */
@Replaces("android.view.KeyCharacterMap.nativeGetEvents")
fun keyEventsFor(text: CharArray): Array<KeyEvent>? {
    val now = Clock.millis()
    val event = { action: Int, keyCode: Int, metaState: Int ->
        KeyEvent(now, now, action, keyCode, 0, metaState, KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD)
    }
    return text
        .flatMap { character ->
            val plain = KEYS.entries.firstOrNull { it.value[0] == character }?.key
            if (plain != null) return@flatMap listOf(event(KeyEvent.ACTION_DOWN, plain, 0), event(KeyEvent.ACTION_UP, plain, 0))
            val shifted = KEYS.entries.firstOrNull { it.value[1] == character }?.key ?: return null
            listOf(
                event(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_SHIFT_LEFT, SHIFT),
                event(KeyEvent.ACTION_DOWN, shifted, SHIFT),
                event(KeyEvent.ACTION_UP, shifted, SHIFT),
                event(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_SHIFT_LEFT, 0),
            )
        }.toTypedArray()
}

@Replaces("android.view.KeyEvent.nativeKeyCodeFromString")
fun keyCodeNamed(name: String) = KEY_CODES[name] ?: KeyEvent.KEYCODE_UNKNOWN

@Replaces("android.view.KeyEvent.nativeKeyCodeToString")
fun keyCodeName(keyCode: Int) = KEY_CODES.entries.firstOrNull { it.value == keyCode }?.key
