// The reference kernel of lstsq.cu.
#include "entry/reference.cuh"
#include "householder/rank_reference.cuh"

namespace reference = ld::householder::reference;

enum Slot { A, B, X, RESIDUALS, INFO };

// The squared norm of what Q^H leaves below the first N rows.
INLINE void store_residuals(const Call& call, const reference::Lanes& lanes, const Columns& chunk) {
  Real* const residuals = Tensor<RESIDUALS, Real>{call}.matrix(own_matrix(call));
#pragma unroll 1
  for (int start = 0; start < chunk.count; start += lanes.columns) {
    const int c = start + lanes.column;
    Real squares = 0;
    lanes.for_each_row(call.N, [&](int i) {
      if (c < chunk.count && i >= call.N) squares += abs2(chunk.x(i, c));
    });
    squares = lanes.sum(squares);
    if (lanes.row == 0 && c < chunk.count) residuals[chunk.start_of<RESIDUALS>(c)] = squares;
  }
}

KERNEL lstsq_reference(const Call call) {
  wait_for_previous_kernel();
  constexpr bool WIDE = config::WIDE;
  const int m = call.M, n = call.N;
  const reference::Lanes lanes(call.TEAM_ROWS, call.M);
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(lanes.height, n), x = arena.matrix<T>(lanes.height, call.CHUNK);
  T* const tau = arena.take<T>(n);

  load_matrix(a, own_view<A>(call), m, n, lanes.height);
  reference::factor(lanes, a, m, n, tau);
  report<INFO>(call, reference::judge_rank(lanes, a, n, x));

  // X = R^-1 Q^H B, or for a wide matrix X = Q R^-H B.
  for_each_chunk(call, x, call.columns, [&](const Columns& chunk) {
    chunk.load<B>(WIDE ? n : m, lanes.height);
    if constexpr (WIDE) ld::substitution::reference::substitute(a.view().adjoint(), n, true, false, x, chunk.count);
#pragma unroll 1
    for (int step = 0; step < n; ++step) {
      const int k = WIDE ? n - 1 - step : step;
      reference::reflect(lanes, a.view(), m, k, WIDE ? tau[k] : conj(tau[k]), x, 0, chunk.count);
    }
    if constexpr (!WIDE) {
      if (m > n) store_residuals(call, lanes, chunk);
      __syncthreads();
      ld::substitution::reference::substitute(a.view(), n, false, false, x, chunk.count);
    }
    chunk.store<X>(WIDE ? m : n);
  });
}
