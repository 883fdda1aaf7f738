package espressogym;

import android.app.Activity;
import android.view.View;
import android.view.ViewGroup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The app's activities and windows. For the main thread only. */
final class Windows {
    private Windows() {}

    /** Why the app cannot be observed, or null if it is in front. */
    static String whyAway() {
        if (resumedActivity() == null) {
            boolean moving = false;
            for (String stage : new String[] {"PRE_ON_CREATE", "CREATED", "STARTED", "RESTARTED", "PAUSED"}) {
                moving |= !activitiesIn(stage).isEmpty();
            }
            return moving ? "paused" : "left";
        }
        for (View root : roots()) {
            if (root.hasWindowFocus()) {
                return null;
            }
        }
        return "unfocused";
    }

    static Activity resumedActivity() {
        Activity last = null;
        for (Object activity : activitiesIn("RESUMED")) {
            last = (Activity) activity;
        }
        return last;
    }

    /** The focused window, and those above it that take no focus, such as suggestion lists. */
    static List<View> active() {
        List<View> active = new ArrayList<>();
        for (View root : roots()) {
            if (root.hasWindowFocus()) {
                active.clear();
                active.add(root);
            } else if (!active.isEmpty() && root.isShown() && root.getWindowVisibility() == View.VISIBLE) {
                active.add(root);
            }
        }
        return active;
    }

    /** Every view of every window. */
    static List<View> allViews() {
        List<View> views = roots();
        for (int i = 0; i < views.size(); i++) {
            if (views.get(i) instanceof ViewGroup) {
                ViewGroup group = (ViewGroup) views.get(i);
                for (int child = 0; child < group.getChildCount(); child++) {
                    views.add(group.getChildAt(child));
                }
            }
        }
        return views;
    }

    private static List<View> roots() {
        Object manager = Reflect.call(Reflect.type("android.view.WindowManagerGlobal"), "getInstance");
        List<View> roots = new ArrayList<>();
        for (Object root : (List<?>) Reflect.get(manager, "mViews")) {
            roots.add((View) root);
        }
        return roots;
    }

    private static Collection<?> activitiesIn(String stage) {
        Class<?> registry = Reflect.testType("runner.lifecycle.ActivityLifecycleMonitorRegistry");
        Object constant = Reflect.call(Reflect.testType("runner.lifecycle.Stage"), "valueOf", stage);
        return (Collection<?>) Reflect.call(Reflect.call(registry, "getInstance"), "getActivitiesInStage", constant);
    }
}
