// The eigenproblem of a small Hermitian matrix in one thread, as LAPACK's heev: Householder's reduction, and then the
// implicit QR iteration with Wilkinson's shift. Golub and Van Loan, Matrix Computations, section 8.3.
#pragma once
#include "serial_spectral/sheet.cuh"

namespace ld::serial_spectral {

constexpr int MOST_SWEEPS_A_VALUE = 30;  // on average, as in LAPACK. Two are usual.
// A split within a block is rare, and searching for one costs a third of a sweep. It only slows the iteration down, so
// the search waits until a value has taken this many sweeps.
constexpr int SWEEPS_WITHOUT_A_SEARCH = 5;

// A = Q B Q^H, for a real tridiagonal B.
//
//   a      in: both triangles of A, in the range of spectral/range.cuh. out: Q
//   d, e   out: B's diagonal, and what lies beside it
template <class T, int N, class Real>
INLINE void tridiagonalize(Sheet<T, N> a, int n, Line<Real> d, Line<Real> e) {
  Stack<T, N> taus;
  for_each_step<N>(1, n, [&](int head, auto from) {
    const int k = head - 1;
    d[k] = real_part(a(k, k));
    const Mirror<T, N, decltype(from)::value> mirror(a.column(k), head, e[k]);
    mirror.keep_in(a.column(k));
    taus.push(mirror.tau);
    if (head == n - 1) return;  // it only turns a phase, which leaves the last entry of the diagonal as it is

    // Row k is dead, and takes A u from a rolled loop into registers, and then w back.
    T x[N], w[N];
#pragma unroll 1
    for (int j = head; j < n; ++j) mirror.fetch(a.column(j), x), a(k, j) = conj(mirror.overlap(x));
    mirror.for_each([&](int i) { w[i] = i >= head && i < n ? a(k, i) : T{}; });
    const Real of_u = -abs2(mirror.tau) * real_part(mirror.overlap(w)) / 2;
    mirror.for_each([&](int i) {
      w[i] = plus_product(mirror.u[i] * of_u, mirror.tau, w[i]);
      if (i >= head) a(k, i) = w[i];
    });

#pragma unroll 1
    for (int j = head; j < n; ++j) {
      const T u_j = conj(a(j, k)), w_j = conj(a(k, j));
      mirror.fetch(a.column(j), x);
      mirror.for_each([&](int i) { a(i, j) = minus_product(minus_product(x[i], mirror.u[i], w_j), w[i], u_j); });
    }
  });
  d[n - 1] = real_part(a(n - 1, n - 1));
  multiply_out(a, taus, 1, n - 1, n);
}

// The eigenvalue of [first b; b last] that is nearer to `last`, less `last`. `half_gap` is half of first - last.
template <class Real>
INLINE Real wilkinsons_offset(Real half_gap, Real b_squared) {
  const Real squares = fma(half_gap, half_gap, b_squared);
  if (squares < LEAST_SQUARES<Real>) return 0;
  return -b_squared * quick_reciprocal(half_gap + copysign(squares * inverse_root(squares), half_gap));
}

// The first row of the block that ends with row `last`, and has two or more. The split above it is made exact.
template <class Real, class Test>
INLINE int start_of_block(Line<Real> e, int last, const Test& splits_after) {
  int first = last - 1;
#pragma unroll 1
  while (first > 0 && !splits_after(first - 1)) --first;
  if (first > 0) e[first - 1] = 0;
  return first;
}

// Diagonalises the band, and multiplies Q by its eigenvectors. Returns whether it converged.
//
// Lanes find their values after different numbers of sweeps. So a lane moves on to its next value within the same turn
// of the loop, and a warp takes as many turns as its slowest lane, not the sum of the slowest for each value.
template <class T, int N, class Real>
INLINE bool iterate_tridiagonal(Line<Real> d, Line<Real> e, int n, Sheet<T, N> q) {
  const auto splits_after = [&](int i) {
    return fabs(e[i]) <= fma(fabs(d[i]) + fabs(d[i + 1]), EPS<Real> / 4, FLOOR<Real>);
  };
  int first = n, last = n - 1, on_this_value = 0;
#pragma unroll 1
  for (int sweeps = 0; sweeps < MOST_SWEEPS_A_VALUE * n; ++sweeps, ++on_this_value) {
#pragma unroll 1
    while (last > 0 && splits_after(last - 1)) --last, on_this_value = 0;
    if (last == 0) return true;
    if (first >= last || on_this_value >= SWEEPS_WITHOUT_A_SEARCH) first = start_of_block(e, last, splits_after);

    Chase<T, N> vectors(q, first);
    e[last] = 0;
    const Real shift = d[last] + wilkinsons_offset((d[last - 1] - d[last]) / 2, abs2(e[last - 1]));
    Real diagonal = d[first], beside = e[first], length;
    Rotation<Real> turn = rotation_for(diagonal - shift, beside, length);
#pragma unroll 1
    for (int i = first; i < last; ++i) {
      // As changes to the diagonal, whose errors shrink with the rotation.
      const Real next = d[i + 1], further = e[i + 1];
      const Real t = fma(turn.s, next - diagonal, 2 * turn.c * beside), x = fma(turn.c, t, -beside);
      d[i] = fma(turn.s, t, diagonal), diagonal = fma(-turn.s, t, next), beside = turn.c * further;

      // The next rotation is a long chain, which the work on the vectors fills. After the last it is the identity.
      const Rotation<Real> coming = rotation_for(x, turn.s * further, length);
      vectors.rotate(i, turn);
      e[i] = length, turn = coming;
    }
    d[last] = diagonal;
    vectors.end_at(last);
  }
  return false;
}

}  // namespace ld::serial_spectral
