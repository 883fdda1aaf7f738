"""Building Gradle projects into APKs and JVM classes."""
