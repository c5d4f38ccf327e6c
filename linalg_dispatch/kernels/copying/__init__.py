"""The copy that brings matrices to the blocked routes, and takes them away."""
