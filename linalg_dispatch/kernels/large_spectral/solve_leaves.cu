// Divide and conquer starts here. The band, padded with zeros to `call.rows`, is cut into leaves of `call.LEAF` rows,
// and spectral/conquer.cuh solves each on the chip. `config::SINGULAR` says that the band is bidiagonal.
//
// VALUES gets an entry for each row. VECTORS gets a square for each leaf, by rows: all of V's, and then all of U's.
#include "large_spectral/arrays_io.cuh"
#include "spectral/conquer.cuh"

using namespace ld::spectral;

enum Slot { VECTORS, BAND, VALUES, OUTCOME };
constexpr int SIDES = config::SINGULAR ? 2 : 1;

KERNEL solve_leaves(const Call call) {
  wait_for_previous_kernel();
  const int size = call.LEAF, leaves = call.rows / size, j = threadIdx.x;
  const Crew<Barrier::BLOCK> crew{j < size ? j : NO_LANE, size};
  Arena arena{shared_memory()};
  const Slab<Real> v = take_slab<Real>(arena, size, size), u = take_slab<Real>(arena, size, (SIDES - 1) * size);
  const Band<Real> band = take_band<Real>(arena, size);
  const MergeRoom<Real> room(arena, size);

#pragma unroll 1
  for (int leaf = blockIdx.y; leaf < leaves; leaf += gridDim.y) {
    if (crew.works()) {
      const ::BandRow* const rows = band_of<BAND>(call) + leaf * size;
      band[j] = rows[j];
      if (!config::SINGULAR && j == 0 && leaf > 0) band[j].diagonal -= fabs(rows[-1].beside);  // the tear above
      clear_column(v, j), v(j, j) = 1;
      if (config::SINGULAR) clear_column(u, j), u(j, j) = 1;
    }
    crew.sync();
    const bool is_last = leaf == leaves - 1;
    bool converged;
    if constexpr (config::SINGULAR) converged = solve_bidiagonal<true>(crew, room, band, size, u, v, is_last);
    else converged = solve_tridiagonal<true>(crew, room, band, size, v);

    if (crew.works()) {
      if (!converged) outcome_of<OUTCOME>(call).failed = true;
      array_of<VALUES, Real>(call)[leaf * size + j] = band[j].diagonal;
      Real* const square = array_of<VECTORS, Real>(call) + leaf * size * size;
#pragma unroll 4
      for (int i = 0; i < size; ++i) {
        square[i * size + j] = v(i, j);
        if (config::SINGULAR) square[(leaves * size + i) * size + j] = u(i, j);
      }
    }
    crew.sync();
  }
}
