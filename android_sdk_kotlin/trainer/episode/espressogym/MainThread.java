package espressogym;

import android.os.Handler;
import android.os.Looper;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs work on the main thread, but never waits for ever on one that hangs. */
final class MainThread {
    /** Its message is the main thread's stack. */
    static final class Stuck extends RuntimeException {
        private static final long serialVersionUID = 1;

        Stuck() {
            super(Thrown.lines(Looper.getMainLooper().getThread().getStackTrace()));
        }
    }

    private MainThread() {}

    static void run(Runnable work, long millis) {
        FutureTask<Void> task = new FutureTask<>(work, null);
        post(task);
        try {
            task.get(millis, TimeUnit.MILLISECONDS);
        } catch (ExecutionException wrapper) {
            throw Reflect.unchecked(wrapper.getCause());
        } catch (InterruptedException timedOut) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The test was interrupted.", timedOut);
        } catch (TimeoutException hung) {
            task.cancel(false);
            throw new Stuck();
        }
    }

    static void post(Runnable work) {
        new Handler(Looper.getMainLooper()).post(work);
    }
}
