package espressogym;

import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.Bundle;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.json.JSONException;
import org.json.JSONObject;

/** The control socket: a JSON object a line, from the one host that knows the token. */
final class Channel implements Runnable {
    private static final int STATUS_LISTENING = 2;
    private static final int ROOT_UID = 0;
    private static final int SHELL_UID = 2000;

    private final BlockingQueue<JSONObject> requests = new LinkedBlockingQueue<>();
    private final LocalSocket socket;
    private final BufferedReader lines;

    private Channel(LocalSocket socket) throws IOException {
        this.socket = socket;
        lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), "UTF-8"));
    }

    /** Tells the host that setup is over, and waits for it. */
    static Channel listen() {
        String name = Automation.argument("espressogym.socket");
        String token = Automation.argument("espressogym.token");
        if (name == null || token == null) {
            throw new IllegalStateException("An episode can only be run by RLEnvironment.");
        }
        try {
            LocalServerSocket server = new LocalServerSocket(name);
            try {
                Bundle status = new Bundle();
                status.putString("espressogym", "listening");
                Automation.instrumentation().sendStatus(STATUS_LISTENING, status);
                return accept(server, token);
            } finally {
                server.close();
            }
        } catch (IOException failure) {
            throw new IllegalStateException("Cannot open the control socket.", failure);
        }
    }

    private static Channel accept(LocalServerSocket server, String token) throws IOException {
        while (true) {
            Channel channel = new Channel(server.accept());
            int uid = channel.socket.getPeerCredentials().getUid();
            if ((uid == SHELL_UID || uid == ROOT_UID) && token.equals(channel.lines.readLine())) {
                Thread reader = new Thread(channel, "espressogym-channel");
                reader.setDaemon(true);
                reader.start();
                return channel;
            }
            channel.close();
        }
    }

    @Override
    public void run() {
        try {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                requests.add(new JSONObject(line));
            }
        } catch (IOException | JSONException lost) {
            // Without its host the episode ends, as below.
        }
        requests.add(endRequest());
    }

    /** The next request, or null if none came in time. */
    JSONObject poll(long millis) throws InterruptedException {
        return requests.poll(millis, TimeUnit.MILLISECONDS);
    }

    void send(JSONObject message) {
        try {
            socket.getOutputStream().write((message + "\n").getBytes("UTF-8"));
        } catch (IOException lost) {
            requests.add(endRequest());
        }
    }

    void close() {
        try {
            // Closing alone tells the peer nothing while another thread is reading.
            socket.shutdownOutput();
        } catch (IOException | RuntimeException alreadyGone) {
            // Closed below.
        }
        try {
            socket.close();
        } catch (IOException alreadyGone) {
            // Nothing is left to release.
        }
    }

    private static JSONObject endRequest() {
        JSONObject request = new JSONObject();
        Episode.put(request, "op", "end");
        return request;
    }
}
