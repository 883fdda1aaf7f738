"""What the calls of test frameworks mean. Test code is never judged by name, only libraries."""
