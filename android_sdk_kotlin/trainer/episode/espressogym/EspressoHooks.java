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
    private static volatile boolean checking;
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
    static void beginCheck(long millis) {
        checkDeadline = SystemClock.uptimeMillis() + millis;
        checking = true;
        Class<?> policies = Reflect.testType("espresso.IdlingPolicies");
        for (int i = 0; policies != null && i < savedPolicies.length; i++) {
            savedPolicies[i] = Reflect.get(policies, IDLING_POLICIES[i][0]);
            Reflect.call(policies, IDLING_POLICIES[i][1], millis, TimeUnit.MILLISECONDS);
        }
    }

    static void endCheck() {
        checking = false;
        for (int i = 0; i < savedPolicies.length; i++) {
            if (savedPolicies[i] != null) {
                Reflect.set(Reflect.testType("espresso.IdlingPolicies"), IDLING_POLICIES[i][0], savedPolicies[i]);
                savedPolicies[i] = null;
            }
        }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (checking && method.getName().equals("loopMainThreadForAtLeast")) {
            boolean late = SystemClock.uptimeMillis() > checkDeadline;
            if (Thrown.calledFrom("RootViewPicker.pickARoot") || (late && Thrown.calledFrom("RootViewPicker"))) {
                throw noMatchingRoot();
            }
        }
        Spy watching = spy;
        return watching == null
                ? Reflect.forward(controller, method, arguments)
                : watching.onControllerCall(controller, method, arguments);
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
