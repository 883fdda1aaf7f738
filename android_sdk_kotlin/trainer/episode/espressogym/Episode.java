package espressogym;

import android.os.Looper;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * Parks a test after its setup, and runs its blocks as the host asks.
 *
 * <pre>
 * Episode episode = Episode.open(this);
 * while (episode.next()) {
 *     try {
 *         switch (episode.block()) { ... }
 *         episode.passed();
 *     } catch (Throwable thrown) {
 *         episode.threw(thrown);
 *     }
 * }
 * </pre>
 *
 * It reports facts only. The host turns them into verdicts.
 */
public final class Episode {
    private static final int PROTOCOL = 1;

    private final JSONObject values = new JSONObject();
    private final CrashWatch crashes = new CrashWatch();
    private final ComposeClock clock = new ComposeClock(crashes);
    private Channel channel;
    private Recorder recorder;
    private JSONObject request;
    private boolean usedAutomation;

    private Episode() {}

    /** Begins an episode. The Compose rule, if any, is looked for among the fields of the test. */
    public static Episode open(Object test) {
        if (Looper.myLooper() == Looper.getMainLooper()) {
            throw new IllegalStateException("An episode cannot wait on the main thread.");
        }
        Episode episode = new Episode();
        EspressoHooks.install();
        episode.clock.find(test);
        return episode;
    }

    /** Switches off the test's Timeout rules. JUnit reads them once the test is constructed. */
    public static void liftTimeouts(Object test) {
        Timeouts.liftRules(test);
    }

    /** Names a Compose rule or test that is no field of the test. */
    public void driveClock(Object composeTest) {
        clock.find(composeTest);
    }

    /** Gives the text for {{name}} in the goal. */
    public void value(String name, Object value) {
        put(values, name, String.valueOf(value));
    }

    /** Waits until the host wants a block run. False means that the episode is over. */
    public boolean next() {
        if (channel == null) {
            begin();
        }
        clock.resume();
        while (true) {
            try {
                request = channel.poll(clock.millisBetweenPumps());
                if (request == null) {
                    clock.followWallTime();
                } else if (request.optString("op").equals("end")) {
                    finish();
                    return false;
                } else if (serve()) {
                    return true;
                }
            } catch (InterruptedException timedOut) {
                finish();
                throw new IllegalStateException("The waiting test was interrupted.", timedOut);
            } catch (RuntimeException | LinkageError thrown) {
                if (request != null) {
                    reply(trouble(thrown));
                }
            }
        }
    }

    public int block() {
        return request.optInt("block");
    }

    public void passed() {
        blockEnded(null);
    }

    public void threw(Throwable thrown) {
        blockEnded(thrown);
    }

    private void begin() {
        channel = Channel.listen();
        crashes.install();
        Automation.release();
        JSONObject hello = new JSONObject();
        put(hello, "protocol", PROTOCOL);
        put(hello, "values", values);
        channel.send(hello);
    }

    private void finish() {
        clock.pause();
        if (recorder != null) {
            recorder.stop();
        }
        crashes.uninstall();
        channel.close();
    }

    /** Answers the request, or returns true if it takes a block of the test to do so. */
    private boolean serve() {
        final String op = request.optString("op");
        final JSONObject answer = new JSONObject();
        if (op.equals("timeouts")) {
            reply(Timeouts.describe());
            return false;
        }
        onMain(new Runnable() {
            @Override
            public void run() {
                serveOnMain(op, answer);
            }
        });
        boolean blocked = answer.has("away") && !request.optBoolean("anywhere");
        if (op.equals("act") || (op.equals("check") && !blocked)) {
            clock.pause();
            if (op.equals("check")) {
                EspressoHooks.beginCheck(request.optLong("idle_ms"), crashes);
            }
            return true;
        }
        reply(answer);
        return false;
    }

    private void serveOnMain(String op, JSONObject answer) {
        if (op.equals("act")) {
            if (recorder == null && request.optBoolean("record")) {
                recorder = new Recorder(clock.testContext());
            }
            return;
        }
        clock.settle();
        if (op.equals("type")) {
            put(answer, "typed", Typing.type(request.optString("text")));
            clock.settle();
        } else if (op.equals("screen")) {
            put(answer, "xml", ScreenDump.xml());
        }
        put(answer, "away", Windows.whyAway());
    }

    private void blockEnded(Throwable thrown) {
        EspressoHooks.endCheck();
        usedAutomation |= Automation.release();
        final JSONObject answer = new JSONObject();
        put(answer, "ran", true);
        put(answer, "used_automation", usedAutomation);
        if (thrown != null) {
            put(answer, "thrown", Thrown.describe(thrown));
        }
        try {
            // The app may have left, or hung, while the block ran.
            onMain(new Runnable() {
                @Override
                public void run() {
                    put(answer, "away", Windows.whyAway());
                    if (recorder != null) {
                        put(answer, "events", new JSONArray(recorder.drain()));
                    }
                }
            });
            reply(answer);
        } catch (RuntimeException | LinkageError failure) {
            reply(trouble(failure));
        }
    }

    private void onMain(Runnable work) {
        MainThread.run(work, request.optLong("main_ms"));
    }

    private static JSONObject trouble(Throwable thrown) {
        JSONObject answer = new JSONObject();
        if (thrown instanceof MainThread.Stuck) {
            put(answer, "stuck", thrown.getMessage());
        } else {
            put(answer, "broken", Thrown.stackOf(thrown));
        }
        return answer;
    }

    private void reply(JSONObject answer) {
        put(answer, "crash", crashes.stack());
        channel.send(answer);
    }

    /** A null value leaves the key out. */
    static void put(JSONObject object, String key, Object value) {
        try {
            object.put(key, value);
        } catch (JSONException notFinite) {
            throw new IllegalArgumentException(notFinite);
        }
    }
}
