package com.example.notes.data

import android.content.Context
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.setValue

/** What the screens show. Each change is stored first, then read back. */
class Notebook(
    context: Context,
) {
    val database = NoteDatabase(context)
    val accountStore = AccountStore(context)

    var notes by mutableStateOf(database.all())
        private set

    var account by mutableStateOf(accountStore.load())
        private set

    fun save(note: Note) {
        database.save(note)
        notes = database.all()
    }

    fun delete(note: Note) {
        database.delete(note)
        notes = database.all()
    }

    fun save(changed: Account) {
        accountStore.save(changed)
        account = accountStore.load()
    }

    fun startOver(vararg first: Note) {
        database.clear()
        first.forEach(database::save)
        notes = database.all()
        accountStore.clear()
        account = accountStore.load()
    }
}
