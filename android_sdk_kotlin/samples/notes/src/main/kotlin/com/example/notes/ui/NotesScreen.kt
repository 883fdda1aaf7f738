package com.example.notes.ui

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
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
import com.example.notes.data.Note

@Composable
fun NotesScreen(
    notes: List<Note>,
    onSave: (Note) -> Unit,
    onDelete: (Note) -> Unit,
) {
    var opened by remember { mutableStateOf<Note?>(null) }
    val note = opened
    if (note == null) {
        NoteList(notes, onOpen = { opened = it })
    } else {
        NoteEditor(note, onSave, onDelete, onClose = { opened = null })
    }
}

@Composable
fun NoteSummary(note: Note) {
    Column(Modifier.fillMaxWidth().padding(18.dp), verticalArrangement = Arrangement.spacedBy(4.dp)) {
        Text(note.title, style = MaterialTheme.typography.titleMedium, fontWeight = FontWeight.Bold)
        if (note.body.isNotEmpty()) Caption(note.body)
    }
}

@Composable
private fun NoteList(
    notes: List<Note>,
    onOpen: (Note) -> Unit,
) {
    Box {
        Page("Your notes") {
            if (notes.isEmpty()) Caption("Nothing here yet.")
            notes.asReversed().forEach { note ->
                Surface(onClick = { onOpen(note) }, shape = MaterialTheme.shapes.large) { NoteSummary(note) }
            }
        }
        FloatingActionButton(onClick = { onOpen(Note("", "")) }, Modifier.align(Alignment.BottomEnd).padding(20.dp)) {
            Icon(Icons.Filled.Add, contentDescription = "Add note")
        }
    }
}

@Composable
private fun NoteEditor(
    note: Note,
    onSave: (Note) -> Unit,
    onDelete: (Note) -> Unit,
    onClose: () -> Unit,
) {
    var title by remember { mutableStateOf(note.title) }
    var body by remember { mutableStateOf(note.body) }
    BackHandler(onBack = onClose)
    Page(if (note.id == null) "New note" else "Edit note") {
        OutlinedTextField(title, { title = it }, Modifier.fillMaxWidth(), label = { Text("Title") }, singleLine = true)
        OutlinedTextField(body, { body = it }, Modifier.fillMaxWidth(), label = { Text("Details") }, minLines = 4)
        Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
            Button(
                onClick = {
                    onSave(note.copy(title = title, body = body))
                    onClose()
                },
                enabled = title.isNotBlank(),
            ) { Text("Save") }
            OutlinedButton(onClick = onClose) { Text("Cancel") }
            if (note.id != null) {
                TextButton(
                    onClick = {
                        onDelete(note)
                        onClose()
                    },
                ) { Text("Delete", color = MaterialTheme.colorScheme.error) }
            }
        }
    }
}
