package com.example.notes

import androidx.compose.ui.test.assertIsDisplayed
import androidx.compose.ui.test.junit4.createAndroidComposeRule
import androidx.compose.ui.test.onNodeWithContentDescription
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performClick
import androidx.compose.ui.test.performTextInput
import androidx.compose.ui.test.performTextReplacement
import androidx.test.core.app.ApplicationProvider
import androidx.test.ext.junit.runners.AndroidJUnit4
import com.example.notes.data.Note
import org.junit.Assert.assertEquals
import org.junit.Before
import org.junit.Rule
import org.junit.Test
import org.junit.runner.RunWith

@RunWith(AndroidJUnit4::class)
class NotesTest {
    @get:Rule
    val compose = createAndroidComposeRule<MainActivity>()

    private val notebook = ApplicationProvider.getApplicationContext<NotesApplication>().notebook

    @Before
    fun startWithTwoNotes() {
        compose.runOnIdle {
            notebook.startOver(Note("Reading list", "Middlemarch, Kindred"), Note("Weekend trip", "Book the night train"))
        }
    }

    @Test
    fun createsNote() {
        compose.onNodeWithText("Notes").performClick()
        compose.onNodeWithContentDescription("Add note").performClick()
        compose.onNodeWithText("New note").assertIsDisplayed()

        compose.onNodeWithText("Title").performTextInput("Groceries")
        compose.onNodeWithText("Details").performTextInput("Milk and eggs")
        compose.onNodeWithText("Save").performClick()

        compose.onNodeWithText("Groceries").assertIsDisplayed()
        assertEquals(listOf("Reading list", "Weekend trip", "Groceries"), notebook.database.all().map { it.title })
        assertEquals(
            "Milk and eggs",
            notebook.database
                .all()
                .last()
                .body,
        )
    }

    @Test
    fun renamesNote() {
        compose.onNodeWithText("Notes").performClick()
        compose.onNodeWithText("Weekend trip").performClick()
        compose.onNodeWithText("Title").performTextReplacement("Trip to Lisbon")
        compose.onNodeWithText("Save").performClick()

        compose.onNodeWithText("Trip to Lisbon").assertIsDisplayed()
        assertEquals(listOf("Reading list", "Trip to Lisbon"), notebook.database.all().map { it.title })
    }

    @Test
    fun deletesNote() {
        compose.onNodeWithText("Notes").performClick()
        compose.onNodeWithText("Reading list").performClick()
        compose.onNodeWithText("Delete").performClick()

        compose.onNodeWithText("Reading list").assertDoesNotExist()
        assertEquals(listOf("Weekend trip"), notebook.database.all().map { it.title })
    }
}
