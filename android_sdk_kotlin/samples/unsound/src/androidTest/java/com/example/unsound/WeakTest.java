package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.action.ViewActions.replaceText;
import static androidx.test.espresso.action.ViewActions.typeText;
import static androidx.test.espresso.assertion.ViewAssertions.doesNotExist;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.RootMatchers.isDialog;
import static androidx.test.espresso.matcher.ViewMatchers.isChecked;
import static androidx.test.espresso.matcher.ViewMatchers.isDisplayed;
import static androidx.test.espresso.matcher.ViewMatchers.isNotChecked;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;

import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;

/** Tests that narrowing saves, and one that it seems to. */
@RunWith(AndroidJUnit4.class)
public class WeakTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    /** The field shows the text too, but only the preview is on the final screen. */
    @TrainerCase(value = "mailer.weak-until-anchored", goal = "Preview the message \"Hello\".")
    @Test
    public void weakUntilAnchored() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.preview)).perform(click());
        Trainer.checkpoint("previewed");
        onView(withText("Hello")).check(matches(isDisplayed()));
    }

    /** Any text would do. */
    @TrainerCase(value = "mailer.weak-until-reworded", goal = "Send the message \"Hello\".")
    @Test
    public void weakUntilReworded() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    /** It throws until something is sent. `input text` cannot carry its text. */
    @TrainerCase(value = "mailer.weak-on-empty-list", goal = "Send the message \"Grüße 🌍 100%s\".")
    @Test
    public void weakOnEmptyList() {
        Trainer.start();
        onView(withId(R.id.message)).perform(replaceText("Grüße 🌍 100%s"));
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        assertEquals("Grüße 🌍 100%s", Outbox.sent.get(0));
    }

    /** Emptying the form by hand would do, but that is two gestures off the path. */
    @TrainerCase(value = "mailer.weak-absence", goal = "Send the message.")
    @Test
    public void weakAbsence() {
        onView(withId(R.id.message)).perform(replaceText("Hello"));
        onView(withId(R.id.urgent)).perform(click());
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withText("Hello")).check(doesNotExist());
        onView(isChecked()).check(doesNotExist());
    }

    /** Previewing and unticking would do, which only a random walk comes upon. */
    @TrainerCase(value = "mailer.weak-two-taps-away", goal = "Send the message.")
    @Test
    public void weakTwoTapsAway() {
        onView(withId(R.id.message)).perform(replaceText("Hello"));
        onView(withId(R.id.urgent)).perform(click());
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(not(withText("Ready"))));
        onView(withId(R.id.message)).check(matches(withText("")));
        onView(withId(R.id.urgent)).check(matches(isNotChecked()));
    }

    /** Its check holds from the start, and Back gives the same screen as the task does. */
    @TrainerCase(value = "mailer.unsound-anchor", goal = "Choose \"Close\".")
    @Test
    public void unsoundAnchor() {
        onView(withId(R.id.help)).perform(click());
        Trainer.start();
        onView(withText("Close")).perform(click());
        Trainer.checkpoint("unsent");
        assertEquals(0, Outbox.sent.size());
    }

    /** It ends where it began. */
    @TrainerCase(value = "mailer.weak-round-trip", goal = "Open the help, then close it.")
    @Test
    public void weakRoundTrip() {
        Trainer.start();
        onView(withId(R.id.help)).perform(click());
        Trainer.checkpoint("open");
        onView(withText("Write, then send.")).inRoot(isDialog()).check(matches(isDisplayed()));
        onView(withText("Close")).perform(click());
        Trainer.checkpoint("closed");
        onView(withText("Write, then send.")).check(doesNotExist());
    }
}
