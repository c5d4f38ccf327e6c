"""Eigenvalues and singular values by the QR iteration, with one thread for each small matrix."""
