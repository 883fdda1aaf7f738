package com.example.notes.ui

import androidx.compose.foundation.background
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.shape.RoundedCornerShape
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Brush
import androidx.compose.ui.unit.dp
import com.example.notes.data.Account
import com.example.notes.data.Note

@Composable
fun HomeScreen(
    account: Account,
    notes: List<Note>,
) {
    val colors = MaterialTheme.colorScheme
    Page("Hello, ${account.userName.substringBefore(' ')}") {
        Column(
            Modifier
                .fillMaxWidth()
                .background(Brush.linearGradient(listOf(colors.primary, colors.tertiary)), RoundedCornerShape(24.dp))
                .padding(24.dp),
        ) {
            Text("${notes.size}", color = colors.onPrimary, style = MaterialTheme.typography.displayLarge)
            Text(if (notes.size == 1) "note in your notebook" else "notes in your notebook", color = colors.onPrimary)
        }
        if (account.focusMode) {
            Caption("Recent notes are hidden while you focus.")
        } else if (notes.isNotEmpty()) {
            Text("Recent", style = MaterialTheme.typography.titleMedium)
            notes.takeLast(3).asReversed().forEach { note -> Panel { NoteSummary(note, account.previews) } }
        }
    }
}
