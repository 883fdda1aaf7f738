package com.example.workbench;

import static com.example.workbench.Journal.note;

import android.app.Activity;
import android.content.ClipData;
import android.graphics.Canvas;
import android.graphics.Color;
import android.os.Bundle;
import android.text.InputType;
import android.view.DragEvent;
import android.view.GestureDetector;
import android.view.MotionEvent;
import android.view.SurfaceHolder;
import android.view.SurfaceView;
import android.view.View;
import android.view.inputmethod.EditorInfo;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.TextView;

/** Names each gesture that it gets. */
public class Touch extends Activity {
    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        LinearLayout column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        column.setFitsSystemWindows(true);
        for (View row : new View[] {field(), pad(), draggable(), dropTarget(), redSurface()}) {
            column.addView(row, new LinearLayout.LayoutParams(LinearLayout.LayoutParams.MATCH_PARENT, 0, 1));
        }
        setContentView(column);
    }

    private View field() {
        EditText field = new EditText(this);
        field.setContentDescription("Field");
        field.setInputType(InputType.TYPE_CLASS_TEXT);
        field.setImeOptions(EditorInfo.IME_ACTION_SEARCH);
        field.setOnEditorActionListener((view, action, event) -> {
            if (action == EditorInfo.IME_ACTION_SEARCH) {
                note("search " + view.getText());
            }
            return true;
        });
        return field;
    }

    private View pad() {
        GestureDetector detector = new GestureDetector(this, new GestureDetector.SimpleOnGestureListener() {
            @Override
            public boolean onSingleTapConfirmed(MotionEvent event) {
                return noted("tap");
            }

            @Override
            public boolean onDoubleTap(MotionEvent event) {
                return noted("double tap");
            }

            @Override
            public void onLongPress(MotionEvent event) {
                note("long press");
            }

            @Override
            public boolean onFling(MotionEvent from, MotionEvent to, float speedX, float speedY) {
                return noted("fling " + Math.round(speedX / 100) * 100);
            }
        });
        View pad = label("Pad");
        pad.setOnTouchListener((view, event) -> {
            detector.onTouchEvent(event);
            return true;
        });
        return pad;
    }

    private View draggable() {
        View source = label("Source");
        source.setOnLongClickListener(view -> view.startDragAndDrop(ClipData.newPlainText("", "cargo"), new View.DragShadowBuilder(view), null, 0));
        return source;
    }

    private View dropTarget() {
        View target = label("Target");
        target.setOnDragListener((view, event) -> event.getAction() != DragEvent.ACTION_DROP || noted("dropped " + event.getClipData().getItemAt(0).getText()));
        return target;
    }

    private View redSurface() {
        SurfaceView view = new SurfaceView(this);
        view.setContentDescription("Surface");
        view.getHolder().addCallback(new SurfaceHolder.Callback() {
            @Override
            public void surfaceCreated(SurfaceHolder holder) {
                new Thread(() -> {
                    Canvas canvas = holder.lockCanvas();
                    canvas.drawColor(Color.RED);
                    holder.unlockCanvasAndPost(canvas);
                }).start();
            }

            @Override
            public void surfaceChanged(SurfaceHolder holder, int format, int width, int height) {}

            @Override
            public void surfaceDestroyed(SurfaceHolder holder) {}
        });
        return view;
    }

    private View label(String text) {
        TextView view = new TextView(this);
        view.setText(text);
        return view;
    }

    private static boolean noted(String event) {
        note(event);
        return true;
    }
}
