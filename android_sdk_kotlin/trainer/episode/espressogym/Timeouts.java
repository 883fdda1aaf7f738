package espressogym;

import org.json.JSONArray;
import org.json.JSONObject;

/** Shows the host everything that could end a parked test early. */
final class Timeouts {
    private Timeouts() {}

    static JSONObject describe() {
        JSONArray callers = new JSONArray();
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            callers.put(frame.getClassName());
        }
        JSONObject answer = new JSONObject();
        Episode.put(answer, "callers", callers);
        Episode.put(answer, "coroutine_timers", coroutineTimers());
        return answer;
    }

    /** The tasks that kotlinx.coroutines has scheduled in real time, or null if unreadable. */
    private static JSONArray coroutineTimers() {
        try {
            Object executor = Reflect.get(Reflect.type("kotlinx.coroutines.DefaultExecutor"), "INSTANCE");
            Object heap = delayedTasks(executor);
            Object[] tasks = heap == null ? null : (Object[]) Reflect.get(heap, "a");
            JSONArray timers = new JSONArray();
            for (Object task : tasks == null ? new Object[0] : tasks) {
                if (task != null) {
                    timers.put(task.toString());
                }
            }
            return timers;
        } catch (Reflect.Missing unknownVersion) {
            return null;
        }
    }

    private static Object delayedTasks(Object executor) {
        try {
            return Reflect.get(executor, "_delayed$volatile");
        } catch (Reflect.Missing older) {
            return Reflect.get(executor, "_delayed");
        }
    }
}
