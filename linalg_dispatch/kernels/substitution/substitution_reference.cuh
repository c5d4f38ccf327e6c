// The triangular solves of substitution.cuh and substitute_streamed.cu, for the reference kernels.
#pragma once
#include "include/block_loops.cuh"
#include "include/matrix.cuh"
#include "substitution/systems.cuh"

namespace ld::substitution::reference {

struct EveryStep {
  INLINE bool operator()(int, int) const { return true; }
};

// Solves in place with the lower or the upper triangle of the factor, n x n. Ends with a barrier.
//
//   x            in: that many columns of B. Out: X.
//   takes_part   unknown j of column c is left as it is, and not used, unless `takes_part(j, c)`
//
// It goes by bands of a few rows. A thread solves a band of its column in registers, so that the reads of the factor are
// all in flight together. The rows beyond then take the whole band in one pass.
template <class T, class TakesPart = EveryStep>
INLINE void substitute(const StridedMatrix<T>& factor, int n, bool lower, bool unit, ColumnMajor<T> x, int columns,
                       const TakesPart& takes_part = {}) {
  constexpr int BAND = 4;
  const auto row_of = [&](int step) { return lower ? min(step, n - 1) : max(n - 1 - step, 0); };
#pragma unroll 1
  for (int start = 0; start < n; start += BAND) {
    for_each_index(columns, [&](int c) {
      T band[BAND];
#pragma unroll
      for (int a = 0; a < BAND; ++a) {
        const int i = row_of(start + a);
        band[a] = x(i, c);
#pragma unroll
        for (int b = 0; b < a; ++b) {
          const int j = row_of(start + b);
          band[a] = takes_part(j, c) ? minus_product(band[a], factor(i, j), band[b]) : band[a];
        }
        band[a] = unit || !takes_part(i, c) ? band[a] : band[a] / Divisor<T>(factor(i, i));
      }
#pragma unroll
      for (int a = 0; a < BAND; ++a) {
        if (start + a < n) x(row_of(start + a), c) = band[a];
      }
    });
    __syncthreads();

    // Here a thread keeps a row of the factor in registers, for all its columns.
    for_each_row(n - start - BAND, columns, [&](int ahead, const auto& for_each_column) {
      const int i = row_of(start + BAND + ahead);
      T entries[BAND];
#pragma unroll
      for (int b = 0; b < BAND; ++b) entries[b] = factor(i, row_of(start + b));
      for_each_column([&](int c) {
        T value = x(i, c);
#pragma unroll
        for (int b = 0; b < BAND; ++b) {
          if (const int j = row_of(start + b); takes_part(j, c)) value = minus_product(value, entries[b], x(j, c));
        }
        x(i, c) = value;
      });
    });
    __syncthreads();
  }
}

// Both passes of a system, but for its row swaps. With `streamed`, a backward pass starts as that kernel's does.
template <class T>
INLINE void solve(Steps steps, const StridedMatrix<T>& factor, int n, ColumnMajor<T> x, int columns,
                  bool streamed = false) {
#pragma unroll 1
  for (int pass = steps.forward() ? 0 : 1; pass < (steps.backward() ? 2 : 1); ++pass) {
    const bool forward = pass == 0;
    if (streamed && !forward) {
      for_each_entry(n, columns, [&](int i, int c) { x(i, c) = without_negative_zero(x(i, c)); });
      __syncthreads();
    }
    const StridedMatrix<T> triangle = !forward && steps.backward_on_adjoint() ? factor.adjoint() : factor;
    substitute(triangle, n, forward, forward ? steps.forward_unit() : steps.backward_unit(), x, columns);
  }
}

}  // namespace ld::substitution::reference
