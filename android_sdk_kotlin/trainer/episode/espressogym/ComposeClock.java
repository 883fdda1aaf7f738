package espressogym;

import android.os.SystemClock;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Keeps Compose alive while the test waits. Its test rule stops the frame clock, so that a tap
 * from outside would change nothing on the screen. The clock moves on the main thread only, and
 * never while a block of the test runs.
 */
final class ComposeClock {
    /** A device that drives frames itself finds a Callable here, and sets DEVICE_SETTLES. */
    private static final String FRAME_HOOK = "espressogym.frame";
    private static final String DEVICE_SETTLES = "espressogym.device.settles";
    private static final long FRAME_MILLIS = 16;
    private static final long IDLE_PUMP_MILLIS = 250;
    private static final int MOST_FRAMES_TO_SETTLE = 100;
    private static final int SEARCH_DEPTH = 6;

    private final AtomicBoolean pumpPosted = new AtomicBoolean();
    private Object testContext;
    private Object clock;
    private Object recomposer;
    private Object frameClock;
    private volatile boolean running;
    private volatile long pumpedUntil;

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
        if (clock == null) {
            return Long.MAX_VALUE;
        }
        return Boolean.getBoolean(DEVICE_SETTLES) ? IDLE_PUMP_MILLIS : FRAME_MILLIS;
    }

    void resume() {
        if (clock == null) {
            return;
        }
        pumpedUntil = SystemClock.uptimeMillis();
        running = true;
        System.getProperties().put(FRAME_HOOK, new Callable<Boolean>() {
            @Override
            public Boolean call() {
                return advance(FRAME_MILLIS);
            }
        });
    }

    void pause() {
        running = false;
    }

    void stop() {
        pause();
        System.getProperties().remove(FRAME_HOOK);
    }

    /** Lets delays in effects elapse as they would for a user. */
    void followWallTime(final CrashWatch crashes) {
        if (!pumpPosted.compareAndSet(false, true)) {
            return;
        }
        MainThread.post(new Runnable() {
            @Override
            public void run() {
                pumpPosted.set(false);
                long frames = (SystemClock.uptimeMillis() - pumpedUntil) / FRAME_MILLIS;
                try {
                    if (frames > 0) {
                        advance(frames * FRAME_MILLIS);
                    }
                } catch (RuntimeException | Error thrown) {
                    crashes.record(thrown);
                }
            }
        });
    }

    /** Runs the frames that Compose is waiting for. */
    void settle(CrashWatch crashes) {
        try {
            int frames = 0;
            while (frames < MOST_FRAMES_TO_SETTLE && advance(FRAME_MILLIS)) {
                frames++;
            }
        } catch (RuntimeException | Error thrown) {
            crashes.record(thrown);
        }
    }

    /** Says whether more frames are wanted. */
    private boolean advance(long millis) {
        if (!running) {
            return false;
        }
        pumpedUntil = Math.min(pumpedUntil + millis, SystemClock.uptimeMillis());
        Object snapshots = Reflect.get(Reflect.type("androidx.compose.runtime.snapshots.Snapshot"), "Companion");
        Reflect.call(snapshots, "sendApplyNotifications");
        Reflect.call(clock, "advanceTimeBy", millis, false);
        return (recomposer != null && (Boolean) Reflect.call(recomposer, "getHasPendingWork"))
                || (frameClock != null && (Boolean) Reflect.call(frameClock, "getHasAwaiters"))
                || (Boolean) Reflect.call(Reflect.call(snapshots, "getCurrent"), "hasPendingChanges");
    }

    /** The running Compose test, wherever it is kept, has put its own factory here. */
    private static Object recomposerFactory() {
        try {
            return Reflect.get(Reflect.type("androidx.compose.ui.platform.WindowRecomposerPolicy"), "factory");
        } catch (Reflect.Missing unknownVersion) {
            return null;
        }
    }
}
