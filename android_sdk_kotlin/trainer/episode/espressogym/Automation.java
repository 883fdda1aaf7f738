package espressogym;

import android.app.Instrumentation;
import android.os.Bundle;

/** The running instrumentation, and its hold on the device's only UiAutomation slot. */
final class Automation {
    private Automation() {}

    static Instrumentation instrumentation() {
        return (Instrumentation) Reflect.call(registry(), "getInstrumentation");
    }

    static String argument(String name) {
        return ((Bundle) Reflect.call(registry(), "getArguments")).getString(name);
    }

    /** Leaves the slot to the agent, and says whether the test was holding it. */
    static boolean release() {
        try {
            // The getter would take the slot.
            Object automation = Reflect.get(instrumentation(), "mUiAutomation");
            if (automation == null || (Boolean) Reflect.call(automation, "isDestroyed")) {
                return false;
            }
            Reflect.call(automation, "destroy");
            return true;
        } catch (RuntimeException neverConnected) {
            return false;
        }
    }

    private static Class<?> registry() {
        Class<?> registry = Reflect.testType("platform.app.InstrumentationRegistry");
        return registry != null ? registry : Reflect.testType("InstrumentationRegistry");
    }
}
