package espressogym;

import android.graphics.Rect;
import android.view.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One node of Compose's merged semantics tree. */
final class Semantics {
    private final Object node;
    private final Map<String, Object> properties = new HashMap<>();

    Semantics(Object node) {
        this.node = node;
        for (Object each : (Iterable<?>) Reflect.call(node, "getConfig")) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) each;
            properties.put((String) Reflect.call(entry.getKey(), "getName"), entry.getValue());
        }
    }

    static boolean isHost(View view) {
        return view.getClass().getName().equals("androidx.compose.ui.platform.AndroidComposeView");
    }

    static Semantics rootOf(View host) {
        return new Semantics(Reflect.call(Reflect.call(host, "getSemanticsOwner"), "getRootSemanticsNode"));
    }

    List<Semantics> children() {
        List<Semantics> children = new ArrayList<>();
        for (Object child : (List<?>) Reflect.call(node, "getChildren")) {
            // A lazy list keeps items that it no longer shows.
            if ((Boolean) Reflect.call(Reflect.call(child, "getLayoutInfo"), "isPlaced")) {
                children.add(new Semantics(child));
            }
        }
        return children;
    }

    /** The part that is not clipped, in screen pixels. */
    Rect bounds() {
        Object box = Reflect.call(node, "getBoundsInWindow");
        Rect bounds = new Rect(edge(box, "getLeft"), edge(box, "getTop"), edge(box, "getRight"), edge(box, "getBottom"));
        ScreenDump.windowToScreen((View) Reflect.call(node, "getRoot"), bounds);
        return bounds;
    }

    boolean has(String name) {
        return properties.containsKey(name);
    }

    boolean isTrue(String name) {
        return Boolean.TRUE.equals(properties.get(name));
    }

    /** A property as text. The entries of a list go on lines of their own. */
    String text(String name) {
        Object value = properties.get(name);
        if (!(value instanceof List)) {
            return value == null ? "" : value.toString();
        }
        StringBuilder text = new StringBuilder();
        for (Object entry : (List<?>) value) {
            text.append(text.length() == 0 ? "" : "\n").append(entry);
        }
        return text.toString();
    }

    void perform(String action, Object argument) {
        Reflect.call(Reflect.call(properties.get(action), "getAction"), "invoke", argument);
    }

    private static int edge(Object box, String getter) {
        return Math.round((Float) Reflect.call(box, getter));
    }
}
