<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
    <uses-permission android:name="android.permission.ACCESS_NETWORK_STATE" />
    <uses-permission android:name="android.permission.INTERNET" />
    <uses-permission android:name="android.permission.READ_CONTACTS" />

    <application android:label="Workbench" android:theme="@android:style/Theme.Material.Light.NoActionBar">
        <activity android:name=".Main" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
        <activity android:name=".Main$Plain" />
        <activity android:name=".Main$Top" android:launchMode="singleTop" />
        <activity android:name=".Main$Task" android:launchMode="singleTask" />
        <activity android:name=".Main$Wide" android:screenOrientation="landscape" />
        <activity android:name=".Main$Floating" android:theme="@android:style/Theme.Material.Light.Dialog" />
        <activity android:name=".Touch" android:exported="true" />
        <service android:name=".Components$Worker" />
        <service android:name=".Components$Job" android:permission="android.permission.BIND_JOB_SERVICE" />
        <receiver android:name=".Components$Listener" android:exported="true" />
        <provider android:name=".Components$Store" android:authorities="com.example.workbench" />
    </application>
</manifest>
