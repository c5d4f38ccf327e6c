"""NVIDIA's cuSolverDx as a peer. It is a library of device functions, so a kernel is built around each."""
