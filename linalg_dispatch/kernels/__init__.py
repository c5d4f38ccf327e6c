"""Internal. Our CUDA kernels, the launch shape of each, and how tensors become their arguments."""
