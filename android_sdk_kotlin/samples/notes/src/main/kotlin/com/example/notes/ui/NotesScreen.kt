package com.example.notes.ui

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.text.KeyboardOptions
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Add
import androidx.compose.material3.Button
import androidx.compose.material3.FloatingActionButton
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.text.font.FontWeight
import androidx.compose.ui.unit.dp
import com.example.notes.data.Account
import com.example.notes.data.Note

@Composable
fun NotesScreen(
    account: Account,
    notes: List<Note>,
    onSave: (Note) -> Unit,
    onDelete: (Note) -> Unit,
) {
    var opened by remember { mutableStateOf<Note?>(null) }
    var inArchive by remember { mutableStateOf(false) }
    val ordered = if (account.sortByTitle) notes.sortedBy { it.title } else notes.asReversed()
    val (archived, current) = ordered.sortedByDescending { it.pinned }.partition { it.archived }
    val note = opened
    if (note != null) {
        NoteEditor(note, account.spellCheck, onSave, onDelete, onClose = { opened = null })
    } else if (inArchive) {
        BackHandler { inArchive = false }
        Page("Your archive") { NoteList(archived, account.previews) { opened = it } }
    } else {
        Box {
            Page("Your notes") {
                NoteList(current, account.previews) { opened = it }
                if (archived.isNotEmpty()) OutlinedButton(onClick = { inArchive = true }) { Text("Archived") }
            }
            FloatingActionButton(onClick = { opened = Note("", "") }, Modifier.align(Alignment.BottomEnd).padding(20.dp)) {
                Icon(Icons.Filled.Add, contentDescription = "Add note")
            }
        }
    }
}

@Composable
fun NoteSummary(
    note: Note,
    withPreview: Boolean,
) {
    Column(Modifier.fillMaxWidth().padding(18.dp), verticalArrangement = Arrangement.spacedBy(4.dp)) {
        Text(note.title, style = MaterialTheme.typography.titleMedium, fontWeight = FontWeight.Bold)
        if (withPreview && note.body.isNotEmpty()) Caption(note.body)
    }
}

@Composable
private fun NoteList(
    notes: List<Note>,
    withPreviews: Boolean,
    onOpen: (Note) -> Unit,
) {
    if (notes.isEmpty()) Caption("Nothing here yet.")
    notes.forEach { note ->
        val color = if (note.pinned) MaterialTheme.colorScheme.primaryContainer else MaterialTheme.colorScheme.surface
        Surface(onClick = { onOpen(note) }, shape = MaterialTheme.shapes.large, color = color) { NoteSummary(note, withPreviews) }
    }
}

@Composable
private fun NoteEditor(
    note: Note,
    spellCheck: Boolean,
    onSave: (Note) -> Unit,
    onDelete: (Note) -> Unit,
    onClose: () -> Unit,
) {
    var draft by remember { mutableStateOf(note) }

    fun closeWith(changed: Note) {
        onSave(changed)
        onClose()
    }
    BackHandler(onBack = onClose)
    Page(if (note.id == null) "New note" else "Edit note") {
        OutlinedTextField(
            draft.title,
            { draft = draft.copy(title = it) },
            Modifier.fillMaxWidth(),
            label = { Text("Title") },
            singleLine = true,
        )
        OutlinedTextField(
            draft.body,
            { draft = draft.copy(body = it) },
            Modifier.fillMaxWidth(),
            label = { Text("Details") },
            keyboardOptions = KeyboardOptions(autoCorrectEnabled = spellCheck),
            minLines = 4,
        )
        Panel { Setting("Pinned", "Keep it at the top", draft.pinned) { draft = draft.copy(pinned = it) } }
        Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
            Button(onClick = { closeWith(draft) }, enabled = draft.title.isNotBlank()) { Text("Save") }
            OutlinedButton(onClick = onClose) { Text("Cancel") }
        }
        if (note.id != null) {
            Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
                TextButton(onClick = { closeWith(note.copy(archived = !note.archived)) }) {
                    Text(if (note.archived) "Restore" else "Archive")
                }
                TextButton(
                    onClick = {
                        onDelete(note)
                        onClose()
                    },
                ) { Text("Delete", color = MaterialTheme.colorScheme.error) }
            }
            Caption("Saved as ${note.title}")
        }
    }
}
