package com.example.workbench;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.Instrumentation;
import android.app.UiAutomation;
import android.content.ContentResolver;
import android.content.ContentValues;
import android.content.Intent;
import android.net.Uri;
import android.os.Handler;
import android.os.Looper;
import android.os.ParcelFileDescriptor;
import android.provider.MediaStore;
import android.view.KeyEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import androidx.test.platform.app.InstrumentationRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.Test;

/** What instrumented code may ask of the device. */
public class InstrumentationTest {
    private final Instrumentation instrumentation = InstrumentationRegistry.getInstrumentation();

    @Test
    public void automationReadsTheScreen() {
        instrumentation.startActivitySync(new Intent(instrumentation.getTargetContext(), Touch.class).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
        UiAutomation automation = instrumentation.getUiAutomation();
        assertTrue(texts(automation.getRootInActiveWindow()).contains("Pad"));
        assertEquals(instrumentation.getTargetContext().getResources().getDisplayMetrics().widthPixels, automation.takeScreenshot().getWidth());
    }

    @Test
    public void slowWorkAfterAnActionOutrunsAShortTimer() {
        instrumentation.startActivitySync(new Intent(instrumentation.getTargetContext(), Touch.class).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
        instrumentation.sendKeyDownUpSync(KeyEvent.KEYCODE_A);
        AtomicBoolean hasFired = new AtomicBoolean();
        new Handler(Looper.getMainLooper()).postDelayed(() -> hasFired.set(true), 300);
        // This clock is the host's own.
        Clock wall = Clock.systemUTC();
        for (long end = wall.millis() + 500; wall.millis() < end; ) {
            assertFalse(hasFired.get());
        }
    }

    @Test
    public void automationRunsShellCommands() {
        ParcelFileDescriptor output = instrumentation.getUiAutomation().executeShellCommand("echo a;b");
        try (Scanner lines = new Scanner(new ParcelFileDescriptor.AutoCloseInputStream(output))) {
            assertEquals("a;b", lines.nextLine());
        }
    }

    @Test
    public void testApkHasItsOwnAssets() throws IOException {
        try (Scanner lines = new Scanner(instrumentation.getContext().getAssets().open("greeting.txt"))) {
            assertEquals("hello", lines.nextLine());
        }
    }

    @Test
    public void mediaStoreKeepsAFile() throws IOException {
        ContentResolver resolver = instrumentation.getTargetContext().getContentResolver();
        ContentValues values = new ContentValues();
        values.put(MediaStore.MediaColumns.DISPLAY_NAME, "dot.png");
        Uri image = resolver.insert(MediaStore.Images.Media.EXTERNAL_CONTENT_URI, values);
        try (OutputStream output = resolver.openOutputStream(image)) {
            output.write(7);
        }
        try (InputStream input = resolver.openInputStream(image)) {
            assertEquals(7, input.read());
        }
        assertEquals(1, resolver.delete(image, null, null));
    }

    @Test
    public void needsNativeCode() {
        System.loadLibrary("missing");
    }

    private static List<String> texts(AccessibilityNodeInfo node) {
        List<String> texts = new ArrayList<>();
        texts.add(String.valueOf(node.getText()));
        for (int index = 0; index < node.getChildCount(); index++) {
            texts.addAll(texts(node.getChild(index)));
        }
        return texts;
    }
}
