package com.example.notes.tasks

import espressogym.Trainer
import espressogym.TrainerCase
import org.junit.Test

class NavigationTasksTest : TaskTest() {
    @TrainerCase("navigation.settings.train", goal = "Go to the settings.")
    @Test
    fun opensSettings() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("shown")
        assertPage("Your settings")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.note-list.train", goal = "Show the list of notes.")
    @Test
    fun opensNoteList() {
        Trainer.start()
        tap("Notes")
        Trainer.checkpoint("shown")
        assertPage("Your notes")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.home.train", goal = "Return to the home screen.")
    @Test
    fun returnsHome() {
        tap("Settings")
        tap("Help")
        Trainer.start()
        tap("Home")
        Trainer.checkpoint("shown")
        assertPage("Hello, Robin")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.note.train", goal = "Open the note \"Reading list\".")
    @Test
    fun opensOneNote() {
        Trainer.start()
        tap("Notes")
        Trainer.checkpoint("in_notes")
        assertPage("Your notes")

        tap("Reading list")
        Trainer.checkpoint("shown")
        assertEditing(READING)
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.help.train", goal = "Open \"Help\" in the settings.")
    @Test
    fun opensHelp() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("Help")
        Trainer.checkpoint("shown")
        assertPage("Help")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.backups.train", goal = "In the settings, open the help topic \"Backups\".")
    @Test
    fun opensBackupsTopic() {
        Trainer.start()
        tap("Settings")
        tap("Help")
        Trainer.checkpoint("in_help")
        assertPage("Help")

        tap("Backups")
        Trainer.checkpoint("shown")
        assertPage("Backups")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.profile.eval", goal = "Show your profile.")
    @Test
    fun opensProfile() {
        Trainer.start()
        tap("Profile")
        Trainer.checkpoint("shown")
        assertPage("Your profile")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.archive.eval", goal = "Show the archived notes.")
    @Test
    fun opensArchive() {
        Trainer.start()
        tap("Notes")
        Trainer.checkpoint("in_notes")
        assertPage("Your notes")

        tap("Archived")
        Trainer.checkpoint("shown")
        assertPage("Your archive")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.about.eval", goal = "Find the \"About\" page in the settings.")
    @Test
    fun opensAbout() {
        Trainer.start()
        tap("Settings")
        Trainer.checkpoint("in_settings")
        assertPage("Your settings")

        tap("About")
        Trainer.checkpoint("shown")
        assertPage("About")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("navigation.licence.eval", goal = "Open the \"Licence\" page, under \"About\" in the settings.")
    @Test
    fun opensLicence() {
        Trainer.start()
        tap("Settings")
        tap("About")
        Trainer.checkpoint("in_about")
        assertPage("About")

        tap("Licence")
        Trainer.checkpoint("shown")
        assertPage("Licence")
        assertStored()
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }
}
