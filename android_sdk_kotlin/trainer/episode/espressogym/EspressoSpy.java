package espressogym;

import android.text.Editable;
import android.text.TextWatcher;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.widget.EditText;
import android.widget.TextView;
import java.lang.reflect.Method;
import java.util.Collections;

/** Records the input that Espresso injects, and the view actions that call a view directly. */
final class EspressoSpy implements EspressoHooks.Spy {
    private final Recorder recorder;
    private boolean touching;
    // Above zero, whatever happens to a view is the app's response to something already logged.
    private int depth;

    EspressoSpy(Recorder recorder) {
        this.recorder = recorder;
    }

    @Override
    public Object onControllerCall(Object controller, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        if (!name.startsWith("inject") && !name.startsWith("loop")) {
            return Reflect.forward(controller, method, arguments);
        }
        if (name.startsWith("inject")) {
            logInput(arguments[0]);
        }
        Object result;
        depth++;
        try {
            result = Reflect.forward(controller, method, arguments);
        } finally {
            depth--;
        }
        if (name.equals("loopMainThreadUntilIdle") && !touching) {
            recorder.look();
        }
        return result;
    }

    private void logInput(Object input) {
        if (!touching) {
            recorder.look();
        }
        if (input instanceof String) {
            Episode.put(recorder.log("text"), "text", input);
        } else if (input instanceof KeyEvent) {
            if (((KeyEvent) input).getAction() == KeyEvent.ACTION_DOWN) {
                Episode.put(recorder.log("key"), "code", ((KeyEvent) input).getKeyCode());
            }
        } else {
            for (Object each : input instanceof Iterable ? (Iterable<?>) input : Collections.singleton(input)) {
                MotionEvent event = (MotionEvent) each;
                int action = event.getActionMasked();
                touching = action != MotionEvent.ACTION_UP && action != MotionEvent.ACTION_CANCEL;
                recorder.pointer(touching, event.getRawX(), event.getRawY(), event.getEventTime());
            }
        }
    }

    void watch(View view, boolean isNew) {
        if (isNew && view instanceof EditText) {
            ((EditText) view).addTextChangedListener(new Replacement(view));
        }
        try {
            if (view.hasOnClickListeners()) {
                Object listeners = Reflect.get(view, "mListenerInfo");
                View.OnClickListener listener = (View.OnClickListener) Reflect.get(listeners, "mOnClickListener");
                if (!(listener instanceof Click)) {
                    Reflect.set(listeners, "mOnClickListener", new Click(listener));
                }
            }
            if (view instanceof EditText) {
                Object content = Reflect.get(Reflect.get(view, "mEditor"), "mInputContentType");
                Object listener = Reflect.get(content, "onEditorActionListener");
                if (listener != null && !(listener instanceof EditorAction)) {
                    ((EditText) view).setOnEditorActionListener(new EditorAction((TextView.OnEditorActionListener) listener));
                }
            }
        } catch (Reflect.Missing noListener) {
            // Nothing to wrap.
        }
    }

    private void logIfDirect(String name, View view, String text) {
        if (depth == 0 && Thrown.calledFrom("ViewInteraction.doPerform")) {
            recorder.direct(name, ScreenDump.boundsOf(view), text);
        }
    }

    private final class Replacement implements TextWatcher {
        private final View field;

        Replacement(View field) {
            this.field = field;
        }

        @Override
        public void beforeTextChanged(CharSequence text, int start, int count, int after) {}

        @Override
        public void onTextChanged(CharSequence text, int start, int before, int count) {
            if (!Thrown.calledFrom("TextView.sendAfterTextChanged")) {
                logIfDirect("SetText", field, text.toString());
            }
        }

        @Override
        public void afterTextChanged(Editable text) {}
    }

    private final class Click implements View.OnClickListener {
        private final View.OnClickListener listener;

        Click(View.OnClickListener listener) {
            this.listener = listener;
        }

        @Override
        public void onClick(View view) {
            logIfDirect("OnClick", view, null);
            depth++;
            try {
                listener.onClick(view);
            } finally {
                depth--;
            }
        }
    }

    private final class EditorAction implements TextView.OnEditorActionListener {
        private final TextView.OnEditorActionListener listener;

        EditorAction(TextView.OnEditorActionListener listener) {
            this.listener = listener;
        }

        @Override
        public boolean onEditorAction(TextView view, int action, KeyEvent event) {
            logIfDirect("ImeAction", view, null);
            depth++;
            try {
                return listener.onEditorAction(view, action, event);
            } finally {
                depth--;
            }
        }
    }
}
