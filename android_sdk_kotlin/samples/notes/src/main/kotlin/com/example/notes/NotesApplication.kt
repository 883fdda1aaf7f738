package com.example.notes

import android.app.Application
import com.example.notes.data.Notebook

class NotesApplication : Application() {
    val notebook by lazy { Notebook(this) }
}
