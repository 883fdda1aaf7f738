package com.example.shopping;

import android.content.Context;
import android.content.SharedPreferences;
import android.text.TextUtils;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The list and its one setting, kept in preferences. */
final class ShoppingList {
    /** Lives as long as the process does, so it shows whether a reset was a real one. */
    static int addedThisRun;

    private final SharedPreferences preferences;

    ShoppingList(Context context) {
        preferences = context.getSharedPreferences("shopping", Context.MODE_PRIVATE);
    }

    List<String> items() {
        return read("items");
    }

    List<String> bought() {
        return read("bought");
    }

    boolean isSortedByName() {
        return preferences.getBoolean("sortByName", false);
    }

    void add(String name, int quantity) {
        List<String> items = items();
        items.add(quantity == 1 ? name : name + " x" + quantity);
        write("items", items);
        addedThisRun++;
    }

    void toggleBought(String item) {
        List<String> bought = bought();
        if (!bought.remove(item)) {
            bought.add(item);
        }
        write("bought", bought);
    }

    void setSortedByName(boolean isSorted) {
        preferences.edit().putBoolean("sortByName", isSorted).apply();
    }

    void replaceAll(String... items) {
        write("items", Arrays.asList(items));
        write("bought", new ArrayList<>());
    }

    private List<String> read(String key) {
        return new ArrayList<>(Arrays.asList(TextUtils.split(preferences.getString(key, ""), "\n")));
    }

    private void write(String key, List<String> lines) {
        preferences.edit().putString(key, String.join("\n", lines)).apply();
    }
}
