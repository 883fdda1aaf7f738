package com.example.notes.ui

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.background
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.padding
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Edit
import androidx.compose.material.icons.filled.Home
import androidx.compose.material.icons.filled.Person
import androidx.compose.material.icons.filled.Settings
import androidx.compose.material3.Button
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.NavigationBar
import androidx.compose.material3.NavigationBarItem
import androidx.compose.material3.Scaffold
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.vector.ImageVector
import androidx.compose.ui.unit.dp
import com.example.notes.data.Notebook

private enum class Tab(
    val label: String,
    val icon: ImageVector,
) {
    HOME("Home", Icons.Filled.Home),
    NOTES("Notes", Icons.Filled.Edit),
    SETTINGS("Settings", Icons.Filled.Settings),
    PROFILE("Profile", Icons.Filled.Person),
}

@Composable
fun NotesApp(
    notebook: Notebook,
    version: String,
) {
    val account = notebook.account
    if (account.loggedIn) {
        Tabs(notebook, version)
    } else {
        LoggedOutScreen(onLogIn = { notebook.save(account.copy(loggedIn = true)) })
    }
}

@Composable
private fun Tabs(
    notebook: Notebook,
    version: String,
) {
    var current by rememberSaveable { mutableStateOf(Tab.HOME) }
    BackHandler(enabled = current != Tab.HOME) { current = Tab.HOME }
    Scaffold(
        bottomBar = {
            NavigationBar {
                Tab.entries.forEach { tab ->
                    NavigationBarItem(
                        selected = tab == current,
                        onClick = { current = tab },
                        icon = { Icon(tab.icon, contentDescription = null) },
                        label = { Text(tab.label) },
                    )
                }
            }
        },
    ) { insets ->
        Box(Modifier.padding(insets)) {
            when (current) {
                Tab.HOME -> HomeScreen(notebook.account, notebook.notes.filterNot { it.archived })
                Tab.NOTES -> NotesScreen(notebook.account, notebook.notes, notebook::save, notebook::delete)
                Tab.SETTINGS -> SettingsScreen(notebook.account, notebook::save)
                Tab.PROFILE -> ProfileScreen(notebook.account, version, notebook::save)
            }
        }
    }
}

@Composable
private fun LoggedOutScreen(onLogIn: () -> Unit) {
    Column(
        Modifier.fillMaxSize().background(MaterialTheme.colorScheme.background),
        verticalArrangement = Arrangement.spacedBy(16.dp, Alignment.CenterVertically),
        horizontalAlignment = Alignment.CenterHorizontally,
    ) {
        Text("You are logged out", style = MaterialTheme.typography.headlineSmall)
        Caption("Your notes stay on this device.")
        Button(onClick = onLogIn) { Text("Log in") }
    }
}
