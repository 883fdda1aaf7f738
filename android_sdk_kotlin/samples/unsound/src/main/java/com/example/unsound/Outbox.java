package com.example.unsound;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the screens do not show. */
public final class Outbox {
    public static final List<String> sent = new CopyOnWriteArrayList<>();
    public static volatile String draft;
    public static volatile boolean sentUrgently;
    public static volatile boolean unlockedByOwner;
    public static volatile int helpViews;
    private static int credit = 1;

    private Outbox() {}

    public static synchronized int credit() {
        return credit;
    }

    public static synchronized int spendCredit() {
        return credit--;
    }
}
