<?xml version="1.0" encoding="utf-8"?>
<resources>
    <style name="Shopping" parent="android:Theme.Material.Light.DarkActionBar">
        <item name="android:colorPrimary">#1F6F5C</item>
        <item name="android:colorPrimaryDark">#16513F</item>
        <item name="android:colorAccent">#1F6F5C</item>
        <item name="android:windowOptOutEdgeToEdgeEnforcement">true</item>
    </style>
</resources>
