package com.example.shopping;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.action.ViewActions.closeSoftKeyboard;
import static androidx.test.espresso.action.ViewActions.typeText;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.isDisplayed;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;

final class Pages {
    private Pages() {}

    static final class ListPage {
        ItemPage addItem() {
            onView(withId(R.id.add_item)).perform(click());
            return new ItemPage();
        }

        ListPage assertShows(String item) {
            onView(withText(item)).check(matches(isDisplayed()));
            return this;
        }
    }

    static final class ItemPage {
        ItemPage enterName(String name) {
            onView(withId(R.id.name)).perform(typeText(name), closeSoftKeyboard());
            return this;
        }

        ListPage save() {
            onView(withId(R.id.save)).perform(click());
            return new ListPage();
        }
    }
}
