// eigh.cu for n up to `config::N`: a thread holds a matrix in registers, and diagonalises it by Jacobi's rotations.
// At this size that takes fewer instructions than a reduction, and no shared memory or barrier.
#include "spectral/in_a_thread.cuh"

enum Slot { A, VALUES, VECTORS, INFO = config::VECTORS ? 3 : 2 };

// Zeros pad it to N x N.
struct Hermitian {
  Real diagonal[N];
  Square above;

  // Reads the lower triangle, and scales it.
  INLINE Outcome load(const View& a, int n) {
    Survey survey;
#pragma unroll
    for (int i = 0; i < N; ++i) diagonal[i] = survey(i < n ? real_part(a(i, i)) : 0);
    for_each_pair([&](int i, int j) { above[i][j] = survey(j < n ? conj(a(j, i)) : T{}); });

    const Scaling scaling(survey.largest, survey.is_finite);
#pragma unroll
    for (Real& value : diagonal) value = scaling(value);
    for_each_pair([&](int i, int j) { above[i][j] = scaling(above[i][j]); });
    return scaling.outcome;
  }

  // Clears entry (p, q), unless it is negligible beside its two diagonal entries. Returns whether it did.
  INLINE bool rotate(int p, int q, Square& vectors) {
    if (abs2(above[p][q]) <= fma(fabs(diagonal[p] * diagonal[q]), EPS * EPS / 4, FLOOR * FLOOR)) return false;
    const Jacobi turn((diagonal[q] - diagonal[p]) / 2, above[p][q]);
    diagonal[p] -= turn.shift, diagonal[q] += turn.shift;
    above[p][q] = T{};
#pragma unroll
    for (int k = 0; k < N; ++k) {
      if (config::VECTORS) turn(vectors[k][p], vectors[k][q]);
      if (k == p || k == q) continue;
      T x = entry(k, p), y = entry(k, q);
      turn(x, y);
      set(k, p, x), set(k, q, y);
    }
    return true;
  }

  // Of eigenvalue j, the least first and equal ones as they come.
  INLINE int rank_of(int j, int n) const {
    int rank = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) rank += i < n && (i < j ? diagonal[i] <= diagonal[j] : diagonal[i] < diagonal[j]);
    return rank;
  }

 private:
  INLINE T entry(int i, int j) const { return i < j ? above[i][j] : conj(above[j][i]); }
  INLINE void set(int i, int j, T value) { above[min(i, j)][max(i, j)] = i < j ? value : conj(value); }
};

KERNEL eigh_tiny(const Call call) {
  wait_for_previous_kernel();
  const unsigned matrix = blockIdx.x * config::THREADS + threadIdx.x;
  if (matrix >= call.matrices) return;
  const int n = call.width;
  const View given = view_of<A>(call, matrix);

  Hermitian a;
  Square vectors;
  Outcome outcome = a.load(call.STORED == UPPER ? given.adjoint() : given, n);
  set_identity(vectors);
  outcome.failed |= !sweep_until_done(n, [&](int p, int q) { return a.rotate(p, q, vectors); });

  const Tensor<VALUES, Real> values{call};
#pragma unroll
  for (int j = 0; j < N; ++j) {
    if (j >= n) break;
    const int rank = a.rank_of(j, n);
    values.matrix(matrix)[values.row(rank)] = outcome.unscaled(a.diagonal[j]);
    if constexpr (config::VECTORS) store_unit_vector(vectors, j, view_of<VECTORS>(call, matrix), rank, n, outcome);
  }
  report_info<INFO>(call, matrix, outcome.failed);
}
