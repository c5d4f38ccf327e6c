// The reference kernel of lstsq.cu.
#include "householder/householder_reference.cuh"
#include "substitution/substitution_reference.cuh"

enum Slot { A, B, X, RESIDUALS, INFO };

// The squared norm of what Q^H leaves below the first N rows.
INLINE void store_residuals(const Call& call, const Reflections& reflections, const Columns& chunk) {
  Real* const residuals = Tensor<RESIDUALS, Real>{call}.matrix(blockIdx.x);
#pragma unroll 1
  for (int start = 0; start < chunk.count; start += reflections.columns) {
    const int c = start + reflections.column;
    Real squares = 0;
    reflections.for_each_row(call.N, [&](int i) {
      if (c < chunk.count && i >= call.N) squares += abs2(chunk.x(i, c));
    });
    squares = reflections.sum(squares);
    if (reflections.row == 0 && c < chunk.count) residuals[chunk.start_of<RESIDUALS>(c)] = squares;
  }
}

KERNEL lstsq_reference(const Call call) {
  wait_for_previous_kernel();
  constexpr bool WIDE = config::WIDE;
  const int m = call.M, n = call.N;
  const Reflections reflections(call);
  Arena arena;
  const Work a = arena.matrix(reflections.height, n), x = arena.matrix(reflections.height, call.CHUNK);
  T* const tau = arena.take<T>(n);

  load_matrix(a, view_of<A>(call), m, n, reflections.height);
  reflections.factor(a, m, n, tau);
  int info = 0;
#pragma unroll 1
  for (int k = n - 1; k >= 0; --k) info = is_zero(a(k, k)) ? k + 1 : info;
  report<INFO>(call, info);

  // X = R^-1 Q^H B, or for a wide matrix X = Q R^-H B.
  for_each_chunk(call, x, call.columns, [&](const Columns& chunk) {
    chunk.load<B>(WIDE ? n : m, reflections.height);
    if constexpr (WIDE) substitute(a.view().adjoint(), n, true, false, x, chunk.count);
#pragma unroll 1
    for (int step = 0; step < n; ++step) {
      const int k = WIDE ? n - 1 - step : step;
      reflections.reflect(a.view(), m, k, WIDE ? tau[k] : conj(tau[k]), x, 0, chunk.count);
    }
    if constexpr (!WIDE) {
      if (m > n) store_residuals(call, reflections, chunk);
      __syncthreads();
      substitute(a.view(), n, false, false, x, chunk.count);
    }
    chunk.store<X>(WIDE ? m : n);
  });
}
