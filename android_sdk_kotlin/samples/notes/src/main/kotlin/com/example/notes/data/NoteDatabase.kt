package com.example.notes.data

import android.content.ContentValues
import android.content.Context
import android.database.sqlite.SQLiteDatabase
import android.database.sqlite.SQLiteOpenHelper

/** A note that has never been saved has no [id]. */
data class Note(
    val title: String,
    val body: String,
    val pinned: Boolean = false,
    val archived: Boolean = false,
    val id: Long? = null,
)

class NoteDatabase(
    context: Context,
) : SQLiteOpenHelper(context, "notes.db", null, 1) {
    override fun onCreate(db: SQLiteDatabase) {
        db.execSQL("CREATE TABLE notes (id INTEGER PRIMARY KEY, title TEXT NOT NULL, body TEXT NOT NULL, pinned INTEGER, archived INTEGER)")
    }

    override fun onUpgrade(
        db: SQLiteDatabase,
        oldVersion: Int,
        newVersion: Int,
    ) = Unit

    fun all(): List<Note> =
        readableDatabase.rawQuery("SELECT title, body, pinned, archived, id FROM notes ORDER BY id", null).use { rows ->
            buildList {
                while (rows.moveToNext()) {
                    add(Note(rows.getString(0), rows.getString(1), rows.getInt(2) == 1, rows.getInt(3) == 1, rows.getLong(4)))
                }
            }
        }

    fun save(note: Note) {
        val row = ContentValues()
        row.put("id", note.id)
        row.put("title", note.title)
        row.put("body", note.body)
        row.put("pinned", note.pinned)
        row.put("archived", note.archived)
        writableDatabase.replaceOrThrow("notes", null, row)
    }

    fun delete(note: Note) {
        writableDatabase.delete("notes", "id = ?", arrayOf(note.id.toString()))
    }

    fun clear() {
        writableDatabase.delete("notes", null, null)
    }
}
