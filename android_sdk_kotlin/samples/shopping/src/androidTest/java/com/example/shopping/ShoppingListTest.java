package com.example.shopping;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.action.ViewActions.closeSoftKeyboard;
import static androidx.test.espresso.action.ViewActions.typeText;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.isChecked;
import static androidx.test.espresso.matcher.ViewMatchers.isDisplayed;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import androidx.test.core.app.ActivityScenario;
import androidx.test.core.app.ApplicationProvider;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import java.util.Arrays;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;

@RunWith(AndroidJUnit4.class)
public class ShoppingListTest {
    private final ShoppingList list = new ShoppingList(ApplicationProvider.getApplicationContext());
    private ActivityScenario<ShoppingListActivity> scenario;

    @Before
    public void launchWithThreeItems() {
        list.replaceAll("Tea", "Bread", "Apples");
        list.setSortedByName(false);
        scenario = ActivityScenario.launch(ShoppingListActivity.class);
    }

    @After
    public void close() {
        scenario.close();
    }

    @Test
    public void addsItem() {
        onView(withId(R.id.add_item)).perform(click());
        onView(withId(R.id.name)).perform(typeText("Coffee"), closeSoftKeyboard());
        onView(withId(R.id.save)).perform(click());

        onView(withText("Coffee")).check(matches(isDisplayed()));
        assertEquals(Arrays.asList("Tea", "Bread", "Apples", "Coffee"), list.items());
    }

    @Test
    public void addsItemWithQuantity() {
        onView(withId(R.id.add_item)).perform(click());
        onView(withId(R.id.name)).perform(typeText("Lemons"));
        onView(withId(R.id.quantity)).perform(typeText("6"), closeSoftKeyboard());
        onView(withId(R.id.save)).perform(click());

        onView(withText("Lemons x6")).check(matches(isDisplayed()));
        assertEquals(Arrays.asList("Tea", "Bread", "Apples", "Lemons x6"), list.items());
    }

    @Test
    public void marksItemAsBought() {
        onView(withText("Bread")).perform(click());

        onView(withText("Bread")).check(matches(isChecked()));
        assertEquals(Arrays.asList("Bread"), list.bought());
    }

    @Test
    public void clearsList() {
        onView(withId(R.id.clear_list)).perform(click());
        onView(withText("Remove every item?")).check(matches(isDisplayed()));

        onView(withText("Clear")).perform(click());

        onView(withId(R.id.empty)).check(matches(isDisplayed()));
        assertTrue(list.items().isEmpty());
    }

    @Test
    public void sortsByName() {
        onView(withId(R.id.sort_by_name)).perform(click());

        onView(withId(R.id.sort_by_name)).check(matches(isChecked()));
        assertTrue(list.isSortedByName());
    }
}
