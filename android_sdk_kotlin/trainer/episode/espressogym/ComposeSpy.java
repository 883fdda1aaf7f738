package espressogym;

import android.graphics.Rect;
import android.os.Looper;
import android.view.View;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Records the touches and the semantics actions of a Compose test. */
final class ComposeSpy implements InvocationHandler {
    private static final long PATIENCE_MILLIS = 60000;

    private final Recorder recorder;
    private Object owner;

    ComposeSpy(Recorder recorder) {
        this.recorder = recorder;
    }

    /** Every node lookup and every action of a Compose test goes through its TestOwner. */
    void attach(Object testContext) {
        owner = Reflect.get(testContext, "testOwner");
        Reflect.set(testContext, "testOwner", Reflect.proxyFor(owner, this));
    }

    /** Touches go straight to the host view, whose adapter lists each pointer that it converts. */
    void watch(View host) {
        try {
            Reflect.set(Reflect.get(host, "motionEventAdapter"), "pointers", new PointerList(recorder));
        } catch (Reflect.Missing unknownVersion) {
            // Gestures go unrecorded, which the gates notice.
        }
    }

    @Override
    public Object invoke(Object proxy, final Method method, final Object[] arguments) throws Throwable {
        final String name = method.getName();
        if (name.equals("runOnUiThread") || name.startsWith("send")) {
            onMain(new Runnable() {
                @Override
                public void run() {
                    logAction(name, arguments);
                }
            });
        }
        Object result = Reflect.forward(owner, method, arguments);
        if (name.equals("getRoots")) {
            onMain(new Runnable() {
                @Override
                public void run() {
                    recorder.look();
                }
            });
        }
        return result;
    }

    private void logAction(String method, Object[] arguments) {
        Object node = Reflect.search(arguments[0], Reflect.type("androidx.compose.ui.semantics.SemanticsNode"), 1);
        if (node == null) {
            return;
        }
        Rect bounds = new Semantics(node).bounds();
        if (!method.equals("runOnUiThread")) {
            logKeyboardCommands(method, bounds, arguments[1]);
            return;
        }
        // The lambda of performSemanticsAction captures the node, the key and the invocation.
        Object key = Reflect.search(arguments[0], Reflect.type("androidx.compose.ui.semantics.SemanticsPropertyKey"), 1);
        if (key != null) {
            Object invocation = Reflect.search(arguments[0], Reflect.type("kotlin.jvm.functions.Function1"), 1);
            String text = (String) Reflect.search(invocation, String.class, 1);
            recorder.direct((String) Reflect.call(key, "getName"), bounds, text);
        }
    }

    /** Before Compose 1.5, text went through the owner's own methods. */
    private void logKeyboardCommands(String method, Rect bounds, Object commands) {
        if (!(commands instanceof List)) {
            recorder.direct(method, bounds, null);
            return;
        }
        for (Object command : (List<?>) commands) {
            if (command.getClass().getSimpleName().equals("CommitTextCommand")) {
                recorder.direct("InsertTextAtCursor", bounds, (String) Reflect.call(command, "getText"));
            } else if (command.getClass().getSimpleName().equals("DeleteAllCommand")) {
                recorder.direct("SetText", bounds, "");
            }
        }
    }

    private static void onMain(Runnable work) {
        if (Looper.myLooper() == Looper.getMainLooper()) {
            work.run();
        } else {
            MainThread.run(work, PATIENCE_MILLIS);
        }
    }

    private static final class PointerList extends ArrayList<Object> {
        private static final long serialVersionUID = 1;

        private final transient Recorder recorder;

        PointerList(Recorder recorder) {
            this.recorder = recorder;
        }

        @Override
        public boolean add(Object pointer) {
            if (isEmpty()) {
                // An Offset packs its two floats into a long.
                long position = (Long) Reflect.get(pointer, "positionOnScreen");
                recorder.pointer(
                        (Boolean) Reflect.get(pointer, "down"),
                        Float.intBitsToFloat((int) (position >> 32)),
                        Float.intBitsToFloat((int) position),
                        (Long) Reflect.get(pointer, "uptime"));
            }
            return super.add(pointer);
        }
    }
}
