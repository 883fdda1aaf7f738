package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;

import android.Manifest;
import android.content.pm.PackageManager;
import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;

/** Passes only where the app was installed with its permissions granted. */
@RunWith(AndroidJUnit4.class)
public class PermissionTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    @TrainerCase(value = "mailer.needs-permission", goal = "Tap \"Send\".")
    @Test
    public void needsPermission() {
        activity.getScenario().onActivity(mail -> {
            if (mail.checkSelfPermission(Manifest.permission.READ_CONTACTS) != PackageManager.PERMISSION_GRANTED) {
                mail.findViewById(R.id.send).setEnabled(false);
            }
        });
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }
}
