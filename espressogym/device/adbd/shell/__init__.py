"""A small shell after Android's mksh. It runs built-in commands only, never a host program."""
