package espressogym;

import android.os.SystemClock;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;

/**
 * Keeps Compose alive while the test waits. Its test rule stops the frame clock, so that a tap
 * from outside would change nothing on the screen. The clock moves on the main thread only, and
 * never while a block of the test runs.
 */
final class ComposeClock {
    private static final long FRAME_MILLIS = 16;
    private static final int MOST_FRAMES_TO_SETTLE = 100;
    private static final int SEARCH_DEPTH = 6;

    // The embedded device moves the clock itself, in step with its own frames.
    private final Class<?> parking = Reflect.type("espressogym.device.Parking");
    private final CrashWatch crashes;
    private final AtomicBoolean pumpPosted = new AtomicBoolean();
    private Object testContext;
    private Object clock;
    private Object recomposer;
    private Object frameClock;
    private volatile boolean running;
    private volatile long pumpedUntil;

    ComposeClock(CrashWatch crashes) {
        this.crashes = crashes;
    }

    void find(Object holder) {
        Class<?> contextType = Reflect.type("androidx.compose.ui.test.TestContext");
        if (clock != null || contextType == null) {
            return;
        }
        testContext = Reflect.search(holder, contextType, SEARCH_DEPTH);
        if (testContext == null) {
            holder = recomposerFactory();
            testContext = Reflect.search(holder, contextType, SEARCH_DEPTH);
        }
        if (testContext == null) {
            return;
        }
        Object owner = Reflect.get(testContext, "testOwner");
        clock = Reflect.call(owner, "getMainClock");
        recomposer = Reflect.search(owner, Reflect.type("androidx.compose.runtime.Recomposer"), SEARCH_DEPTH);
        frameClock = Reflect.search(owner, Reflect.type("androidx.compose.ui.test.TestMonotonicFrameClock"), SEARCH_DEPTH);
    }

    /** Null without a Compose rule. */
    Object testContext() {
        return testContext;
    }

    long millisBetweenPumps() {
        return clock == null || parking != null ? Long.MAX_VALUE : FRAME_MILLIS;
    }

    void resume() {
        pumpedUntil = SystemClock.uptimeMillis();
        running = clock != null;
        if (parking != null) {
            Reflect.call(parking, "park", running ? new DevicePump() : null);
        }
    }

    void pause() {
        running = false;
        if (parking != null) {
            Reflect.call(parking, "unpark");
        }
    }

    /** Lets delays in effects elapse as they would for a user. */
    void followWallTime() {
        if (!pumpPosted.compareAndSet(false, true)) {
            return;
        }
        MainThread.post(new Runnable() {
            @Override
            public void run() {
                pumpPosted.set(false);
                long millis = (SystemClock.uptimeMillis() - pumpedUntil) / FRAME_MILLIS * FRAME_MILLIS;
                pumpedUntil += millis;
                advance(millis);
            }
        });
    }

    /** Runs the frames that Compose is waiting for. */
    void settle() {
        boolean busy = advance(0);
        for (int frames = 0; busy && frames < MOST_FRAMES_TO_SETTLE; frames++) {
            busy = advance(FRAME_MILLIS);
        }
    }

    /** Says whether more frames are wanted. What an effect throws here would crash a real app. */
    private boolean advance(long millis) {
        if (!running) {
            return false;
        }
        try {
            Object snapshots = Reflect.get(Reflect.type("androidx.compose.runtime.snapshots.Snapshot"), "Companion");
            Reflect.call(snapshots, "sendApplyNotifications");
            Reflect.call(clock, "advanceTimeBy", millis, false);
            return (recomposer != null && (Boolean) Reflect.call(recomposer, "getHasPendingWork"))
                    || (frameClock != null && (Boolean) Reflect.call(frameClock, "getHasAwaiters"))
                    || (Boolean) Reflect.call(Reflect.call(snapshots, "getCurrent"), "hasPendingChanges");
        } catch (RuntimeException | Error thrown) {
            crashes.record(thrown);
            return false;
        }
    }

    /** The running Compose test, wherever it is kept, has put its own factory here. */
    private static Object recomposerFactory() {
        try {
            return Reflect.get(Reflect.type("androidx.compose.ui.platform.WindowRecomposerPolicy"), "factory");
        } catch (Reflect.Missing unknownVersion) {
            return null;
        }
    }

    private final class DevicePump implements LongPredicate {
        @Override
        public boolean test(long millis) {
            return advance(millis);
        }
    }
}
