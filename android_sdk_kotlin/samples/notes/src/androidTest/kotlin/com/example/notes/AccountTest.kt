package com.example.notes

import androidx.compose.ui.test.assertIsDisplayed
import androidx.compose.ui.test.assertIsOff
import androidx.compose.ui.test.assertIsOn
import androidx.compose.ui.test.junit4.createAndroidComposeRule
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performClick
import androidx.compose.ui.test.performTextReplacement
import androidx.test.core.app.ApplicationProvider
import androidx.test.ext.junit.runners.AndroidJUnit4
import com.example.notes.data.Account
import org.junit.Assert.assertEquals
import org.junit.Before
import org.junit.Rule
import org.junit.Test
import org.junit.runner.RunWith

@RunWith(AndroidJUnit4::class)
class AccountTest {
    @get:Rule
    val compose = createAndroidComposeRule<MainActivity>()

    private val notebook = ApplicationProvider.getApplicationContext<NotesApplication>().notebook

    @Before
    fun startWithDefaults() {
        compose.runOnIdle { notebook.startOver() }
    }

    @Test
    fun turnsOnFocusMode() {
        compose.onNodeWithText("Settings").performClick()
        compose.onNodeWithText("Focus mode").performClick()

        compose.onNodeWithText("Focus mode").assertIsOn()
        assertEquals(Account(focusMode = true), notebook.accountStore.load())
    }

    @Test
    fun turnsOffNotifications() {
        compose.onNodeWithText("Settings").performClick()
        compose.onNodeWithText("Notifications").performClick()

        compose.onNodeWithText("Notifications").assertIsOff()
        assertEquals(Account(notifications = false), notebook.accountStore.load())
    }

    @Test
    fun changesUserName() {
        compose.onNodeWithText("Profile").performClick()
        compose.onNodeWithText("Edit profile").performClick()
        compose.onNodeWithText("User name").performTextReplacement("Ada Park")
        compose.onNodeWithText("Save").performClick()

        compose.onNodeWithText("Ada Park").assertIsDisplayed()
        assertEquals(Account(userName = "Ada Park"), notebook.accountStore.load())
    }

    @Test
    fun changesEmail() {
        compose.onNodeWithText("Profile").performClick()
        compose.onNodeWithText("Edit profile").performClick()
        compose.onNodeWithText("E-mail").performTextReplacement("ada@example.org")
        compose.onNodeWithText("Save").performClick()

        compose.onNodeWithText("ada@example.org").assertIsDisplayed()
        assertEquals(Account(email = "ada@example.org"), notebook.accountStore.load())
    }

    @Test
    fun logsOut() {
        compose.onNodeWithText("Profile").performClick()
        compose.onNodeWithText("Log out").performClick()

        compose.onNodeWithText("You are logged out").assertIsDisplayed()
        assertEquals(Account(loggedIn = false), notebook.accountStore.load())
    }
}
