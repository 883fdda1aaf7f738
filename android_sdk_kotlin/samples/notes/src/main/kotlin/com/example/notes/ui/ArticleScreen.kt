package com.example.notes.ui

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp

class Article(
    val title: String,
    val text: String,
    vararg val topics: Article,
)

val manual =
    listOf(
        Article(
            "Help",
            "Choose a topic.",
            Article("Getting started", "Write something down, and save it."),
            Article("Backups", "Nothing is copied off this device."),
            Article("Privacy", "Only you can read what you write."),
        ),
        Article(
            "About",
            "A small notebook.",
            Article("Changes", "Notes can now be pinned and archived."),
            Article("Licence", "This app is under the Apache License 2.0."),
        ),
    )

@Composable
fun ArticleScreen(
    article: Article,
    onOpen: (Article) -> Unit,
    onClose: () -> Unit,
) {
    BackHandler(onBack = onClose)
    Page(article.title) {
        Caption(article.text)
        article.topics.forEach { topic ->
            Panel {
                Text(
                    topic.title,
                    Modifier.fillMaxWidth().clickable { onOpen(topic) }.padding(18.dp),
                    style = MaterialTheme.typography.titleMedium,
                )
            }
        }
    }
}
