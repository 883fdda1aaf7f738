<?xml version="1.0" encoding="utf-8"?>
<!-- What the Google services plugin would generate, so that Firebase starts. It names no project. -->
<resources>
    <string name="default_web_client_id" translatable="false">placeholder</string>
    <string name="gcm_defaultSenderId" translatable="false">000000000000</string>
    <string name="google_api_key" translatable="false">A00000000000000000000000000000000000000</string>
    <string name="google_app_id" translatable="false">1:000000000000:android:0000000000000000</string>
    <string name="google_storage_bucket" translatable="false">placeholder.invalid</string>
    <string name="project_id" translatable="false">placeholder</string>
</resources>
