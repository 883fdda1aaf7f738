package com.example.notes.tasks

import com.example.notes.data.Account
import espressogym.Trainer
import espressogym.TrainerCase
import org.junit.Test

class ToggleTasksTest : TaskTest() {
    @TrainerCase("toggles.focus-on.train", goal = "Turn on \"Focus mode\" in the settings.")
    @Test
    fun enablesFocusMode() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Focus mode")
        Trainer.checkpoint("stored")
        assertStored(account = Account(focusMode = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.focus-off.train", goal = "Turn off \"Focus mode\".")
    @Test
    fun disablesFocusMode() {
        startWith(Account(focusMode = true))
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Focus mode")
        Trainer.checkpoint("stored")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.notifications-off.train", goal = "In the settings, turn off \"Notifications\".")
    @Test
    fun disablesNotifications() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Notifications")
        Trainer.checkpoint("stored")
        assertStored(account = Account(notifications = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.dark-on.train", goal = "Turn on the dark theme.")
    @Test
    fun enablesDarkTheme() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Dark theme")
        Trainer.checkpoint("stored")
        assertStored(account = Account(darkTheme = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.previews-off.train", goal = "Switch off \"Previews\" in the settings.")
    @Test
    fun disablesPreviews() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Previews")
        Trainer.checkpoint("stored")
        assertStored(account = Account(previews = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.dark-and-quiet.train", goal = "In the settings, turn on \"Dark theme\" and turn off \"Notifications\".")
    @Test
    fun enablesDarkThemeAndDisablesNotifications() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Dark theme")
        tap("Notifications")
        Trainer.checkpoint("stored")
        assertStored(account = Account(darkTheme = true, notifications = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.both-on.train", goal = "Make sure that the settings \"Notifications\" and \"Focus mode\" are both on.")
    @Test
    fun leavesNotificationsOn() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Focus mode")
        Trainer.checkpoint("stored")
        assertStored(account = Account(focusMode = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.digest-on.eval", goal = "In the settings, turn on \"Weekly digest\".")
    @Test
    fun enablesWeeklyDigest() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Weekly digest")
        Trainer.checkpoint("stored")
        assertStored(account = Account(weeklyDigest = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.spelling-off.eval", goal = "Turn off the spell check.")
    @Test
    fun disablesSpellCheck() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Spell check")
        Trainer.checkpoint("stored")
        assertStored(account = Account(spellCheck = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("toggles.both-off.eval", goal = "Make sure that \"Weekly digest\" and \"Spell check\" are both off in the settings.")
    @Test
    fun leavesWeeklyDigestOff() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Spell check")
        Trainer.checkpoint("stored")
        assertStored(account = Account(spellCheck = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase(
        "toggles.three.eval",
        goal = "In the settings, turn on \"Sort by title\" and \"Weekly digest\", and turn off \"Spell check\".",
    )
    @Test
    fun changesThreeSettings() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Sort by title")
        tap("Weekly digest")
        tap("Spell check")
        Trainer.checkpoint("stored")
        assertStored(account = Account(sortByTitle = true, weeklyDigest = true, spellCheck = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }
}
