package com.example.workbench;

import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.database.DatabaseUtils;
import android.database.sqlite.SQLiteDatabase;
import android.net.ConnectivityManager;
import android.os.AsyncTask;
import android.os.HandlerThread;
import android.os.SystemClock;
import java.io.File;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.Timer;
import java.util.concurrent.Executors;

/** Every kind of state that a process can leave behind, and a way to see whether any was left. */
@Leftovers.Tagged
final class Leftovers {
    enum Mode {
        ONLY;

        int uses;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tagged {
        Mode value() default Mode.ONLY;
    }

    public interface Proxied {
        @Tagged
        boolean hasSameConstant();
    }

    interface Shared {
        List<String> NAMES = new ArrayList<>();
    }

    static class Parent {
        static int inherited = 1;
    }

    static class Child extends Parent {}

    static class Reflected {
        static int[] counts = {1};
    }

    private static final File STRAY = new File("/tmp/left/behind");
    private static int plain;

    private Leftovers() {}

    static void leave(Context context) {
        plain++;
        Child.inherited++;
        Mode.ONLY.uses++;
        Shared.NAMES.add("left");
        Reflected.counts[0]++;
        STRAY.mkdirs();
        System.setProperty("left", "yes");
        Locale.setDefault(Locale.FRANCE);
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
        context.getSystemService(ClipboardManager.class).setPrimaryClip(ClipData.newPlainText("", "left"));
        context.getSharedPreferences("kept", 0).edit().putBoolean("left", true).commit();
        SQLiteDatabase database = open(context);
        database.execSQL("INSERT INTO rows VALUES (1)");
        database.beginTransaction();
        database.execSQL("INSERT INTO rows VALUES (2)");

        new Timer("left timer");
        new HandlerThread("left looper").start();
        Executors.newFixedThreadPool(1, task -> new Thread(task, "left pool")).execute(() -> {});
        Executors.newFixedThreadPool(1, task -> new Thread(task::run, "left wrapped pool")).execute(() -> {});
        AsyncTask.execute(() -> {});
        startSuccessors();
        new Thread(() -> {
            while (true) {
                SystemClock.sleep(60_000);
            }
        }, "left sleeper").start();
        new Thread(() -> {
            while (true) {
                try {
                    new ServerSocket(0).accept();
                } catch (IOException | RuntimeException ignored) {
                    // It means to outlive whatever is done to it.
                }
            }
        }, "left server").start();
    }

    static String describe(Context context) {
        // Throws if the framework's own thread for it died with an earlier process.
        context.getSystemService(ConnectivityManager.class)
                .registerDefaultNetworkCallback(new ConnectivityManager.NetworkCallback());
        long threads = Thread.getAllStackTraces().keySet().stream().filter(thread -> thread.getName().startsWith("left")).count();
        boolean isSameConstant = Leftovers.class.getAnnotation(Tagged.class).value() == Mode.ONLY && Mode.valueOf("ONLY") == Mode.ONLY;
        Proxied proxy = (Proxied) Proxy.newProxyInstance(Proxied.class.getClassLoader(), new Class<?>[] {Proxied.class},
                (self, method, arguments) -> method.getAnnotation(Tagged.class).value() == Mode.ONLY);
        isSameConstant &= proxy.hasSameConstant();
        return "statics " + reflectedCount() + plain + Child.inherited + Mode.ONLY.uses + Shared.NAMES.size() + " " + isSameConstant
                + ", globals " + System.getProperty("left") + " " + Locale.getDefault() + " " + TimeZone.getDefault().getID()
                + " " + context.getSystemService(ClipboardManager.class).hasPrimaryClip()
                + ", stray " + STRAY.exists() + ", threads " + threads
                + ", files " + context.getSharedPreferences("kept", 0).contains("left") + " " + DatabaseUtils.queryNumEntries(open(context), "rows");
    }

    private static void startSuccessors() {
        new Thread(() -> {
            try {
                SystemClock.sleep(60_000);
            } finally {
                startSuccessors();
            }
        }, "left successor").start();
    }

    private static int reflectedCount() {
        try {
            return ((int[]) Reflected.class.getDeclaredField("counts").get(null))[0];
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    private static SQLiteDatabase open(Context context) {
        SQLiteDatabase database = context.openOrCreateDatabase("kept", 0, null);
        database.execSQL("CREATE TABLE IF NOT EXISTS rows (number INTEGER)");
        return database;
    }
}
