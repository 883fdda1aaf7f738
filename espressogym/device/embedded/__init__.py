"""The embedded device: an adb daemon in front of Android on a JVM."""
