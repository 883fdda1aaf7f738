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
import java.util.Timer;
import java.util.TimerTask;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TestRule;
import org.junit.runner.RunWith;
import org.junit.runners.model.Statement;

/** A timeout that the generator cannot see. */
@RunWith(AndroidJUnit4.class)
public class WatchdogTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    @Rule
    public final TestRule watchdog = (test, description) -> new Statement() {
        @Override
        public void evaluate() throws Throwable {
            Thread tester = Thread.currentThread();
            Timer timer = new Timer(true);
            timer.schedule(new TimerTask() {
                @Override
                public void run() {
                    tester.interrupt();
                }
            }, 15_000);
            try {
                test.evaluate();
            } finally {
                timer.cancel();
            }
        }
    };

    @TrainerCase(value = "mailer.unsound-idle", goal = "Tap \"Send\".")
    @Test
    public void unsoundIdle() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }
}
