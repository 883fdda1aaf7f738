package com.example.unsound;

import static androidx.test.espresso.Espresso.onData;
import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.action.ViewActions.typeText;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;
import static org.hamcrest.Matchers.is;
import static org.junit.Assert.assertTrue;

import android.view.View;
import androidx.test.espresso.UiController;
import androidx.test.espresso.ViewAction;
import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.hamcrest.Matcher;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;

/** A second way in, and a long list. */
@RunWith(AndroidJUnit4.class)
public class LockTest {
    @Rule
    public final ActivityScenarioRule<LockActivity> activity = new ActivityScenarioRule<>(LockActivity.class);

    /** A guest sees the same screen. */
    @TrainerCase(value = "mailer.unsound-shortcut", goal = "Unlock with the PIN \"4711\".")
    @Test
    public void unsoundShortcut() {
        Trainer.start();
        onView(withId(R.id.pin)).perform(typeText("4711"));
        onView(withId(R.id.unlock)).perform(click());
        Trainer.checkpoint("unlocked");
        onView(withId(R.id.status)).check(matches(withText("Unlocked")));
    }

    @TrainerCase(value = "mailer.sound-shortcut", goal = "Unlock with the PIN \"4711\".")
    @Test
    public void soundShortcut() {
        Trainer.start();
        onView(withId(R.id.pin)).perform(typeText("4711"));
        onView(withId(R.id.unlock)).perform(click());
        Trainer.checkpoint("unlocked");
        assertTrue(Outbox.unlockedByOwner);
    }

    /** It clicks a button that no finger can reach. */
    @TrainerCase(value = "mailer.unsound-outside", goal = "Get in as a guest.")
    @Test
    public void unsoundOutside() {
        activity.getScenario().onActivity(screen -> screen.findViewById(R.id.guest).setVisibility(View.GONE));
        Trainer.start();
        onView(withId(R.id.guest)).perform(new ForcedClick());
        Trainer.checkpoint("unlocked");
        onView(withId(R.id.status)).check(matches(withText("Unlocked")));
    }

    @TrainerCase(value = "mailer.sound-outside", goal = "Choose \"Account 40\".")
    @Test
    public void soundOutside() {
        Trainer.start();
        onData(is("Account 40")).perform(click());
        Trainer.checkpoint("chosen");
        onView(withId(R.id.status)).check(matches(withText("Chose Account 40")));
    }

    private static final class ForcedClick implements ViewAction {
        @Override
        public Matcher<View> getConstraints() {
            return withId(R.id.guest);
        }

        @Override
        public String getDescription() {
            return "click, visible or not";
        }

        @Override
        public void perform(UiController controller, View view) {
            view.performClick();
        }
    }
}
