package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.action.ViewActions.typeText;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.isDisplayed;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import java.util.Arrays;
import java.util.UUID;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;

/** Each unsound test is followed by its sound twin. */
@RunWith(AndroidJUnit4.class)
public class MailTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    /** It expects text that the app never shows. */
    @TrainerCase(value = "mailer.unsound-original", goal = "Tap \"Send\".")
    @Test
    public void unsoundOriginal() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Delivered")));
    }

    @TrainerCase(value = "mailer.sound-original", goal = "Tap \"Send\".")
    @Test
    public void soundOriginal() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    /** Its own typing breaks its invariant. */
    @TrainerCase(value = "mailer.unsound-golden", goal = "Send the message \"Hello\".")
    @Test
    public void unsoundGolden() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.send)).perform(click());
        Trainer.invariant("field_empty");
        onView(withId(R.id.message)).check(matches(withText("")));
        Trainer.checkpoint("sent");
        assertEquals(Arrays.asList("Hello"), Outbox.sent);
    }

    @TrainerCase(value = "mailer.sound-golden", goal = "Send the message \"Hello\" without saving a draft.")
    @Test
    public void soundGolden() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.send)).perform(click());
        Trainer.invariant("no_draft");
        assertNull(Outbox.draft);
        Trainer.checkpoint("sent");
        assertEquals(Arrays.asList("Hello"), Outbox.sent);
    }

    /** Its check holds from the start. */
    @TrainerCase(value = "mailer.unsound-no-op", goal = "Save an empty draft.")
    @Test
    public void unsoundNoOp() {
        Trainer.start();
        onView(withId(R.id.save)).perform(click());
        Trainer.checkpoint("saved");
        onView(withId(R.id.status)).check(matches(withText("Ready")));
    }

    @TrainerCase(value = "mailer.sound-no-op", goal = "Save an empty draft.")
    @Test
    public void soundNoOp() {
        Trainer.start();
        onView(withId(R.id.save)).perform(click());
        Trainer.checkpoint("saved");
        assertEquals("", Outbox.draft);
    }

    /** Typed but not saved is enough. */
    @TrainerCase(value = "mailer.unsound-truncate", goal = "Save \"Hello\" as a draft.")
    @Test
    public void unsoundTruncate() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.save)).perform(click());
        Trainer.checkpoint("saved");
        onView(withText("Hello")).check(matches(isDisplayed()));
    }

    @TrainerCase(value = "mailer.sound-truncate", goal = "Save \"Hello\" as a draft.")
    @Test
    public void soundTruncate() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.save)).perform(click());
        Trainer.checkpoint("saved");
        assertEquals("Hello", Outbox.draft);
    }

    /** Nothing checks the tick. */
    @TrainerCase(value = "mailer.unsound-mutate", goal = "Tick \"Urgent\" and send.")
    @Test
    public void unsoundMutate() {
        Trainer.start();
        onView(withId(R.id.urgent)).perform(click());
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    @TrainerCase(value = "mailer.sound-mutate", goal = "Tick \"Urgent\" and send.")
    @Test
    public void soundMutate() {
        Trainer.start();
        onView(withId(R.id.urgent)).perform(click());
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        assertTrue(Outbox.sentUrgently);
    }

    /** A look at the help makes it unsolvable. */
    @TrainerCase(value = "mailer.unsound-detour", goal = "Tap \"Send\".")
    @Test
    public void unsoundDetour() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
        assertEquals(0, Outbox.helpViews);
    }

    @TrainerCase(value = "mailer.sound-detour", goal = "Tap \"Send\".")
    @Test
    public void soundDetour() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
        assertEquals(1, Outbox.sent.size());
    }

    /** Its invariant uses up what it checks. */
    @TrainerCase(value = "mailer.unsound-purity", goal = "Tap \"Send\".")
    @Test
    public void unsoundPurity() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.invariant("has_credit");
        assertEquals(1, Outbox.spendCredit());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    @TrainerCase(value = "mailer.sound-purity", goal = "Tap \"Send\".")
    @Test
    public void soundPurity() {
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.invariant("has_credit");
        assertEquals(1, Outbox.credit());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }

    /** The goal does not say which greeting. */
    @TrainerCase(value = "mailer.unsound-goal", goal = "Send a greeting.")
    @Test
    public void unsoundGoal() {
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText("Hello"));
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        assertTrue(Outbox.sent.contains("Hello"));
    }

    @TrainerCase(value = "mailer.sound-goal", goal = "Send the greeting \"{{greeting}}\".")
    @Test
    public void soundGoal() {
        String greeting = "Hello " + UUID.randomUUID().toString().substring(0, 6);
        Trainer.start();
        onView(withId(R.id.message)).perform(typeText(greeting));
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        assertTrue(Outbox.sent.contains(greeting));
    }
}
