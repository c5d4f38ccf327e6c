"""Eigenvalues and singular values of matrices that do not fit on the chip: steps of a blocked route."""
