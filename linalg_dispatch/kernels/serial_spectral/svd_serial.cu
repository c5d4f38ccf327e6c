// spectral/svd.cu with vectors, for sides up to `config::N`, with a thread for each matrix.
#include "serial_spectral/sheets_io.cuh"
#include "serial_spectral/singular.cuh"

enum Slot { A, U, VALUES, VH, INFO };

KERNEL svd_serial(const Call call) {
  wait_for_previous_kernel();
  const Warp<2> warp{{call}};
  const bool is_wide = call.rows < call.width;
  const int m = is_wide ? call.width : call.rows, n = is_wide ? call.rows : call.width, u_columns = call.FULL ? m : n;
  const View a = view_of<A>(call, warp.matrix);
  const Sheet<T, N> u = warp.sheet(0, warp.lane), v = warp.sheet(1, warp.lane);

  Outcome outcome = warp.load<false>(is_wide ? a.adjoint() : View(a), m, n);
  bidiagonalize(u, v, m, n, u_columns, warp.d, warp.e);
  outcome.failed |= !BidiagonalIteration<true, T, N>{warp.d, warp.e, u, v}.run(n);

  warp.store_values<VALUES, true>(n, outcome);
  const View left = view_of<U>(call, warp.matrix), right = view_of<VH>(call, warp.matrix).adjoint();
  warp.store_vectors(left, is_wide, call.rows, is_wide ? n : u_columns, outcome);
  warp.store_vectors(right, !is_wide, call.width, is_wide ? u_columns : n, outcome);
  warp.report<INFO>(outcome);
}
