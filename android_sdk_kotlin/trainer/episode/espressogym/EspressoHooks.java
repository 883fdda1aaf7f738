package espressogym;

import android.os.SystemClock;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.TimeUnit;

/** Makes Espresso fit for polling: a failure costs no screenshot, and nothing waits for long. */
final class EspressoHooks implements InvocationHandler {
    /** Told of each call to Espresso's UiController, which it must pass on. */
    interface Spy {
        Object onControllerCall(Object controller, Method method, Object[] arguments) throws Throwable;
    }

    private static final String[][] IDLING_POLICIES = {
        {"masterIdlingPolicy", "setMasterPolicyTimeout"},
        {"dynamicIdlingResourceErrorPolicy", "setIdlingResourceTimeout"},
    };
    private static final Object[] savedPolicies = new Object[IDLING_POLICIES.length];

    static volatile Spy spy;
    // Null unless a check is running.
    private static volatile CrashWatch checkCrashes;
    private static volatile long checkDeadline;

    private final Object controller;

    private EspressoHooks(Object controller) {
        this.controller = controller;
    }

    static synchronized void install() {
        Class<?> espresso = Reflect.testType("espresso.Espresso");
        if (espresso == null) {
            return;
        }
        Reflect.call(espresso, "setFailureHandler", rethrowingHandler());
        try {
            Object provider = Reflect.get(Reflect.get(espresso, "BASE"), "provideUiControllerProvider");
            Object controller = Reflect.call(provider, "get");
            if (!Proxy.isProxyClass(controller.getClass())) {
                Reflect.set(provider, "instance", Reflect.proxyFor(controller, new EspressoHooks(controller)));
            }
        } catch (Reflect.Missing unknownVersion) {
            // Verdicts stay right. Gestures go unrecorded, which the gates notice.
        }
    }

    /** Until endCheck, a busy app is waited for this long at most. */
    static void beginCheck(long millis, CrashWatch crashes) {
        checkDeadline = SystemClock.uptimeMillis() + millis;
        checkCrashes = crashes;
        Class<?> policies = Reflect.testType("espresso.IdlingPolicies");
        for (int i = 0; policies != null && i < savedPolicies.length; i++) {
            savedPolicies[i] = Reflect.get(policies, IDLING_POLICIES[i][0]);
            Reflect.call(policies, IDLING_POLICIES[i][1], millis, TimeUnit.MILLISECONDS);
        }
    }

    static void endCheck() {
        checkCrashes = null;
        for (int i = 0; i < savedPolicies.length; i++) {
            if (savedPolicies[i] != null) {
                Reflect.set(Reflect.testType("espresso.IdlingPolicies"), IDLING_POLICIES[i][0], savedPolicies[i]);
                savedPolicies[i] = null;
            }
        }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (checkCrashes != null && method.getName().equals("loopMainThreadForAtLeast")) {
            boolean late = SystemClock.uptimeMillis() > checkDeadline;
            if (Thrown.calledFrom("RootViewPicker.pickARoot") || (late && Thrown.calledFrom("RootViewPicker"))) {
                throw noMatchingRoot();
            }
        }
        Spy watching = spy;
        try {
            return watching == null
                    ? Reflect.forward(controller, method, arguments)
                    : watching.onControllerCall(controller, method, arguments);
        } catch (Throwable thrown) {
            // Espresso runs the app's messages while it waits, so a crash would pass for a verdict.
            CrashWatch crashes = checkCrashes;
            if (crashes != null && !isEspressos(thrown)) {
                crashes.record(thrown);
            }
            throw thrown;
        }
    }

    private static boolean isEspressos(Throwable thrown) {
        StackTraceElement[] frames = thrown.getStackTrace();
        return frames.length > 0 && frames[0].getClassName().contains(".test.espresso.");
    }

    /** What Espresso itself would throw after a minute, since tests may catch it. */
    private static Throwable noMatchingRoot() throws ReflectiveOperationException {
        Constructor<?> constructor =
                Reflect.testType("espresso.NoMatchingRootException").getDeclaredConstructor(String.class);
        constructor.setAccessible(true);
        return (Throwable) constructor.newInstance("The window that the check looks in is not showing.");
    }

    private static Object rethrowingHandler() {
        Class<?>[] handlerType = {Reflect.testType("espresso.FailureHandler")};
        return Proxy.newProxyInstance(EspressoHooks.class.getClassLoader(), handlerType, new InvocationHandler() {
            @Override
            public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
                if (method.getName().equals("handle")) {
                    // A handler that returned would make the check pass.
                    throw Reflect.unchecked((Throwable) arguments[0]);
                }
                return Reflect.forward(this, method, arguments);
            }
        });
    }
}
