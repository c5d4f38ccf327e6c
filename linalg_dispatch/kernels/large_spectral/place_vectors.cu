// The band's real vectors, which lie by rows and in no order, become the columns of a matrix, in the order of their
// values: ascending, or with `call.DESCENDING` descending. The padding is dropped. A matrix that failed gets NaN.
//
// The band was padded to `call.rows`. A block takes 32 columns at a time, and turns them through shared memory so that
// loads and stores both coalesce.
#include "large_spectral/arrays_io.cuh"

enum Slot { PLACED, VECTORS, VALUES, OUTCOME };
constexpr int WARPS = config::THREADS / 32;

struct Memory {
  Real tile[32][33];  // the odd pitch spreads a column over all banks
  int ranks[32];
};

KERNEL place_vectors(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width, pitch = call.rows, lane = threadIdx.x % 32, warp = warp_index();
  const Real *const vectors = array_of<VECTORS, Real>(call), *const values = array_of<VALUES, Real>(call);
  const Outcome outcome = outcome_of<OUTCOME>(call);
  const View placed = view_of<PLACED>(call);
  Memory& memory = *reinterpret_cast<Memory*>(shared_memory());
  const auto key = [&](int j) { return outcome.failed ? 0 : call.DESCENDING ? -values[j] : values[j]; };

#pragma unroll 1
  for (int left = 32 * blockIdx.y; left < n; left += 32 * gridDim.y) {
    const int columns = min(32, n - left);
    for (int c = warp; c < columns; c += WARPS) {
      const Real own = key(left + c);
      int rank = 0;
      for (int j = lane; j < n; j += 32) rank += (key(j) < own) | ((key(j) == own) & (j < left + c));
      rank = over_warp(rank, [](int a, int b) { return a + b; });
      if (lane == 0) memory.ranks[c] = rank;
    }
#pragma unroll 1
    for (int top = 0; top < n; top += 32) {
#pragma unroll
      for (int r = warp; r < 32; r += WARPS) {
        if (top + r < n && lane < columns) memory.tile[r][lane] = vectors[(top + r) * pitch + left + lane];
      }
      __syncthreads();
      for (int c = warp; c < columns && top + lane < n; c += WARPS) {
        placed.at(top + lane, memory.ranks[c]) = outcome.checked(from_real<T>(memory.tile[lane][c]));
      }
      __syncthreads();
    }
  }
}
