package com.example.shopping;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.isChecked;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;
import static org.junit.Assert.assertEquals;

import androidx.test.core.app.ActivityScenario;
import androidx.test.core.app.ApplicationProvider;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import java.util.Arrays;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;

/** Ways in which real Java tests are written. Each becomes an environment. */
@RunWith(AndroidJUnit4.class)
public class JavaShapesTest {
    @Rule
    public final Timeout timeout = Timeout.seconds(45);

    private final ShoppingList list = new ShoppingList(ApplicationProvider.getApplicationContext());

    @Before
    public void fillList() {
        list.replaceAll("Tea", "Bread", "Apples");
        list.setSortedByName(false);
    }

    @Test
    public void fluentPagesInScenario() {
        try (ActivityScenario<ShoppingListActivity> ignored = ActivityScenario.launch(ShoppingListActivity.class)) {
            new Pages.ListPage()
                    .assertShows("Tea")
                    .addItem()
                    .enterName("Rice")
                    .save()
                    .assertShows("Tea")
                    .assertShows("Rice");
        }
    }

    @Test(timeout = 40_000)
    public void actionAndCheckInOneChain() {
        ActivityScenario<ShoppingListActivity> scenario = ActivityScenario.launch(ShoppingListActivity.class);
        onView(withId(R.id.sort_by_name)).perform(click()).check(matches(isChecked()));
        scenario.close();
    }

    @Test
    public void loopsInTryFinally() {
        ActivityScenario<ShoppingListActivity> scenario = ActivityScenario.launch(ShoppingListActivity.class);
        try {
            List<String> wanted = Arrays.asList("Tea", "Apples");
            for (String item : wanted) {
                onView(withText(item)).perform(click());
            }
            for (String item : wanted) {
                onView(withText(item)).check(matches(isChecked()));
            }
            int count = list.bought().size();
            assertEquals(2, count);
        } finally {
            scenario.close();
        }
    }
}
