package com.example.unsound;

import android.app.Activity;
import android.os.Bundle;
import android.widget.ArrayAdapter;
import android.widget.EditText;
import android.widget.ListView;
import android.widget.TextView;

public class LockActivity extends Activity {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.lock);
        TextView status = findViewById(R.id.status);
        EditText pin = findViewById(R.id.pin);

        findViewById(R.id.unlock).setOnClickListener(view -> {
            Outbox.unlockedByOwner = pin.getText().toString().equals("4711");
            status.setText(Outbox.unlockedByOwner ? "Unlocked" : "Wrong PIN");
            pin.setText("");
        });
        findViewById(R.id.guest).setOnClickListener(view -> {
            Outbox.unlockedByOwner = false;
            status.setText("Unlocked");
            pin.setText("");
        });

        ArrayAdapter<String> names = new ArrayAdapter<>(this, android.R.layout.simple_list_item_1);
        for (int number = 1; number <= 50; number++) {
            names.add("Account " + number);
        }
        ListView accounts = findViewById(R.id.accounts);
        accounts.setAdapter(names);
        accounts.setOnItemClickListener((list, row, position, id) -> status.setText("Chose " + names.getItem(position)));
    }
}
