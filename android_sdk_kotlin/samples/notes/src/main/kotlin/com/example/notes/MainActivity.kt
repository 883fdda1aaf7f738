package com.example.notes

import android.os.Bundle
import androidx.activity.ComponentActivity
import androidx.activity.compose.setContent
import com.example.notes.ui.NotesApp
import com.example.notes.ui.NotesTheme

class MainActivity : ComponentActivity() {
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        val notebook = (application as NotesApplication).notebook
        val version = packageManager.getPackageInfo(packageName, 0).versionName.orEmpty()
        setContent { NotesTheme(notebook.account.darkTheme) { NotesApp(notebook, version) } }
    }
}
