"""What the kernels that `fuse` generates are built from. It serves no op by itself, and so has no specs."""
