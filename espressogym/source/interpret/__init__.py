"""Runs a test symbolically, following its helpers, to learn its effects and their arguments.

Each module adds one layer to the interpreter: `machine` (state), `names`, `flow` (expressions
and statements), `inlining` and `calls` (into test code), `frameworks` (actions and checks) and
`library` (every other call).
"""
