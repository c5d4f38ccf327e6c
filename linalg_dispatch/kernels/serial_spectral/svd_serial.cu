// spectral/svd.cu for sides up to `config::N`, with a thread for each matrix.
#include "serial_spectral/singular.cuh"
#include "serial_spectral/warp_io.cuh"

enum Slot { A, U, VALUES = config::VECTORS ? 2 : 1, VH, INFO = config::VECTORS ? 4 : 2 };
constexpr int RIGHT = config::VECTORS;  // V's sheet

KERNEL svd_serial(const Call call) {
  wait_for_previous_kernel();
  const Warp<1 + RIGHT> warp{call};
  const bool is_wide = call.rows < call.width;
  const int m = is_wide ? call.width : call.rows, n = is_wide ? call.rows : call.width, u_columns = call.FULL ? m : n;
  const View a = view_of<A>(call, warp.matrix);
  const Sheet<T, N> u = warp.sheet(0, warp.lane), v = warp.sheet(RIGHT, warp.lane);

  Outcome outcome = warp.load<false>(is_wide ? a.adjoint() : View(a), m, n);
  bidiagonalize<config::VECTORS>(u, v, m, n, u_columns, warp.d, warp.e, warp.taus);
  outcome.failed |= !BidiagonalIteration<config::VECTORS, T, N>{warp.d, warp.e, u, v}.run(n);
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
#pragma unroll 1
    for (int i = 0; i < (config::VECTORS && warp.d[j] < 0 ? n : 0); ++i) v(i, j) = -v(i, j);
    warp.d[j] = fabs(warp.d[j]);
  }

  warp.store_values<VALUES, true>(n, outcome);
  if constexpr (config::VECTORS) {
    const View left = view_of<U>(call, warp.matrix), right = view_of<VH>(call, warp.matrix).adjoint();
    warp.store_vectors(left, is_wide, call.rows, is_wide ? n : u_columns, outcome);
    warp.store_vectors(right, !is_wide, call.width, is_wide ? u_columns : n, outcome);
  }
  warp.report<INFO>(outcome);
}
