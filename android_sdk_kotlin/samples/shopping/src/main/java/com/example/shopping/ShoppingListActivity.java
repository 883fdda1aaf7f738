package com.example.shopping;

import android.app.Activity;
import android.app.AlertDialog;
import android.content.Intent;
import android.os.Bundle;
import android.widget.ArrayAdapter;
import android.widget.ListView;
import android.widget.Switch;
import android.widget.TextView;
import java.util.List;

public final class ShoppingListActivity extends Activity {
    private ShoppingList list;
    private ListView rows;

    @Override
    protected void onCreate(Bundle savedInstanceState) {
        super.onCreate(savedInstanceState);
        setContentView(R.layout.shopping_list);
        list = new ShoppingList(this);

        rows = findViewById(R.id.items);
        rows.setEmptyView(findViewById(R.id.empty));
        rows.setOnItemClickListener((parent, row, position, id) -> {
            list.toggleBought((String) rows.getItemAtPosition(position));
        });

        Switch sortByName = findViewById(R.id.sort_by_name);
        sortByName.setChecked(list.isSortedByName());
        sortByName.setOnCheckedChangeListener((view, isChecked) -> {
            list.setSortedByName(isChecked);
            show();
        });

        findViewById(R.id.add_item).setOnClickListener(view -> startActivity(new Intent(this, NewItemActivity.class)));
        findViewById(R.id.clear_list).setOnClickListener(view -> askToClear());
    }

    @Override
    protected void onResume() {
        super.onResume();
        show();
    }

    private void askToClear() {
        new AlertDialog.Builder(this)
                .setMessage(R.string.clear_question)
                .setNegativeButton(R.string.keep, null)
                .setPositiveButton(R.string.clear, (dialog, button) -> {
                    list.replaceAll();
                    show();
                })
                .show();
    }

    private void show() {
        List<String> items = list.items();
        if (list.isSortedByName()) {
            items.sort(String.CASE_INSENSITIVE_ORDER);
        }
        rows.setAdapter(new ArrayAdapter<>(this, android.R.layout.simple_list_item_multiple_choice, items));
        List<String> bought = list.bought();
        for (int position = 0; position < items.size(); position++) {
            rows.setItemChecked(position, bought.contains(items.get(position)));
        }
        TextView added = findViewById(R.id.added_this_run);
        added.setText(getString(R.string.added_this_run, ShoppingList.addedThisRun));
    }
}
