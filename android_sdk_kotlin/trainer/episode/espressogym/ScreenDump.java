package espressogym;

import android.app.Activity;
import android.content.res.Resources;
import android.graphics.Rect;
import android.text.method.PasswordTransformationMethod;
import android.view.View;
import android.view.ViewGroup;
import android.widget.AdapterView;
import android.widget.Checkable;
import android.widget.EditText;
import android.widget.ProgressBar;
import android.widget.TextView;

/**
 * The app's visible views in the format of `uiautomator dump`, without the UiAutomation slot or
 * its wait for quiet. False flags and empty texts are left out. For the main thread only.
 */
final class ScreenDump {
    private final StringBuilder xml = new StringBuilder();

    private ScreenDump() {}

    static String xml() {
        ScreenDump dump = new ScreenDump();
        dump.xml.append("<hierarchy");
        Activity activity = Windows.resumedActivity();
        if (activity != null) {
            dump.text("package", activity.getPackageName());
            dump.text("activity", activity.getClass().getName());
        }
        dump.xml.append('>');
        for (View root : Windows.active()) {
            dump.view(root);
        }
        return dump.xml.append("</hierarchy>").toString();
    }

    /** The part that is not clipped, in screen pixels, or null if there is none. */
    static Rect boundsOf(View view) {
        Rect bounds = new Rect();
        if (view.getVisibility() != View.VISIBLE || !view.getGlobalVisibleRect(bounds)) {
            return null;
        }
        windowToScreen(view, bounds);
        return bounds;
    }

    static void windowToScreen(View view, Rect bounds) {
        int[] origin = new int[2];
        view.getRootView().getLocationOnScreen(origin);
        bounds.offset(origin[0], origin[1]);
    }

    private void view(View view) {
        Rect bounds = boundsOf(view);
        if (bounds == null) {
            return;
        }
        begin(view.getAccessibilityClassName(), bounds);
        text("resource-id", resourceName(view));
        text("content-desc", view.getContentDescription());
        if (view instanceof TextView) {
            TextView label = (TextView) view;
            text("text", label.getText());
            text("hint", label.getHint());
            flag("editable", view instanceof EditText);
            flag("password", label.getTransformationMethod() instanceof PasswordTransformationMethod);
        }
        if (view instanceof ProgressBar && !((ProgressBar) view).isIndeterminate()) {
            text("state", String.valueOf(((ProgressBar) view).getProgress()));
        }
        flag("checkable", view instanceof Checkable);
        flag("checked", view instanceof Checkable && ((Checkable) view).isChecked());
        flag("clickable", view.isClickable() || view.getParent() instanceof AdapterView);
        flag("long-clickable", view.isLongClickable());
        flag("enabled", view.isEnabled());
        flag("focused", view.isFocused());
        flag("selected", view.isSelected());
        flag("transient", view.getClass().getName().endsWith("SnackbarLayout"));
        boolean host = Semantics.isHost(view);
        boolean vertical = !host && (view.canScrollVertically(1) || view.canScrollVertically(-1));
        boolean horizontal = !host && (view.canScrollHorizontally(1) || view.canScrollHorizontally(-1));
        scrolling(view instanceof ViewGroup && vertical, view instanceof ViewGroup && horizontal);
        xml.append('>');
        if (host) {
            semantics(Semantics.rootOf(view));
        }
        if (view instanceof ViewGroup) {
            for (int i = 0; i < ((ViewGroup) view).getChildCount(); i++) {
                view(((ViewGroup) view).getChildAt(i));
            }
        }
        xml.append("</node>");
    }

    private void semantics(Semantics node) {
        Rect bounds = node.bounds();
        if (!bounds.isEmpty()) {
            boolean editable = node.has("EditableText");
            begin(editable ? "android.widget.EditText" : "android.view.View", bounds);
            text("resource-id", node.text("TestTag"));
            text("role", node.text("Role"));
            text("content-desc", node.text("ContentDescription"));
            text("text", node.text(editable ? "EditableText" : "Text"));
            text("hint", editable ? node.text("Text") : null);
            text("state", node.text("StateDescription") + node.text("ProgressBarRangeInfo"));
            flag("editable", editable);
            flag("password", node.has("Password"));
            flag("checkable", node.has("ToggleableState"));
            flag("checked", node.text("ToggleableState").equals("On"));
            flag("clickable", node.has("OnClick"));
            flag("long-clickable", node.has("OnLongClick"));
            flag("enabled", !node.has("Disabled"));
            flag("focused", node.isTrue("Focused"));
            flag("selected", node.isTrue("Selected"));
            flag("transient", node.has("LiveRegion") && node.has("Dismiss"));
            scrolling(node.has("VerticalScrollAxisRange"), node.has("HorizontalScrollAxisRange"));
            xml.append('>');
        }
        for (Semantics child : node.children()) {
            semantics(child);
        }
        if (!bounds.isEmpty()) {
            xml.append("</node>");
        }
    }

    private void begin(CharSequence className, Rect bounds) {
        xml.append("<node");
        text("class", className);
        text("bounds", bounds.toShortString());
    }

    private void scrolling(boolean vertical, boolean horizontal) {
        flag("scrollable", vertical || horizontal);
        flag("horizontal", horizontal && !vertical);
    }

    private void flag(String name, boolean value) {
        if (value) {
            xml.append(' ').append(name).append("=\"true\"");
        }
    }

    private void text(String name, CharSequence value) {
        if (value == null || value.length() == 0) {
            return;
        }
        xml.append(' ').append(name).append("=\"");
        String text = value.toString();
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int c = text.codePointAt(i);
            if ("&<\"\t\n\r".indexOf(c) >= 0) {
                xml.append("&#").append(c).append(';');
            } else {
                boolean legal = c >= 0x20 && (c < 0xD800 || c > 0xDFFF) && c != 0xFFFE && c != 0xFFFF;
                xml.appendCodePoint(legal ? c : 0xFFFD);
            }
        }
        xml.append('"');
    }

    private static String resourceName(View view) {
        // Ids without a package byte are made at run time and have no name.
        if (view.getId() == View.NO_ID || (view.getId() >>> 24) == 0) {
            return null;
        }
        try {
            return view.getResources().getResourceName(view.getId());
        } catch (Resources.NotFoundException unnamed) {
            return null;
        }
    }
}
