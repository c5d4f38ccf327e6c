// The phases of wide_merge.cuh, as steps, for all pairs of one level. The padded band has `call.rows` rows, and a piece
// `call.width`. `call.SHARES` blocks share a pair.
//
// VECTORS has a square for each piece and MIXES gets one for each pair, both laid out as in solve_leaves.cu. So the
// upper or lower half of a pair's square is what multiplies a piece's, and one batched product takes the whole level.
#include "large_spectral/steps_io.cuh"
#include "large_spectral/wide_merge.cuh"

using namespace ld::large_spectral;

enum Slot { VECTORS, MIXES, BAND, VALUES, ROOM, OUTCOME };

KERNEL merge_pieces(const Call call) {
  wait_for_previous_kernel();
  const int columns = call.rows, half = call.width, size = 2 * half, pairs = columns / size;
#pragma unroll 1
  for (int task = blockIdx.y; task < pairs * call.SHARES; task += gridDim.y) {
    const int pair = task / call.SHARES, low = pair * size;
    const Real* const top = array_of<VECTORS, Real>(call) + (low + half) * half;
    const WideMerge<Real, config::SINGULAR> merge{
        {Arena{array_of<ROOM, unsigned char>(call)}, columns, low},
        half,
        pair == pairs - 1,
        band_of<BAND>(call)[low + half - 1],
        top - half,
        top,
        array_of<VALUES, Real>(call) + low};
    Real* const for_v = array_of<MIXES, Real>(call) + low * size;

    for_each_step(call, [&](int phase) {
#pragma unroll 1
      for (int j = task % call.SHARES * blockDim.x + threadIdx.x; j < size; j += call.SHARES * blockDim.x) {
        if (phase == ENTER) merge.enter(j);
        if (phase == SORT) merge.sort(j);
        if (phase == SOLVE && !merge.solve(j)) outcome_of<OUTCOME>(call).failed = true;
        if (phase == WEIGH) merge.weigh(j);
        if (phase == WRITE_VECTORS) merge.write_vectors(j, for_v, for_v + columns * size);
      }
    });
  }
}
