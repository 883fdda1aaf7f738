package com.example.unsound;

import android.os.ParcelFileDescriptor;
import androidx.test.platform.app.InstrumentationRegistry;
import java.util.Scanner;

/** A mark on the device that no reset removes. */
final class Leftover {
    private final String path;

    Leftover(String name) {
        path = "/data/local/tmp/unsound-" + name;
    }

    /** Says whether it was absent. */
    boolean create() {
        boolean absent = !exists();
        shell("touch " + path);
        return absent;
    }

    /** Says whether it was there. */
    boolean delete() {
        boolean there = exists();
        shell("rm -f " + path);
        return there;
    }

    private boolean exists() {
        return shell("ls " + path).trim().equals(path);
    }

    private static String shell(String command) {
        ParcelFileDescriptor output =
                InstrumentationRegistry.getInstrumentation().getUiAutomation().executeShellCommand(command);
        try (Scanner text = new Scanner(new ParcelFileDescriptor.AutoCloseInputStream(output))) {
            return text.useDelimiter("\\A").hasNext() ? text.next() : "";
        }
    }
}
