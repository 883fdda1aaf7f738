package com.example.workbench;

import android.util.Log;

/** What happened, for the tests to read from logcat. */
final class Journal {
    private Journal() {}

    static void note(Object event) {
        Log.i("Workbench", String.valueOf(event));
    }
}
