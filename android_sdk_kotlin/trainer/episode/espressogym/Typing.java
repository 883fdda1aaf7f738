package espressogym;

import android.view.View;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import java.util.Collections;
import java.util.List;

/** Types any text into the focused field, as a keyboard app does. For the main thread only. */
final class Typing {
    private Typing() {}

    /** False if no field has the focus. */
    static boolean type(String text) {
        List<View> windows = Windows.active();
        View focused = windows.isEmpty() ? null : windows.get(0).findFocus();
        if (focused == null) {
            return false;
        }
        if (Semantics.isHost(focused)) {
            // A Compose test replaces the link to the keyboard.
            return typeInto(Semantics.rootOf(focused), text);
        }
        InputConnection connection = focused.onCreateInputConnection(new EditorInfo());
        return connection != null && connection.commitText(text, 1);
    }

    private static boolean typeInto(Semantics node, String text) {
        if (node.isTrue("Focused") && node.has("InsertTextAtCursor")) {
            node.perform("InsertTextAtCursor", annotated(text));
            return true;
        }
        if (node.isTrue("Focused") && node.has("SetText")) {
            node.perform("SetText", annotated(node.text("EditableText") + text));
            return true;
        }
        for (Semantics child : node.children()) {
            if (typeInto(child, text)) {
                return true;
            }
        }
        return false;
    }

    private static Object annotated(String text) {
        try {
            return Reflect.type("androidx.compose.ui.text.AnnotatedString")
                    .getConstructor(String.class, List.class, List.class)
                    .newInstance(text, Collections.emptyList(), Collections.emptyList());
        } catch (ReflectiveOperationException failure) {
            throw new Reflect.Missing("AnnotatedString", failure);
        }
    }
}
