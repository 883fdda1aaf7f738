package com.example.notes.data

import android.content.Context

data class Account(
    val userName: String = "Robin Vale",
    val email: String = "robin@example.com",
    val city: String = "Leeds",
    val phone: String = "0113 496 0000",
    val focusMode: Boolean = false,
    val notifications: Boolean = true,
    val isPublic: Boolean = false,
    val darkTheme: Boolean = false,
    val previews: Boolean = true,
    val sortByTitle: Boolean = false,
    val spellCheck: Boolean = true,
    val weeklyDigest: Boolean = false,
    val loggedIn: Boolean = true,
)

class AccountStore(
    context: Context,
) {
    private val preferences = context.getSharedPreferences("account", Context.MODE_PRIVATE)

    /** Logging in again does not reset it. */
    val everLoggedOut get() = preferences.getBoolean("everLoggedOut", false)

    fun load(): Account =
        with(Account()) {
            Account(
                userName = preferences.getString("userName", null) ?: userName,
                email = preferences.getString("email", null) ?: email,
                city = preferences.getString("city", null) ?: city,
                phone = preferences.getString("phone", null) ?: phone,
                focusMode = preferences.getBoolean("focusMode", focusMode),
                notifications = preferences.getBoolean("notifications", notifications),
                isPublic = preferences.getBoolean("isPublic", isPublic),
                darkTheme = preferences.getBoolean("darkTheme", darkTheme),
                previews = preferences.getBoolean("previews", previews),
                sortByTitle = preferences.getBoolean("sortByTitle", sortByTitle),
                spellCheck = preferences.getBoolean("spellCheck", spellCheck),
                weeklyDigest = preferences.getBoolean("weeklyDigest", weeklyDigest),
                loggedIn = preferences.getBoolean("loggedIn", loggedIn),
            )
        }

    fun save(account: Account) {
        preferences
            .edit()
            .putString("userName", account.userName)
            .putString("email", account.email)
            .putString("city", account.city)
            .putString("phone", account.phone)
            .putBoolean("focusMode", account.focusMode)
            .putBoolean("notifications", account.notifications)
            .putBoolean("isPublic", account.isPublic)
            .putBoolean("darkTheme", account.darkTheme)
            .putBoolean("previews", account.previews)
            .putBoolean("sortByTitle", account.sortByTitle)
            .putBoolean("spellCheck", account.spellCheck)
            .putBoolean("weeklyDigest", account.weeklyDigest)
            .putBoolean("loggedIn", account.loggedIn)
            .putBoolean("everLoggedOut", everLoggedOut || !account.loggedIn)
            .apply()
    }

    fun clear() {
        preferences.edit().clear().apply()
    }
}
