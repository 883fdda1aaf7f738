package com.example.unsound;

import android.app.Activity;
import android.app.AlertDialog;
import android.os.Bundle;
import android.view.KeyEvent;
import android.widget.CheckBox;
import android.widget.EditText;
import android.widget.TextView;
import java.util.concurrent.Semaphore;

public class MailActivity extends Activity {
    public static final String STATUS = "status";

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.mail);
        TextView status = findViewById(R.id.status);
        EditText message = findViewById(R.id.message);
        CheckBox urgent = findViewById(R.id.urgent);
        if (getIntent().hasExtra(STATUS)) {
            status.setText(getIntent().getStringExtra(STATUS));
        }

        findViewById(R.id.send).setOnClickListener(view -> {
            Outbox.sent.add(message.getText().toString());
            Outbox.sentUrgently = urgent.isChecked();
            message.setText("");
            urgent.setChecked(false);
            status.setText("Sent");
        });
        findViewById(R.id.save).setOnClickListener(view -> Outbox.draft = message.getText().toString());
        findViewById(R.id.preview).setOnClickListener(view -> {
            status.setText(message.getText().toString());
            message.setText("");
        });
        findViewById(R.id.help).setOnClickListener(view -> {
            Outbox.helpViews++;
            new AlertDialog.Builder(this).setMessage("Write, then send.").setPositiveButton("Close", null).show();
        });
    }

    /** F1 hangs the app, F2 crashes it and F3 makes it exit, so that faults can be made to order. */
    @Override
    public boolean onKeyDown(int code, KeyEvent event) {
        if (code == KeyEvent.KEYCODE_F1) {
            new Semaphore(0).acquireUninterruptibly();
        } else if (code == KeyEvent.KEYCODE_F2) {
            throw new IllegalStateException("F2 was pressed");
        } else if (code == KeyEvent.KEYCODE_F3) {
            android.os.Process.killProcess(android.os.Process.myPid());
        }
        return super.onKeyDown(code, event);
    }
}
