// For entry points that work in steps. The grid's first dimension is the batch, and its second shares out a matrix.
//
// A launch takes `call.STEPS` steps from `call.start` on. Between steps all who share the work must meet. One block
// does that at a barrier, and so can take every step in one launch. Several meet at the end of a launch, which is
// cheap enough for a few steps. For many, see relay.cuh.
#pragma once
#include "large_spectral/arrays_io.cuh"

template <class Take>
INLINE void for_each_step(const Call& call, const Take& take) {
#pragma unroll 1
  for (int step = 0; step < call.STEPS; ++step) {
    if (step > 0) __syncthreads();
    take(static_cast<int>(call.start) + step);
  }
}
