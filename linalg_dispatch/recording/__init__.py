"""What a Python function does to tensors, and all that this depends on. `replay` and `fuse` are built on it.

`session.Session` is the way in. It runs the function and returns a `Take`, which holds the tape of its ops and can tell
whether a later call would do the same.
"""
