package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;

import android.widget.TextView;
import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;

/** One test leaves a receipt behind, and the other finds it. */
@RunWith(AndroidJUnit4.class)
public class OrderTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    private final Leftover receipt = new Leftover("receipt");

    /** After its twin, it starts out solved. */
    @TrainerCase(value = "mailer.unsound-order", goal = "Tap \"Send\".")
    @Test
    public void unsoundOrder() {
        String status = receipt.delete() ? "Sent" : "Ready";
        activity.getScenario().onActivity(screen -> screen.<TextView>findViewById(R.id.status).setText(status));
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    @TrainerCase(value = "mailer.sound-order", goal = "Tap \"Send\".")
    @Test
    public void soundOrder() {
        receipt.create();
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }
}
