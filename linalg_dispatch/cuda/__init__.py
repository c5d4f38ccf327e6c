"""Internal. NVRTC and its disk cache, launching, and bindings to the vendor libraries."""
