package com.example.notes.ui

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.ColumnScope
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.material3.darkColorScheme
import androidx.compose.material3.lightColorScheme
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.semantics.heading
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.text.font.FontWeight
import androidx.compose.ui.text.style.TextOverflow
import androidx.compose.ui.unit.dp

private val darkColors = darkColorScheme(primary = Color(0xFFF6D9BF), onPrimary = Color(0xFF3B2213))

private val lightColors =
    lightColorScheme(
        primary = Color(0xFF7A4A2B),
        primaryContainer = Color(0xFFF6D9BF),
        onPrimaryContainer = Color(0xFF3B2213),
        secondaryContainer = Color(0xFFF6D9BF),
        tertiary = Color(0xFFC17C45),
        background = Color(0xFFFBF5EE),
        surface = Color.White,
        onSurface = Color(0xFF2B211B),
        onSurfaceVariant = Color(0xFF6F6157),
        surfaceContainer = Color(0xFFF4EADF),
        surfaceContainerHigh = Color(0xFFFBF5EE),
        surfaceContainerHighest = Color(0xFFECE0D3),
        outline = Color(0xFF9A8A7D),
        outlineVariant = Color(0xFFECE0D3),
    )

@Composable
fun NotesTheme(
    isDark: Boolean,
    content: @Composable () -> Unit,
) = MaterialTheme(colorScheme = if (isDark) darkColors else lightColors, content = content)

@Composable
fun Page(
    title: String,
    content: @Composable ColumnScope.() -> Unit,
) {
    Column(
        Modifier.fillMaxSize().verticalScroll(rememberScrollState()).padding(horizontal = 20.dp, vertical = 28.dp),
        verticalArrangement = Arrangement.spacedBy(16.dp),
    ) {
        Text(title, Modifier.semantics { heading() }, style = MaterialTheme.typography.headlineLarge, fontWeight = FontWeight.Bold)
        content()
    }
}

@Composable
fun Panel(content: @Composable ColumnScope.() -> Unit) {
    Surface(Modifier.fillMaxWidth(), shape = MaterialTheme.shapes.large) { Column(content = content) }
}

@Composable
fun Caption(text: String) {
    Text(
        text,
        color = MaterialTheme.colorScheme.onSurfaceVariant,
        overflow = TextOverflow.Ellipsis,
        maxLines = 2,
        style = MaterialTheme.typography.bodyMedium,
    )
}
