// The reference kernel of qr.cu.
#include "entry/reference.cuh"
#include "householder/householder_reference.cuh"

namespace reference = ld::householder::reference;

enum Slot { A, Q, R };

KERNEL qr_reference(const Call call) {
  wait_for_previous_kernel();
  const int m = call.M, n = call.N, steps = min(m, n);
  const reference::Lanes lanes(call.TEAM_ROWS, call.M);
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(lanes.height, n), q = arena.matrix<T>(lanes.height, call.CHUNK);
  T* const tau = arena.take<T>(steps);

  load_matrix(a, own_view<A>(call), m, n, lanes.height);
  reference::factor(lanes, a, m, n, tau);
  if (blockIdx.y == 0) {
    store_matrix(own_view<R>(call), call.R_ROWS, n, [&](int i, int j) { return i <= j ? a(i, j) : T{}; });
  }

  // If the tuned kernel holds all of Q at once, reflector k skips the rounds of columns before k's.
  const bool skips = call.Q_COLUMNS <= call.RHS_TILE * call.TEAM_COLUMNS;
  for_each_chunk(call, q, call.Q_COLUMNS, [&](const Columns& chunk) {
    const int first = chunk.first;
    for_each_entry(lanes.height, chunk.count, [&](int i, int c) { q(i, c) = i == first + c ? T{1} : T{}; });
    __syncthreads();
#pragma unroll 1
    for (int k = steps - 1; k >= 0; --k) {
      const int skipped = skips ? k & -call.TEAM_COLUMNS : 0;
      reference::reflect(lanes, a.view(), m, k, tau[k], q, max(skipped - first, 0), chunk.count);
    }
    chunk.store<Q>(m);
  });
}
