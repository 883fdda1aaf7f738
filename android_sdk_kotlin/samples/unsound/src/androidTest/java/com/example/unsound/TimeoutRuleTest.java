package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;

import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;

/** A timeout that the generator lifts. */
@RunWith(AndroidJUnit4.class)
public class TimeoutRuleTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    @Rule
    public final Timeout timeout = Timeout.seconds(15);

    @TrainerCase(value = "mailer.sound-idle", goal = "Tap \"Send\".")
    @Test
    public void soundIdle() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }
}
