package espressogym;

import java.lang.reflect.Field;
import org.json.JSONArray;
import org.json.JSONObject;

/** What could end a parked test early. */
final class Timeouts {
    // Reaches the members of a RuleChain.
    private static final int RULE_DEPTH = 2;

    private Timeouts() {}

    static void liftRules(Object test) {
        Class<?> ruleType = Reflect.type("org.junit.rules.Timeout");
        for (Class<?> type = test.getClass(); ruleType != null && type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!field.getType().getName().startsWith("org.junit.rules.")) {
                    continue;
                }
                try {
                    Object rule = Reflect.search(Reflect.get(test, field.getName()), ruleType, RULE_DEPTH);
                    Reflect.set(rule, "timeout", 0L);
                } catch (Reflect.Missing noTimeout) {
                    // Another kind of rule.
                }
            }
        }
    }

    static JSONObject describe() {
        JSONArray callers = new JSONArray();
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            callers.put(frame.getClassName());
        }
        JSONObject answer = new JSONObject();
        Episode.put(answer, "callers", callers);
        Episode.put(answer, "coroutine_timers", coroutineTimers());
        Episode.put(answer, "junit_timer", junitTimerRuns());
        return answer;
    }

    /** With a timeout of zero, JUnit still runs the test on a thread of its own, but untimed. */
    private static boolean junitTimerRuns() {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getState() != Thread.State.WAITING
                    && Thrown.lines(thread.getStackTrace()).contains("FailOnTimeout.getResult")) {
                return true;
            }
        }
        return false;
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
