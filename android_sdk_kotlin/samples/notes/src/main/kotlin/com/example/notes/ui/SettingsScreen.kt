package com.example.notes.ui

import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.selection.toggleable
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Switch
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.unit.dp
import com.example.notes.data.Account

@Composable
fun SettingsScreen(
    account: Account,
    onChange: (Account) -> Unit,
) {
    Page("Your settings") {
        Panel {
            Setting("Focus mode", "Hide recent notes on the first screen", account.focusMode) {
                onChange(account.copy(focusMode = it))
            }
            HorizontalDivider()
            Setting("Notifications", "Get a reminder each evening", account.notifications) {
                onChange(account.copy(notifications = it))
            }
        }
    }
}

@Composable
private fun Setting(
    name: String,
    summary: String,
    isOn: Boolean,
    onChange: (Boolean) -> Unit,
) {
    Row(
        Modifier.toggleable(isOn, role = Role.Switch, onValueChange = onChange).padding(18.dp),
        verticalAlignment = Alignment.CenterVertically,
    ) {
        Column(Modifier.weight(1f)) {
            Text(name, style = MaterialTheme.typography.titleMedium)
            Caption(summary)
        }
        Switch(checked = isOn, onCheckedChange = null)
    }
}
