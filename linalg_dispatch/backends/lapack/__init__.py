"""Internal. Every op, written once over LAPACK-like routines. A vendor backend supplies only the routines."""
