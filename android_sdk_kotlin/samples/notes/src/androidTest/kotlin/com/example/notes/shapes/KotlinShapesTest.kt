package com.example.notes.shapes

import androidx.compose.ui.test.assertIsDisplayed
import androidx.compose.ui.test.assertIsOff
import androidx.compose.ui.test.assertIsOn
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.junit4.createAndroidComposeRule
import androidx.compose.ui.test.onNodeWithContentDescription
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performClick
import androidx.compose.ui.test.performTextInput
import androidx.compose.ui.test.performTextReplacement
import androidx.test.core.app.ApplicationProvider
import androidx.test.ext.junit.runners.AndroidJUnit4
import com.example.notes.MainActivity
import com.example.notes.NotesApplication
import com.example.notes.data.Note
import kotlinx.coroutines.test.runTest
import org.junit.Assert.assertEquals
import org.junit.Before
import org.junit.Rule
import org.junit.Test
import org.junit.runner.RunWith
import kotlin.random.Random
import kotlin.time.Duration.Companion.seconds

/** Ways in which real Kotlin tests are written. Each becomes an environment. */
@RunWith(AndroidJUnit4::class)
class KotlinShapesTest {
    @get:Rule
    val compose = createAndroidComposeRule<MainActivity>()

    private val notebook = ApplicationProvider.getApplicationContext<NotesApplication>().notebook

    @Before
    fun startWithOneNote() {
        compose.runOnIdle { notebook.startOver(Note("Packing", "Passport")) }
    }

    @Test
    fun robotLambdas() {
        profile(compose) {
            open()
        }.edit {
            enterName("Noor Hale")
        }.save {
            shows("Noor Hale")
            assertEquals("Noor Hale", notebook.accountStore.load().userName)
        }
    }

    @Test
    fun coroutineWithRandomValue() =
        runTest(timeout = 30.seconds) {
            compose.tap("Notes")
            compose.onNodeWithContentDescription("Add note").performClick()
            val title = "Order ${Random.nextInt(1000, 9999)}"
            compose.onNodeWithText("Title").performTextInput(title)
            compose.tap("Save")

            compose.waitUntil(5_000) { compose.onAllNodes(hasText("Packing")).fetchSemanticsNodes().isNotEmpty() }
            val titles = notebook.database.all().map { it.title }
            assertEquals(listOf("Packing", title), titles)
        }

    @Test
    fun roundTrip() {
        compose.tap("Settings")
        val switch = compose.onNodeWithText("Focus mode")
        switch.performClick().assertIsOn()
        switch.performClick().assertIsOff()
    }

    @Test
    fun bodyInHelper() {
        rename("Packing", to = "Luggage")
    }

    private fun rename(
        title: String,
        to: String,
    ) {
        compose.tap("Notes")
        compose.tap(title)
        compose.onNodeWithText("Title").performTextReplacement(to)
        compose.tap("Save")
        for (note in notebook.database.all()) {
            assertEquals(to, note.title)
        }
        compose.onNodeWithText(to).assertIsDisplayed()
    }
}
