package com.example.shopping;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.isChecked;
import static androidx.test.espresso.matcher.ViewMatchers.withText;

import androidx.test.core.app.ActivityScenario;
import androidx.test.core.app.ApplicationProvider;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Its first row becomes an environment. */
@RunWith(Parameterized.class)
public class ParameterizedShapeTest {
    private final String item;

    public ParameterizedShapeTest(String item) {
        this.item = item;
    }

    @Parameters(name = "{0}")
    public static List<String> items() {
        return Arrays.asList("Bread", "Tea");
    }

    @Test
    public void parameterizedRow() {
        new ShoppingList(ApplicationProvider.getApplicationContext()).replaceAll("Tea", "Bread");
        try (ActivityScenario<ShoppingListActivity> ignored = ActivityScenario.launch(ShoppingListActivity.class)) {
            onView(withText(item)).perform(click());
            onView(withText(item)).check(matches(isChecked()));
        }
    }
}
