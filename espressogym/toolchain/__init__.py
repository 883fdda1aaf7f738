"""JDKs, Gradle, the Android SDK and confined processes."""
