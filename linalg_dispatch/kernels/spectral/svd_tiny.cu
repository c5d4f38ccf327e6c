// svd.cu for sides up to `config::N`: a thread holds a matrix in registers, and needs no shared memory or barrier.
//
// Jacobi's rotations from the right make the columns orthogonal, and gather in V. U is the Q of their QR factorisation,
// the longest first, so it is orthonormal whatever the rank. A wide matrix is decomposed as its adjoint.
#include "spectral/in_a_thread.cuh"

enum Slot { A, U, VALUES = config::VECTORS ? 2 : 1, VH, INFO = config::VECTORS ? 4 : 2 };

// Zeros pad it to N x N.
INLINE Outcome load(const View& from, int m, int n, Square& a) {
  Survey survey;
  for_each_entry([&](int i, int j) { a[i][j] = survey(i < m && j < n ? from(i, j) : T{}); });
  const Scaling scaling(survey.largest, survey.is_finite);
  for_each_entry([&](int i, int j) { a[i][j] = scaling(a[i][j]); });
  return scaling.outcome;
}

INLINE Real squares_of(const Square& a, int j) {
  Real squares = 0;
#pragma unroll
  for (int i = 0; i < N; ++i) squares = plus_abs2(squares, a[i][j]);
  return squares;
}

// Makes columns p and q orthogonal, unless they are so to rounding, or one is negligible. Returns whether it did.
INLINE bool rotate(Square& a, Square& v, int p, int q) {
  const Real first = squares_of(a, p), second = squares_of(a, q), scale = normalizer(fmax(first, second));
  T overlap{};
#pragma unroll
  for (int i = 0; i < N; ++i) overlap = plus_product(overlap, conj(a[i][p]), a[i][q]);
  overlap = overlap * scale;  // it is a square already
  const Real least = fmax(first * scale * (second * scale) * (4 * EPS * EPS), LEAST_SQUARES);
  if (abs2(overlap) <= least || fmin(first, second) <= FLOOR * FLOOR) return false;
  const Jacobi turn((second - first) * scale / 2, overlap);
#pragma unroll
  for (int i = 0; i < N; ++i) {
    turn(a[i][p], a[i][q]);
    if (config::VECTORS) turn(v[i][p], v[i][q]);
  }
  return true;
}

// The length of a column, which is exact if it has one entry.
INLINE Real length_of(const Square& a, int j) {
  Real largest = 0, squares = 0;
#pragma unroll
  for (int i = 0; i < N; ++i) largest = fmax(largest, largest_part(a[i][j]));
  const Real scale = normalizer(largest);
#pragma unroll
  for (int i = 0; i < N; ++i) squares = plus_abs2(squares, a[i][j] * scale);
  return sqrt(squares) * inverse_of_power_of_two(scale);
}

// By exchanges of neighbours, which keep equal ones, and so the padding, in their order.
INLINE void sort_columns(Real (&lengths)[N], Square& a, Square& v) {
  for_each_pair([&](int step, int end) {
    const int right = end - step, left = right - 1;
    const bool is_wrong = lengths[left] < lengths[right];
    const auto exchange = [&](auto& x, auto& y) {
      const auto old_x = x;
      x = is_wrong ? y : x, y = is_wrong ? old_x : y;
    };
    exchange(lengths[left], lengths[right]);
#pragma unroll
    for (int i = 0; i < N; ++i) exchange(a[i][left], a[i][right]), exchange(v[i][left], v[i][right]);
  });
}

// Givens's rotations make A triangular, with a diagonal that is not negative, and gather in U.
INLINE void find_left_vectors(Square& a, const Real (&lengths)[N], int m, Square& u) {
  for_each_entry([&](int i, int j) { a[i][j] = a[i][j] * normalizer(lengths[j]); });
  set_identity(u);
#pragma unroll
  for (int j = 0; j < N; ++j) {
#pragma unroll
    for (int i = j + 1; i < N; ++i) {
      const Real squares = plus_abs2(abs2(a[j][j]), a[i][j]);
      if (i >= m || is_zero(a[i][j]) || squares < LEAST_SQUARES) continue;
      const T c = a[j][j] * inverse_root(squares), s = a[i][j] * inverse_root(squares);
#pragma unroll
      for (int k = 0; k < N; ++k) {
        const T upper = a[j][k], left = u[k][j];
        a[j][k] = plus_product(conj(c) * upper, conj(s), a[i][k]), a[i][k] = minus_product(c * a[i][k], s, upper);
        u[k][j] = plus_product(c * left, s, u[k][i]), u[k][i] = minus_product(conj(c) * u[k][i], conj(s), left);
      }
    }
    const Real square = abs2(a[j][j]);
    const T phase = square < LEAST_SQUARES ? T{1} : a[j][j] / Pivot<Real>(sqrt(square));
#pragma unroll
    for (int k = 0; k < N; ++k) u[k][j] = u[k][j] * phase;
  }
}

KERNEL svd_tiny(const Call call) {
  wait_for_previous_kernel();
  const unsigned matrix = blockIdx.x * config::THREADS + threadIdx.x;
  if (matrix >= call.matrices) return;
  const bool is_wide = call.rows < call.width;
  const int m = is_wide ? call.width : call.rows, n = is_wide ? call.rows : call.width;
  const View given = view_of<A>(call, matrix);

  Square a, v;
  Outcome outcome = load(is_wide ? given.adjoint() : given, m, n, a);
  set_identity(v);
  outcome.failed |= !sweep_until_done(n, [&](int p, int q) { return rotate(a, v, p, q); });

  Real lengths[N];
#pragma unroll
  for (int j = 0; j < N; ++j) lengths[j] = length_of(a, j);
  sort_columns(lengths, a, v);
  const Tensor<VALUES, Real> values{call};
#pragma unroll
  for (int j = 0; j < N; ++j) {
    if (j < n) values.matrix(matrix)[values.row(j)] = outcome.unscaled(lengths[j]);
  }

  if constexpr (config::VECTORS) {
    Square u;
    find_left_vectors(a, lengths, m, u);
    const View to_u = view_of<U>(call, matrix), to_v = view_of<VH>(call, matrix).adjoint();
#pragma unroll
    for (int j = 0; j < N; ++j) {
      if (j < (call.FULL ? m : n)) store_unit_vector(u, j, is_wide ? View(to_v) : View(to_u), j, m, outcome);
      if (j < n) store_unit_vector(v, j, is_wide ? View(to_u) : View(to_v), j, n, outcome);
    }
  }
  report_info<INFO>(call, matrix, outcome.failed);
}
