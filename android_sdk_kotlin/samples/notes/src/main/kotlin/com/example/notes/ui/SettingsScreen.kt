package com.example.notes.ui

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.selection.toggleable
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.Switch
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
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
    var trail by remember { mutableStateOf(emptyList<Article>()) }
    if (trail.isNotEmpty()) {
        ArticleScreen(trail.last(), onOpen = { trail = trail + it }, onClose = { trail = trail.dropLast(1) })
        return
    }
    Page("Your settings") {
        Panel {
            Setting("Focus mode", "Hide recent notes on the first screen", account.focusMode) {
                onChange(account.copy(focusMode = it))
            }
            HorizontalDivider()
            Setting("Notifications", "Get a reminder each evening", account.notifications) {
                onChange(account.copy(notifications = it))
            }
            HorizontalDivider()
            Setting("Dark theme", "Use light text on a dark page", account.darkTheme) {
                onChange(account.copy(darkTheme = it))
            }
            HorizontalDivider()
            Setting("Previews", "Show the first lines in lists", account.previews) {
                onChange(account.copy(previews = it))
            }
            HorizontalDivider()
            Setting("Sort by title", "Otherwise the newest comes first", account.sortByTitle) {
                onChange(account.copy(sortByTitle = it))
            }
            HorizontalDivider()
            Setting("Spell check", "Correct words as you type", account.spellCheck) {
                onChange(account.copy(spellCheck = it))
            }
            HorizontalDivider()
            Setting("Weekly digest", "Get a summary each Sunday", account.weeklyDigest) {
                onChange(account.copy(weeklyDigest = it))
            }
        }
        Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
            manual.forEach { article -> OutlinedButton(onClick = { trail = listOf(article) }) { Text(article.title) } }
        }
    }
}

@Composable
fun Setting(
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
