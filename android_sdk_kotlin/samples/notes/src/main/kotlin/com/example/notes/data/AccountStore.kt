package com.example.notes.data

import android.content.Context

data class Account(
    val userName: String = "Robin Vale",
    val email: String = "robin@example.com",
    val focusMode: Boolean = false,
    val notifications: Boolean = true,
    val loggedIn: Boolean = true,
)

class AccountStore(
    context: Context,
) {
    private val preferences = context.getSharedPreferences("account", Context.MODE_PRIVATE)

    fun load(): Account =
        with(Account()) {
            Account(
                userName = preferences.getString("userName", null) ?: userName,
                email = preferences.getString("email", null) ?: email,
                focusMode = preferences.getBoolean("focusMode", focusMode),
                notifications = preferences.getBoolean("notifications", notifications),
                loggedIn = preferences.getBoolean("loggedIn", loggedIn),
            )
        }

    fun save(account: Account) {
        preferences
            .edit()
            .putString("userName", account.userName)
            .putString("email", account.email)
            .putBoolean("focusMode", account.focusMode)
            .putBoolean("notifications", account.notifications)
            .putBoolean("loggedIn", account.loggedIn)
            .apply()
    }
}
