package com.example.notes.shapes

import androidx.compose.ui.test.assertIsDisplayed
import androidx.compose.ui.test.junit4.ComposeTestRule
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performClick
import androidx.compose.ui.test.performTextReplacement

fun ComposeTestRule.tap(text: String) {
    onNodeWithText(text).performClick()
}

fun profile(
    compose: ComposeTestRule,
    interact: ProfileRobot.() -> Unit,
) = ProfileRobot(compose).apply(interact)

class ProfileRobot(
    private val compose: ComposeTestRule,
) {
    fun open() = compose.tap("Profile")

    fun shows(text: String) {
        compose.onNodeWithText(text).assertIsDisplayed()
    }

    fun edit(interact: EditorRobot.() -> Unit): EditorRobot {
        compose.tap("Edit profile")
        return EditorRobot(compose).apply(interact)
    }
}

class EditorRobot(
    private val compose: ComposeTestRule,
) {
    fun enterName(name: String) = compose.onNodeWithText("User name").performTextReplacement(name)

    fun save(interact: ProfileRobot.() -> Unit): ProfileRobot {
        compose.tap("Save")
        return ProfileRobot(compose).apply(interact)
    }
}
