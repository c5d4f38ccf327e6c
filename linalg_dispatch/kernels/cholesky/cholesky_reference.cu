// The reference kernel of cholesky.cu.
#include "cholesky/cholesky_reference.cuh"
#include "entry/reference.cuh"

enum Slot { A, FACTOR, INFO };

KERNEL cholesky_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = static_cast<int>(call.rows);
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(n, n);
  Real* const inverse_root = arena.take<Real>(n);

  load_entries(a, own_view<A>(call), n, n, [](int i, int j) { return i >= j; });
  const int info = ld::cholesky::reference::factor(a, n, inverse_root);
  store_matrix(own_view<FACTOR>(call), n, n,
               [&](int i, int j) { return i > j ? a(i, j) * inverse_root[j] : i == j ? a(i, j) : T{}; });
  report<INFO>(call, info);
}
