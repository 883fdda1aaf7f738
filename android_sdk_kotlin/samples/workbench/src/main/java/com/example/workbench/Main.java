package com.example.workbench;

import static com.example.workbench.Journal.note;

import android.Manifest;
import android.app.Activity;
import android.app.AlertDialog;
import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import android.os.Handler;
import android.os.SystemClock;
import android.view.Choreographer;
import android.view.View;
import android.webkit.WebView;
import android.widget.ArrayAdapter;
import android.widget.Button;
import android.widget.GridLayout;
import android.widget.PopupMenu;
import android.widget.Spinner;
import android.widget.Toast;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A button for each thing that an app can ask of the system. */
public class Main extends Activity {
    public static class Plain extends Main {}

    public static class Top extends Main {}

    public static class Task extends Main {}

    public static class Wide extends Main {}

    public static class Floating extends Main {}

    private final String name = getClass().getSimpleName();
    private GridLayout buttons;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        note(name + (saved == null ? " created" : " recreated"));
        buttons = new GridLayout(this);
        buttons.setColumnCount(4);
        buttons.setFitsSystemWindows(true);
        setContentView(buttons);

        for (Class<?> screen : new Class<?>[] {Plain.class, Top.class, Task.class, Wide.class, Floating.class}) {
            add(screen.getSimpleName(), view -> startActivityForResult(new Intent(this, screen), screen == Plain.class ? 1 : -1));
        }
        add("Answer", view -> {
            setResult(RESULT_OK, new Intent().putExtra("answer", 42));
            finish();
        });
        add("Browse", view -> startActivityForResult(new Intent(Intent.ACTION_VIEW, Uri.parse("https://example.com")), 2));
        add("Permit", view -> requestPermissions(new String[] {Manifest.permission.READ_CONTACTS}, 3));

        add("Dialog", view -> new AlertDialog.Builder(this).setMessage("Sure?").setPositiveButton("Yes", (dialog, which) -> note("yes")).show());
        add("Menu", this::showMenu);
        add("Toast", view -> Toast.makeText(this, "Toasted", Toast.LENGTH_LONG).show());

        add("Service", view -> Components.useService(this));
        add("Provider", view -> note(getContentResolver().getType(Uri.parse("content://com.example.workbench/x"))));
        add("Schedule", view -> Components.schedule(this));

        add("Soon", view -> new Handler(getMainLooper()).postDelayed(() -> note("soon"), 300));
        add("Later", view -> new Handler(getMainLooper()).postDelayed(() -> note("later"), 2000));
        add("Work", view -> Executors.newSingleThreadExecutor().execute(this::work));
        add("Animate", view -> animateForever(0));
        add("Spin", view -> postForever());
        add("Clock", view -> {
            SystemClock.sleep(10);
            note(SystemClock.uptimeMillis());
        });

        add("Leave", view -> Leftovers.leave(this));
        add("Look", view -> note(Leftovers.describe(this)));
        add("Crash", view -> {
            throw new IllegalStateException("on purpose");
        });
        add("Exit", view -> System.exit(0));
        add("Timer", view -> Executors.newSingleThreadScheduledExecutor().schedule(() -> note("timer"), 1, TimeUnit.SECONDS));
        add("Hang", view -> SystemClock.sleep(Long.MAX_VALUE / 2));
        add("Web", view -> new WebView(this));
        add("Native", view -> System.loadLibrary("missing"));

        Spinner spinner = new Spinner(this);
        spinner.setAdapter(new ArrayAdapter<>(this, android.R.layout.simple_list_item_1, new String[] {"One", "Two"}));
        buttons.addView(spinner);
    }

    @Override
    protected void onResume() {
        super.onResume();
        note(name + " resumed");
    }

    @Override
    protected void onStop() {
        super.onStop();
        note(name + " stopped");
    }

    @Override
    protected void onDestroy() {
        super.onDestroy();
        note(name + " destroyed");
    }

    @Override
    protected void onNewIntent(Intent intent) {
        note(name + " reused");
    }

    @Override
    protected void onActivityResult(int request, int result, Intent data) {
        note("result " + result + (data == null ? "" : " " + data.getIntExtra("answer", 0)));
    }

    @Override
    public void onRequestPermissionsResult(int request, String[] permissions, int[] results) {
        note("permission " + results[0] + " " + checkSelfPermission(permissions[0]));
    }

    private void add(String label, View.OnClickListener action) {
        Button button = new Button(this);
        button.setAllCaps(false);
        button.setText(label);
        button.setOnClickListener(action);
        buttons.addView(button);
    }

    private void showMenu(View anchor) {
        PopupMenu menu = new PopupMenu(this, anchor);
        menu.getMenu().add("Item").setOnMenuItemClickListener(item -> {
            note("item");
            return true;
        });
        menu.show();
    }

    private void work() {
        long sum = 0;
        for (int round = 0; round < 200_000_000; round++) {
            sum += round % 7;
        }
        boolean isDone = sum > 0;
        runOnUiThread(() -> note("worked " + isDone));
    }

    private void postForever() {
        buttons.post(this::postForever);
    }

    private void animateForever(long frameTime) {
        buttons.invalidate();
        Choreographer.getInstance().postFrameCallback(this::animateForever);
    }
}
