"""Reading Kotlin and Java tests: their helpers and the role of each statement."""
