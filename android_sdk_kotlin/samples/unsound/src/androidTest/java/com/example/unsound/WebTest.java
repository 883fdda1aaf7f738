package com.example.unsound;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.withId;
import static androidx.test.espresso.matcher.ViewMatchers.withText;

import android.webkit.WebView;
import androidx.test.ext.junit.rules.ActivityScenarioRule;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import espressogym.Trainer;
import espressogym.TrainerCase;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;

/** Sound on a phone, but beyond the embedded device. */
@RunWith(AndroidJUnit4.class)
public class WebTest {
    @Rule
    public final ActivityScenarioRule<MailActivity> activity = new ActivityScenarioRule<>(MailActivity.class);

    @TrainerCase(value = "mailer.needs-web-view", goal = "Tap \"Send\".")
    @Test
    public void needsWebView() {
        activity.getScenario().onActivity(mail -> new WebView(mail).loadData("Preview", "text/plain", null));
        Trainer.start();
        onView(withId(R.id.send)).perform(click());
        Trainer.checkpoint("sent");
        onView(withId(R.id.status)).check(matches(withText("Sent")));
    }
}
