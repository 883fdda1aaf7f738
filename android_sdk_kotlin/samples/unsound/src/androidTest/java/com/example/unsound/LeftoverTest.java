package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;
import static org.junit.Assert.assertNotEquals;

import android.content.Intent;
import androidx.test.core.app.ActivityScenario;
import androidx.test.core.app.ApplicationProvider;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.junit.After;
import org.junit.Test;
import org.junit.runner.RunWith;

/** Tests whose leftovers reach their own next run. */
@RunWith(AndroidJUnit4.class)
public class LeftoverTest {
    private final Leftover lock = new Leftover("lock");
    private ActivityScenario<MailActivity> scenario;

    @After
    public void cleanUp() {
        lock.delete();
        scenario.close();
    }

    /** Only an orderly end removes its lock. */
    @TrainerCase(value = "mailer.unsound-reset", goal = "Tap \"Send\".")
    @Test
    public void unsoundReset() {
        launch(lock.create() ? "Ready" : "Recovered");
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    @TrainerCase(value = "mailer.sound-reset", goal = "Tap \"Send\".")
    @Test
    public void soundReset() {
        lock.create();
        launch("Ready");
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    /** It fails in one run of four. */
    @TrainerCase(value = "mailer.unsound-flaky", goal = "Tap \"Send\".")
    @Test
    public void unsoundFlaky() {
        launch("Ready");
        int run = 1;
        while (!new Leftover("run-" + run).create()) {
            run++;
        }
        assertNotEquals(3, run % 4);
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    private void launch(String status) {
        Intent intent = new Intent(ApplicationProvider.getApplicationContext(), MailActivity.class);
        scenario = ActivityScenario.launch(intent.putExtra(MailActivity.STATUS, status));
    }
}
