// Steps that several blocks share within one launch, where no step may start before the last has ended.
//
// A barrier across blocks would hang unless the GPU ran all of them at once, which another stream or a green context
// can prevent. So blocks draw the steps' shares in order, as tickets. A block then waits only for shares that running
// blocks have drawn, and any number of blocks gets through, even one alone.
#pragma once
#include "include/scalar.cuh"

namespace ld::large_spectral {

// In global memory, and zero at first.
struct Progress {
  int drawn, done;
};

// Calls `take(step, share)` for this block's part of the work. With one share a step, the block must be alone, and
// `progress` is not touched. `mailbox` is in shared memory.
template <class Take>
INLINE void relay(int steps, int shares, Progress& progress, int& mailbox, const Take& take) {
  const bool draws = shares > 1 && threadIdx.x == 0;
  int ticket = draws ? atomicAdd(&progress.drawn, 1) : 0;
#pragma unroll 1
  for (int turn = 0;; ++turn) {
    if (draws) {
      const int step = (mailbox = ticket) / shares;
      while (step < steps && read_count(&progress.done) < step * shares) {}
      ticket = atomicAdd(&progress.drawn, 1);  // for the next turn: the answer comes while the block works
    }
    __syncthreads();
    const int own = shares > 1 ? mailbox : turn;
    if (own >= steps * shares) return;
    take(own / shares, own % shares);
    if (shares > 1) __syncthreads();
    if (draws) raise_count(&progress.done);
  }
}

}  // namespace ld::large_spectral
