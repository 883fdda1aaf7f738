package com.example.notes.ui

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.background
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.shape.CircleShape
import androidx.compose.material3.Button
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp
import com.example.notes.data.Account

@Composable
fun ProfileScreen(
    account: Account,
    version: String,
    onChange: (Account) -> Unit,
) {
    var isEditing by remember { mutableStateOf(false) }
    if (isEditing) {
        ProfileEditor(account, onChange, onClose = { isEditing = false })
        return
    }
    Page("Your profile") {
        Box(Modifier.size(88.dp).background(MaterialTheme.colorScheme.primaryContainer, CircleShape), Alignment.Center) {
            Text(account.userName.take(1), style = MaterialTheme.typography.displaySmall)
        }
        Panel {
            Fact("User name", account.userName)
            HorizontalDivider()
            Fact("E-mail", account.email)
            HorizontalDivider()
            Fact("City", account.city)
            HorizontalDivider()
            Fact("Phone", account.phone)
            HorizontalDivider()
            Fact("Version", version)
        }
        Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
            Button(onClick = { isEditing = true }) { Text("Edit profile") }
            OutlinedButton(onClick = { onChange(account.copy(loggedIn = false)) }) { Text("Log out") }
        }
    }
}

@Composable
private fun Fact(
    name: String,
    value: String,
) {
    Column(Modifier.padding(horizontal = 18.dp, vertical = 14.dp)) {
        Caption(name)
        Text(value, style = MaterialTheme.typography.titleMedium)
    }
}

@Composable
private fun ProfileEditor(
    account: Account,
    onSave: (Account) -> Unit,
    onClose: () -> Unit,
) {
    var draft by remember { mutableStateOf(account) }
    BackHandler(onBack = onClose)
    Page("Your details") {
        Field("User name", draft.userName) { draft = draft.copy(userName = it) }
        Field("E-mail", draft.email) { draft = draft.copy(email = it) }
        Field("City", draft.city) { draft = draft.copy(city = it) }
        Field("Phone", draft.phone) { draft = draft.copy(phone = it) }
        Panel { Setting("Public", "Let others find you", draft.isPublic) { draft = draft.copy(isPublic = it) } }
        Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
            Button(
                onClick = {
                    onSave(draft)
                    onClose()
                },
                enabled = draft.userName.isNotBlank() && '@' in draft.email,
            ) { Text("Save") }
            OutlinedButton(onClick = onClose) { Text("Cancel") }
        }
    }
}

@Composable
private fun Field(
    name: String,
    value: String,
    onChange: (String) -> Unit,
) {
    OutlinedTextField(value, onChange, Modifier.fillMaxWidth(), label = { Text(name) }, singleLine = true)
}
