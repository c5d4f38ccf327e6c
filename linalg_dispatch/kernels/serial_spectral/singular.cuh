// The SVD of a small matrix in one thread, as LAPACK's gesvd: Householder's reduction, and then the implicit QR
// iteration. As in bdsqr, an ill-conditioned band goes without a shift, so that its small values keep their digits:
// Demmel and Kahan, "Accurate singular values of bidiagonal matrices" (1990).
#pragma once
#include "serial_spectral/hermitian.cuh"

namespace ld::serial_spectral {

// A = U B V^H for a matrix with n columns and at least as many rows, where B is real and upper bidiagonal.
//
//   u      in: A, in the range of spectral/range.cuh. out: `u_columns` of U
//   v      out: V
//   d, e   out: B's diagonal, and what lies above it
template <class T, int N, class Real>
INLINE void bidiagonalize(Sheet<T, N> u, Sheet<T, N> v, int m, int n, int u_columns, Line<Real> d, Line<Real> e) {
  Stack<T, N> taus, right_taus;
  for_each_step<N>(0, n, [&](int k, auto from) {
    constexpr int FROM = decltype(from)::value;
    if (k > 0) {
      const Mirror<T, N, FROM, true> right(u.row(k - 1), k, e[k - 1]);
      right.keep_in(v.column(k - 1)), right_taus.push(right.tau);
#pragma unroll 1
      for (int i = k; i < m; ++i) right.reflect(u.row(i), conj(right.tau));
    }
    const Mirror<T, N, FROM> left(u.column(k), k, d[k]);
    left.keep_in(u.column(k)), taus.push(left.tau);
#pragma unroll 1
    for (int j = k + 1; j < n; ++j) left.reflect(u.column(j), conj(left.tau));
  });
#pragma unroll 1
  for (int side = 0; side < 2; ++side) {  // rolled, so that the code is there once
    multiply_out(side ? v : u, taus, side, n - side, side ? n : u_columns);
    taus = right_taus;
  }
}

template <bool VECTORS, class T, int N>
struct BidiagonalIteration {
  using Real = RealOf<T>;

  // A rotation drops what has no sound square. This is so far above it that nothing that counts is dropped.
  static constexpr Real LEAST = IS_SINGLE<Real> ? 0x1p-26 : 0x1p-396;
  // A shift errs by eps times the block's largest value. Up to this condition number the least can afford that.
  static constexpr Real WORST_FOR_A_SHIFT = 256;

  const Line<Real> d, e;
  const Sheet<T, N> u{}, v{};

  // Diagonalises the band. With VECTORS, U and V are multiplied by its vectors. Returns whether it converged. The loop
  // is that of `iterate_tridiagonal`.
  INLINE bool run(int n) const {
    Block block{0, n - 1};
    int on_this_value = 0;
    e[n - 1] = 0;
#pragma unroll 1
    for (int sweeps = 0; sweeps < MOST_SWEEPS_A_VALUE * n; ++sweeps, ++on_this_value) {
      // Between equal values a sweep leaves its own rounding error beside the diagonal, so the tolerance creeps up.
      const Real tolerance = EPS<Real> * fma(static_cast<Real>(min(on_this_value, 16)), Real{0.25}, Real{1});
      const int last = block.last;

      // What is left of a well-conditioned block is so too, and needs a test at its end alone.
#pragma unroll 1
      while (block.takes_a_shift() && fabs(e[block.last - 1]) <= tolerance * fabs(d[block.last])) e[--block.last] = 0;
      const bool is_slow = block.last == last && on_this_value >= SWEEPS_WITHOUT_A_SEARCH;
      if (is_slow || !block.takes_a_shift()) block = lowest_block(block.last, tolerance);
      if (block.last == 0) break;
      if (block.last < last) on_this_value = 0;
      if (block.takes_a_shift()) sweep_with_a_shift(block);
      else sweep_without(block);
    }
#pragma unroll 1
    for (int j = 0; j < n; ++j) {
#pragma unroll 1
      for (int i = 0; i < (VECTORS && d[j] < 0 ? n : 0); ++i) v(i, j) = -v(i, j);
      d[j] = fabs(d[j]);
    }
    return block.last == 0;
  }

