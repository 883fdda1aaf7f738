package com.example.shopping;

import android.app.Activity;
import android.os.Bundle;
import android.widget.EditText;

public final class NewItemActivity extends Activity {
    @Override
    protected void onCreate(Bundle savedInstanceState) {
        super.onCreate(savedInstanceState);
        setContentView(R.layout.new_item);
        findViewById(R.id.save).setOnClickListener(view -> save());
    }

    private void save() {
        EditText name = findViewById(R.id.name);
        EditText quantity = findViewById(R.id.quantity);
        if (name.length() == 0) {
            name.setError(getString(R.string.name_missing));
            return;
        }
        int count = quantity.length() == 0 ? 1 : Integer.parseInt(quantity.getText().toString());
        new ShoppingList(this).add(name.getText().toString(), count);
        finish();
    }
}
