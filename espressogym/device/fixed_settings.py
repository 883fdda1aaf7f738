"""The settings that every episode starts with, on any device."""

FIXED_SETTINGS = {
    "global": {
        "animator_duration_scale": "0",
        "transition_animation_scale": "0",
        "window_animation_scale": "0",
    },
    "secure": {
        "immersive_mode_confirmations": "confirmed",
        "show_ime_with_hard_keyboard": "0",
        "spell_checker_enabled": "0",
    },
    "system": {"accelerometer_rotation": "0", "font_scale": "1.0", "user_rotation": "0"},
}
