package espressogym;

import android.graphics.Rect;
import android.view.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.json.JSONObject;

/**
 * Logs what the test's own actions do, however deep in helpers, between dumps of the screen. The
 * host makes gestures of it. For the main thread only.
 */
final class Recorder {
    private final Set<View> watched = Collections.newSetFromMap(new WeakHashMap<View, Boolean>());
    private final EspressoSpy espresso = new EspressoSpy(this);
    private final ComposeSpy compose = new ComposeSpy(this);
    private List<JSONObject> events = new ArrayList<>();
    private String lastScreen;

    Recorder(Object composeTestContext) {
        EspressoHooks.spy = espresso;
        if (composeTestContext != null) {
            compose.attach(composeTestContext);
        }
        look();
    }

    void stop() {
        EspressoHooks.spy = null;
    }

    List<JSONObject> drain() {
        look();
        List<JSONObject> drained = events;
        events = new ArrayList<>();
        return drained;
    }

    /** Logs the screen if it has changed, and watches the views that are new. */
    void look() {
        for (View view : Windows.allViews()) {
            boolean isNew = watched.add(view);
            if (isNew && Semantics.isHost(view)) {
                compose.watch(view);
            }
            espresso.watch(view, isNew);
        }
        String screen = ScreenDump.xml();
        if (!screen.equals(lastScreen)) {
            lastScreen = screen;
            Episode.put(log("screen"), "xml", screen);
        }
    }

    JSONObject log(String kind) {
        JSONObject event = new JSONObject();
        Episode.put(event, "kind", kind);
        events.add(event);
        return event;
    }

    /** Logs something done to a view without a gesture, such as setting its text. */
    void direct(String name, Rect bounds, String text) {
        JSONObject event = log("direct");
        Episode.put(event, "name", name);
        Episode.put(event, "bounds", bounds == null ? null : bounds.toShortString());
        Episode.put(event, "text", text);
    }

    void pointer(boolean down, float x, float y, long millis) {
        if (Float.isNaN(x + y) || Float.isInfinite(x + y)) {
            return;
        }
        JSONObject event = log("pointer");
        Episode.put(event, "down", down);
        Episode.put(event, "x", Math.round(x));
        Episode.put(event, "y", Math.round(y));
        Episode.put(event, "millis", millis);
    }
}
