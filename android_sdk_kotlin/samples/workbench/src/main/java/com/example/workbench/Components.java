package com.example.workbench;

import static com.example.workbench.Journal.note;

import android.app.AlarmManager;
import android.app.PendingIntent;
import android.app.Service;
import android.app.job.JobInfo;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobService;
import android.content.BroadcastReceiver;
import android.content.ComponentName;
import android.content.ContentProvider;
import android.content.ContentValues;
import android.content.Context;
import android.content.Intent;
import android.content.ServiceConnection;
import android.database.Cursor;
import android.net.Uri;
import android.os.Binder;
import android.os.IBinder;

/** The components that have no screen. */
public final class Components {
    private Components() {}

    static void useService(Context context) {
        Intent worker = new Intent(context, Worker.class);
        context.bindService(worker, new ServiceConnection() {
            @Override
            public void onServiceConnected(ComponentName name, IBinder service) {
                note("service bound");
                context.stopService(worker);
                context.unbindService(this);
            }

            @Override
            public void onServiceDisconnected(ComponentName name) {}
        }, 0);
        context.startService(worker);
    }

    static void schedule(Context context) {
        context.getSystemService(JobScheduler.class).schedule(new JobInfo.Builder(1, new ComponentName(context, Job.class)).setMinimumLatency(50).build());
        PendingIntent ring = PendingIntent.getBroadcast(context, 0, new Intent(context, Listener.class).putExtra("word", "alarm"), PendingIntent.FLAG_IMMUTABLE);
        context.getSystemService(AlarmManager.class).set(AlarmManager.RTC, System.currentTimeMillis() + 300, ring);
    }

    public static class Worker extends Service {
        @Override
        public int onStartCommand(Intent intent, int flags, int id) {
            note("service started");
            return START_NOT_STICKY;
        }

        @Override
        public IBinder onBind(Intent intent) {
            return new Binder();
        }

        @Override
        public void onDestroy() {
            note("service destroyed");
        }
    }

    public static class Job extends JobService {
        @Override
        public boolean onStartJob(JobParameters job) {
            note("job ran");
            return false;
        }

        @Override
        public boolean onStopJob(JobParameters job) {
            return false;
        }
    }

    public static class Listener extends BroadcastReceiver {
        @Override
        public void onReceive(Context context, Intent intent) {
            note("heard " + intent.getStringExtra("word"));
            if (isOrderedBroadcast()) {
                setResultCode(7);
            }
        }
    }

    public static class Store extends ContentProvider {
        @Override
        public boolean onCreate() {
            return true;
        }

        @Override
        public String getType(Uri uri) {
            return "text/provided";
        }

        @Override
        public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
            return null;
        }

        @Override
        public Uri insert(Uri uri, ContentValues values) {
            return null;
        }

        @Override
        public int delete(Uri uri, String selection, String[] arguments) {
            return 0;
        }

        @Override
        public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
            return 0;
        }
    }
}
