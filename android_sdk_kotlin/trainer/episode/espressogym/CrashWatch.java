package espressogym;

/** Remembers a crash, so that no verdict is given while the process is dying of it. */
final class CrashWatch implements Thread.UncaughtExceptionHandler {
    private volatile String stack;
    private Thread.UncaughtExceptionHandler previous;

    void install() {
        previous = Thread.getDefaultUncaughtExceptionHandler();
        Thread.setDefaultUncaughtExceptionHandler(this);
    }

    void uninstall() {
        if (Thread.getDefaultUncaughtExceptionHandler() == this) {
            Thread.setDefaultUncaughtExceptionHandler(previous);
        }
    }

    void record(Throwable thrown) {
        if (stack == null) {
            stack = Thrown.stackOf(thrown);
        }
    }

    /** Null while nothing has crashed. */
    String stack() {
        return stack;
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        record(thrown);
        if (previous != null) {
            previous.uncaughtException(thread, thrown);
        }
    }
}
