package espressogym;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.json.JSONArray;
import org.json.JSONObject;

/** Describes exceptions and stacks to the host. */
final class Thrown {
    private static final int MOST_CAUSES = 6;
    private static final int LONGEST_MESSAGE = 1500;
    private static final int LONGEST_STACK = 8000;

    private Thrown() {}

    /** The chain of causes, outermost first, each with its class and superclasses. */
    static JSONArray describe(Throwable thrown) {
        JSONArray chain = new JSONArray();
        for (; thrown != null && chain.length() < MOST_CAUSES; thrown = thrown.getCause()) {
            JSONArray types = new JSONArray();
            for (Class<?> type = thrown.getClass(); type != Throwable.class; type = type.getSuperclass()) {
                types.put(type.getName());
            }
            JSONObject link = new JSONObject();
            Episode.put(link, "types", types);
            Episode.put(link, "message", cut(String.valueOf(thrown.getMessage()), LONGEST_MESSAGE));
            // A failed assertion is the common case, and its stack is slow to build.
            if (!(thrown instanceof AssertionError) && !types.optString(0).contains("Matching")) {
                Episode.put(link, "stack", lines(thrown.getStackTrace()));
            }
            chain.put(link);
        }
        return chain;
    }

    static String stackOf(Throwable thrown) {
        StringWriter text = new StringWriter();
        thrown.printStackTrace(new PrintWriter(text, true));
        return cut(text.toString(), LONGEST_STACK);
    }

    static String lines(StackTraceElement[] frames) {
        StringBuilder text = new StringBuilder();
        for (StackTraceElement frame : frames) {
            text.append("\tat ").append(frame).append('\n');
        }
        return cut(text.toString(), LONGEST_STACK);
    }

    /** Whether the current thread is inside a method whose full name contains the text. */
    static boolean calledFrom(String text) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if ((frame.getClassName() + "." + frame.getMethodName()).contains(text)) {
                return true;
            }
        }
        return false;
    }

    private static String cut(String text, int length) {
        return text.length() > length ? text.substring(0, length) : text;
    }
}
