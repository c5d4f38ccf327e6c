"""Eigenvalues, singular values and the pseudo-inverse."""
