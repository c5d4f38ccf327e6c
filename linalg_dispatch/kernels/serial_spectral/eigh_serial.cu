// spectral/eigh.cu with vectors, for n up to `config::N`, with a thread for each matrix.
#include "serial_spectral/hermitian.cuh"
#include "serial_spectral/sheets_io.cuh"

enum Slot { A, VALUES, VECTORS, INFO };

KERNEL eigh_serial(const Call call) {
  wait_for_previous_kernel();
  const Warp<1> warp{{call}};
  const int n = call.width;
  const View a = view_of<A>(call, warp.matrix);
  const Sheet<T, N> q = warp.sheet(0, warp.lane);

  Outcome outcome = warp.load<true>(call.UPPER ? a.adjoint() : View(a), n, n);
  tridiagonalize(q, n, warp.d, warp.e);
  outcome.failed |= !iterate_tridiagonal(warp.d, warp.e, n, q);

  warp.store_values<VALUES, false>(n, outcome);
  warp.store_vectors(view_of<VECTORS>(call, warp.matrix), 0, n, n, outcome);
  warp.report<INFO>(outcome);
}
