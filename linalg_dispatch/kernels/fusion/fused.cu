// The entry point of every kernel that `fuse` generates. program.h has the function's own steps: see emitting.py.
#include "fusion/frame_io.cuh"

#include "program.h"  // generated: `load_shared`, `solve_round` and `finish_sums`

extern "C" __global__ void __launch_bounds__(config::THREADS, config::MIN_BLOCKS) fused(const Arguments arguments) {
  wait_for_previous_kernel();
  Frame frame{arguments};
  load_shared(frame);

  // All the block's warps make the same number of rounds, so that each has sums, and reaches every block barrier.
  constexpr int A_BLOCK = WARPS * SEATS;
#pragma unroll 1
  for (Offset start = blockIdx.x * Offset{A_BLOCK}; start < arguments.batch; start += gridDim.x * Offset{A_BLOCK}) {
    frame.first = start + threadIdx.x / 32 * SEATS;
    frame.count = static_cast<int>(max(Offset{0}, min(Offset{SEATS}, arguments.batch - frame.first)));
    solve_round(frame);
    frame.is_first = false;
  }
  finish_sums(frame);
}