 private:
  struct Block {
    int first, last;
    Real least, largest;  // estimates of its extreme singular values

    INLINE bool takes_a_shift() const { return last > first && least * WORST_FOR_A_SHIFT > largest; }
  };

  // The lowest block above `last` that does not split. Demmel and Kahan's recurrence bounds the least value of the rows
  // so far, and an entry that is small against that changes no value by more than its own tolerance.
  INLINE Block lowest_block(int last, Real tolerance) const {
    Real bound = fabs(d[0]);
    Block found{}, open{0, 0, bound, bound};
#pragma unroll 2
    for (int i = 0; i < last; ++i) {
      const Real beside = fabs(e[i]), below = fabs(d[i + 1]);
      if (beside <= fma(bound, tolerance, LEAST)) {
        e[i] = 0, bound = below, open = {i + 1, i + 1, below, below};
      } else {
        bound = below * (bound * rough_reciprocal(bound + beside));
        found = open = {open.first, i + 1, fmin(open.least, bound), fmax(open.largest, fmax(beside, below))};
      }
    }
    return found;
  }

  INLINE void sweep_with_a_shift(Block block) const {
    // The first column of B^H B less Wilkinson's shift. A difference of squares is a product, so no digits cancel.
    const int last = block.last;
    const Real scale = normalizer(block.largest);
    const Real top = d[block.first] * scale, f = d[last - 1] * scale, g = e[last - 1] * scale, h = d[last] * scale;
    const Real offset = wilkinsons_offset(fma(f - h, f + h, g * g) / 2, abs2(g * h));
    Real diagonal = d[block.first], beside = e[block.first];
    Real x = fma(top - h, top + h, -offset) * inverse_of_power_of_two(scale), bulge = top * beside;
    Chase<T, N, VECTORS> on_the_left(u, block.first), on_the_right(v, block.first);
#pragma unroll 1
    for (int i = block.first; i < last; ++i) {
      Real length;
      const Rotation<Real> right = rotation_for(x, bulge, length);
      if (i > block.first) e[i - 1] = length;
      const Real next = d[i + 1], further = e[i + 1];
      const Real corner = fma(right.c, diagonal, right.s * beside), above = fma(right.c, beside, -right.s * diagonal);
      const Rotation<Real> left = rotation_for(corner, right.s * next, d[i]);
      x = fma(left.c, above, left.s * (right.c * next)), diagonal = fma(left.c, right.c * next, -left.s * above);
      bulge = left.s * further, beside = left.c * further;
      on_the_right.rotate(i, right), on_the_left.rotate(i, left);
    }
    d[last] = diagonal, e[last - 1] = x;
    on_the_left.end_at(last), on_the_right.end_at(last);
  }

  // It subtracts nothing, so every entry keeps its digits. A zero on the diagonal goes to the bottom, and splits off.
  INLINE void sweep_without(Block block) const {
    Rotation<Real> right{1, 0}, left{1, 0};
    Chase<T, N, VECTORS> on_the_left(u, block.first), on_the_right(v, block.first);
#pragma unroll 1
    for (int i = block.first; i < block.last; ++i) {
      Real length;
      right = rotation_for(d[i] * right.c, e[i], length);
      if (i > block.first) e[i - 1] = left.s * length;
      left = rotation_for(left.c * length, d[i + 1] * right.s, d[i]);
      on_the_right.rotate(i, right), on_the_left.rotate(i, left);
    }
    const Real corner = d[block.last] * right.c;
    d[block.last] = corner * left.c, e[block.last - 1] = corner * left.s;
    on_the_left.end_at(block.last), on_the_right.end_at(block.last);
  }
};

}  // namespace ld::serial_spectral
