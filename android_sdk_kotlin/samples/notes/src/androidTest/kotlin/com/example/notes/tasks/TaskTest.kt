package com.example.notes.tasks

import androidx.compose.ui.test.assertIsDisplayed
import androidx.compose.ui.test.hasSetTextAction
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.isHeading
import androidx.compose.ui.test.junit4.createAndroidComposeRule
import androidx.compose.ui.test.onNodeWithContentDescription
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performClick
import androidx.compose.ui.test.performTextReplacement
import androidx.test.core.app.ApplicationProvider
import androidx.test.ext.junit.runners.AndroidJUnit4
import com.example.notes.MainActivity
import com.example.notes.NotesApplication
import com.example.notes.data.Account
import com.example.notes.data.Note
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Before
import org.junit.Rule
import org.junit.runner.RunWith

val READING = Note("Reading list", "Middlemarch, Kindred")
val TRIP = Note("Weekend trip", "Book the night train")
val GARDEN = Note("Garden plan", "Beans along the fence")
val GIFTS = Note("Gift ideas", "A kite for Sam", pinned = true)
val RECIPES = Note("Old recipes", "Plum jam", archived = true)
val TAXES = Note("Tax return", "Sent in March", archived = true)
val NOTES = listOf(RECIPES, TAXES, READING, TRIP, GARDEN, GIFTS)

/** What the task set's tests share. The last part of each case's id declares its split. */
@RunWith(AndroidJUnit4::class)
abstract class TaskTest {
    @get:Rule
    val compose = createAndroidComposeRule<MainActivity>()

    private val notebook = ApplicationProvider.getApplicationContext<NotesApplication>().notebook

    @Before
    fun fillNotebook() {
        compose.runOnIdle { notebook.startOver(*NOTES.toTypedArray()) }
    }

    fun startWith(account: Account) {
        compose.runOnIdle { notebook.save(account) }
    }

    fun tap(text: String) {
        compose.onNodeWithText(text).performClick()
    }

    fun tapIcon(description: String) {
        compose.onNodeWithContentDescription(description).performClick()
    }

    fun fill(
        field: String,
        text: String,
    ) {
        compose.onNodeWithText(field).performTextReplacement(text)
    }

    fun assertPage(title: String) {
        compose.onNode(isHeading() and hasText(title)).assertIsDisplayed()
    }

    fun assertEditing(note: Note) {
        compose.onNode(hasText("Saved as ${note.title}") and !hasSetTextAction()).assertIsDisplayed()
    }

    /** It compares all that is stored, so a change that nobody asked for fails the task. */
    fun assertStored(
        notes: List<Note> = NOTES,
        account: Account = Account(),
    ) {
        val stored = notebook.database.all().map { it.copy(id = null) }
        assertEquals(notes.sortedBy { it.title }, stored.sortedBy { it.title })
        assertEquals(account, notebook.accountStore.load())
    }

    fun assertNeverLoggedOut() {
        assertFalse("The user was logged out.", notebook.accountStore.everLoggedOut)
    }
}
