package com.example.notes.tasks

import com.example.notes.data.Note
import espressogym.Trainer
import espressogym.TrainerCase
import org.junit.Test

class NoteTasksTest : TaskTest() {
    @TrainerCase("notes.create.train", goal = "Add a note with the title \"Dentist\".")
    @Test
    fun addsNoteWithTitle() {
        Trainer.start()
        tap("Notes")
        tapIcon("Add note")
        Trainer.checkpoint("editing")
        assertPage("New note")

        fill("Title", "Dentist")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES + Note("Dentist", ""))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.create-with-details.train", goal = "Add a note with the title \"Bakery\" and the details \"Rye bread\".")
    @Test
    fun addsNoteWithDetails() {
        Trainer.start()
        tap("Notes")
        tapIcon("Add note")
        Trainer.checkpoint("editing")
        assertPage("New note")

        fill("Title", "Bakery")
        fill("Details", "Rye bread")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES + Note("Bakery", "Rye bread"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.rename.train", goal = "In the note \"Weekend trip\", change the title to \"Porto\".")
    @Test
    fun retitlesNote() {
        Trainer.start()
        tap("Notes")
        tap("Weekend trip")
        Trainer.checkpoint("editing")
        assertEditing(TRIP)

        fill("Title", "Porto")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - TRIP + TRIP.copy(title = "Porto"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.rewrite.train", goal = "In the note \"Reading list\", replace the details with \"Persuasion\".")
    @Test
    fun replacesDetails() {
        Trainer.start()
        tap("Notes")
        tap("Reading list")
        Trainer.checkpoint("editing")
        assertEditing(READING)

        fill("Details", "Persuasion")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - READING + READING.copy(body = "Persuasion"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.delete.train", goal = "Delete the note \"Garden plan\".")
    @Test
    fun removesNote() {
        Trainer.start()
        tap("Notes")
        tap("Garden plan")
        Trainer.checkpoint("editing")
        assertEditing(GARDEN)

        tap("Delete")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - GARDEN)
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.archive.train", goal = "Archive the note \"Reading list\".")
    @Test
    fun archivesNote() {
        Trainer.start()
        tap("Notes")
        tap("Reading list")
        Trainer.checkpoint("editing")
        assertEditing(READING)

        tap("Archive")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - READING + READING.copy(archived = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.pin.train", goal = "Mark the note \"Weekend trip\" as pinned.")
    @Test
    fun pinsNote() {
        Trainer.start()
        tap("Notes")
        tap("Weekend trip")
        Trainer.checkpoint("editing")
        assertEditing(TRIP)

        tap("Pinned")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - TRIP + TRIP.copy(pinned = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.create-pinned.eval", goal = "Add a pinned note with the title \"Café à Genève\".")
    @Test
    fun addsPinnedNote() {
        Trainer.start()
        tap("Notes")
        tapIcon("Add note")
        Trainer.checkpoint("editing")
        assertPage("New note")

        fill("Title", "Café à Genève")
        tap("Pinned")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES + Note("Café à Genève", "", pinned = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase(
        "notes.rename-and-rewrite.eval",
        goal = "In the note \"Gift ideas\", change the title to \"Birthday\" and the details to \"Paints for Sam\".",
    )
    @Test
    fun rewritesWholeNote() {
        Trainer.start()
        tap("Notes")
        tap("Gift ideas")
        Trainer.checkpoint("editing")
        assertEditing(GIFTS)

        fill("Title", "Birthday")
        fill("Details", "Paints for Sam")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - GIFTS + GIFTS.copy(title = "Birthday", body = "Paints for Sam"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.restore.eval", goal = "Restore the archived note \"Old recipes\".")
    @Test
    fun restoresNote() {
        Trainer.start()
        tap("Notes")
        tap("Archived")
        tap("Old recipes")
        Trainer.checkpoint("editing")
        assertEditing(RECIPES)

        tap("Restore")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - RECIPES + RECIPES.copy(archived = false))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("notes.delete-archived.eval", goal = "Delete the archived note \"Tax return\".")
    @Test
    fun removesArchivedNote() {
        Trainer.start()
        tap("Notes")
        tap("Archived")
        tap("Tax return")
        Trainer.checkpoint("editing")
        assertEditing(TAXES)

        tap("Delete")
        Trainer.checkpoint("stored")
        assertStored(notes = NOTES - TAXES)
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }
}
